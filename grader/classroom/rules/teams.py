"""Which students a solution counts for, besides its sender, because it lists their ids."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.classroom.attention import Kind, Notice
from grader.classroom.people.person import Directory, Person
from grader.classroom.rules.reckoning import Entry


@dataclass
class Teams:
    shared: dict[Person, list[Entry]] = field(default_factory=lambda: defaultdict(list))  # teammates' entries
    disputed: dict[Person, str] = field(default_factory=dict)  # who handed in nothing, and is in several teams
    notices: list[Notice] = field(default_factory=list)


def find_teams(assignment: str, own: Mapping[Person, list[Entry]], directory: Directory, size: int) -> Teams:
    """`own` has what each person handed in themselves. A `size` of 1 means that the course has no teams."""
    teams = Teams()
    for sender, entries in own.items():
        for entry in entries:
            listed = entry.attempt.work.listed_ids
            members = {
                member for text in listed if len(found := directory.holding("recodex", text)) == 1 for member in found
            }
            for member in sorted(members - {sender}, key=lambda person: person.id):
                objection = _objection(listed, sender in members, own.get(member, []), size)
                if not objection:
                    teams.shared[member].append(entry)
                # Without teams, every member hands in and lists the others, and that needs no remark.
                elif entry.latest and (size > 1 or not own.get(member)):
                    cause = f"listed by {sender.label}, but {objection}"
                    teams.notices.append(Notice(Kind.TEAM_IGNORED, cause, member, assignment))
            if size > 1 and entry.latest and len(members) < len(listed):
                unknown = ", ".join(text for text in listed if len(directory.holding("recodex", text)) != 1)
                teams.notices.append(
                    Notice(Kind.TEAM_IGNORED, f"lists an id that is nobody's: {unknown}", sender, assignment)
                )
    for member, entries in list(teams.shared.items()):
        senders = {entry.sender for entry in entries}
        if len(senders) > 1 and len({entry.attempt.work.listed_ids for entry in entries if entry.latest}) > 1:
            teams.disputed[member] = f"listed by {' and '.join(sorted(each.label for each in senders))}"
            del teams.shared[member]
    return teams


def _objection(listed: tuple[str, ...], lists_sender: bool, members_own: list[Entry], size: int) -> str:
    if size == 1:
        return "the course has no teams"
    if not lists_sender:
        return "the list leaves out its sender"
    if len(listed) > size:
        return f"the list has {len(listed)} ids, and a team at most {size}"
    if any(entry.latest and entry.attempt.work.listed_ids != listed for entry in members_own):
        return "their own work does not list that team"
    return ""
