"""The one computation: everybody's standing in every assignment, and the totals and the final grade that follow."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.assignment.points import Points
from grader.classroom.attention import Kind, Notice
from grader.classroom.people.person import Person
from grader.classroom.people.register import Register, make_register
from grader.classroom.people.roster import Roster, read_roster
from grader.classroom.rules.course import Course, Rules, Task, course_without_rules
from grader.classroom.rules.decisions import Decisions, Exam, read_decisions
from grader.classroom.rules.numbering import Numbering
from grader.classroom.rules.reckoning import Entry, Terms
from grader.classroom.rules.standings import Standing, make_standing, note_what_counts
from grader.classroom.rules.teams import Teams, find_teams
from grader.classroom.sheets.worksheet import Worksheet
from grader.classroom.store.attempts import Attempt, combined, latest_of
from grader.classroom.store.memory import Memory, Numbered


@dataclass(frozen=True)
class Totals:
    regular: Points | None  # None while a grade in it is withheld, like the bonus and the surplus
    bonus: Points | None
    passed: bool | None  # None while a withheld grade could still decide it
    surplus: Points | None
    exam: Exam
    final_points: Points | None
    grade: str | None
    withheld: list[str]  # assignments


@dataclass(frozen=True)
class Line:
    person: Person
    standings: dict[str, Standing]  # for every task, by its name
    totals: Totals


@dataclass(frozen=True)
class Gradebook:
    course: Course
    roster: Roster
    register: Register
    lines: list[Line]
    # For each task in which anybody has an attempt or points. Without a course file, nobody is known to be missing.
    by_assignment: dict[str, list[Standing]]
    notices: list[Notice]
    numbered: Numbered

    @property
    def standings(self) -> list[Standing]:
        return [standing for standings in self.by_assignment.values() for standing in standings]


def make_gradebook(
    course: Course | None,
    attempts: Sequence[Attempt],
    memory: Memory,
    changes: Sequence[Notice] = (),
) -> Gradebook:
    """`changes` tell which assignments have changed since they were graded."""
    course = course or course_without_rules({each.assignment: each.report.max_points for each in attempts})
    names = {task.name for task in course.tasks}
    notices = [Notice(Kind.NOT_IN_COURSE, name) for name in sorted({each.assignment for each in attempts} - names)]
    attempts = [attempt for attempt in attempts if attempt.assignment in names]
    worksheets = {name: worksheet for name, worksheet in memory.worksheets.items() if name in names}

    roster = read_roster(course.sheet(course.sheets.roster)) if course.sheets.roster else Roster()
    register = make_register(roster.people, attempts, worksheets)
    decisions = read_decisions(course, register.directory, roster)
    notices += [*decisions.notices, *changes]
    out_of_date = {each.assignment: each for each in changes if each.kind is Kind.OUT_OF_DATE}
    columns, numbering = {}, Numbering(memory.numbered)
    for task in course.tasks:
        if worksheet := worksheets.get(task.name):
            _take_extensions(worksheet, task, course, register, decisions)
        own = _own_entries([each for each in attempts if each.assignment == task.name], register, decisions, numbering)
        teams = find_teams(task.name, own, register.directory, course.team_size)
        notices += teams.notices
        columns[task.name] = _standings(
            task, own, teams, course, register, decisions, out_of_date.get(task.name), numbering
        )

    lines, unsettled = [], _perhaps_under_another_id(columns, register)
    for person in register.people:
        row = {name: standings[person] for name, standings in columns.items()}
        if person.on_roster or person in decisions.exams or any(each.grade for each in row.values()):
            sums = totals(list(row.values()), decisions.exams.get(person), course.rules, unsettled[person])
            lines.append(Line(person, row, sums))
    _note_doubtful_people(lines, roster, register)
    by_assignment = {}
    for name in columns:
        standings = [line.standings[name] for line in lines if course.path or line.standings[name].grade]
        notices += [notice for standing in standings for notice in standing.notices]
        if any(standing.grade for standing in standings):
            by_assignment[name] = standings
    return Gradebook(course, roster, register, lines, by_assignment, notices, numbering.given)


def totals(standings: Sequence[Standing], exam: Exam | None, rules: Rules, unsettled: Collection[str] = ()) -> Totals:
    """The `unsettled` assignments keep the final grade open, as withheld ones do."""
    regular, bonus = sum(each.points or 0 for each in standings), sum(each.bonus for each in standings)
    withheld = [each.assignment for each in standings if each.withheld or each.assignment in unsettled]
    passed = True if regular >= rules.points_to_pass else None if withheld else False
    exam = exam or Exam(None, 0)
    if withheld:
        return Totals(None, None, passed, None, exam, None, None, withheld)
    surplus = min(max(regular + bonus - rules.points_to_pass, 0), rules.max_surplus) if passed else 0
    final_points, grade = None, None
    if passed and exam.points is not None:
        final_points = exam.points + surplus + min(exam.community, rules.max_community)
        reached = [(least, name) for name, least in rules.grades.items() if final_points >= least]
        grade = max(reached)[1] if reached else str(rules.failing_grade) if rules.grades else None
    return Totals(regular, bonus, passed, surplus, exam, final_points, grade, withheld)


def _perhaps_under_another_id(
    columns: Mapping[str, Mapping[Person, Standing]], register: Register
) -> defaultdict[Person, set[str]]:
    """For each student on the roster, the assignments that they miss and that a namesake off the roster handed in."""
    found: defaultdict[Person, set[str]] = defaultdict(set)
    for stranger in (person for person in register.people if not person.on_roster):
        for student in (each for each in register.directory.with_name(stranger.name) if each.on_roster):
            for name, standings in columns.items():
                if standings[stranger].reckonings and not standings[student].grade:
                    found[student].add(name)
    return found


def _take_extensions(
    worksheet: Worksheet, task: Task, course: Course, register: Register, decisions: Decisions
) -> None:
    for participant in worksheet.participants:
        if participant.extended_to and task.deadlines:
            until = course.calendar.instant(participant.extended_to)
            if until > task.deadlines.first:
                decisions.extend((register.participants[task.name, participant.number], task.name), until)


def _own_entries(
    attempts: Sequence[Attempt], register: Register, decisions: Decisions, numbering: Numbering
) -> dict[Person, list[Entry]]:
    """Of one assignment. The same files are one attempt, even if they came through two of a person's accounts."""
    by_files: dict[Person, dict[str, Attempt]] = defaultdict(dict)
    for attempt in attempts:
        for person in register.owners[attempt.account]:
            earlier = by_files[person].get(attempt.work.digest)
            by_files[person][attempt.work.digest] = combined(earlier, attempt) if earlier else attempt
    entries = {}
    for person, distinct in by_files.items():
        own = list(distinct.values())
        times, latest = decisions.times.get((person, own[0].assignment), {}), latest_of(own)
        numbered = {numbering.number(attempt, person, person): attempt for attempt in own}
        entries[person] = [
            Entry(number, attempt, person, attempt is latest, times.get(number, times.get(None)))
            for number, attempt in numbered.items()
        ]
    return entries


def _standings(
    task: Task,
    own: Mapping[Person, list[Entry]],
    teams: Teams,
    course: Course,
    register: Register,
    decisions: Decisions,
    out_of_date: Notice | None,
    numbering: Numbering,
) -> dict[Person, Standing]:
    standings = {}
    for person in register.people:
        cell, entries = (person, task.name), list(own.get(person, []))
        for shared in teams.shared.get(person, []):
            entries.append(replace(shared, number=numbering.number(shared.attempt, person, shared.sender)))
        overrides = decisions.overrides.get(cell, {})
        terms = Terms(task, course.calendar, decisions.extensions.get(cell), overrides, out_of_date)
        standing = standings[person] = make_standing(person, entries, terms, best_counts=course.path is not None)
        if person in teams.disputed:
            standing.withhold(Kind.SEVERAL_TEAMS, teams.disputed[person])
        for sender in dict.fromkeys(entry.sender for entry in entries):
            if None in decisions.times.get((sender, task.name), {}) and len(own[sender]) > 1:
                standing.withhold(
                    Kind.TIME_UNCLEAR, f"{sender.id} has several attempts, so the times sheet must name one."
                )
        for number in decisions.times.get(cell, {}):
            if number and all(each.number != number for each in own.get(person, [])):
                standing.notice(Kind.OVERRIDE_UNUSED, f"attempt {number}")
        folders = [each.attempt.sender for each in own.get(person, []) if each.attempt.sender.platform == "folder"]
        if len(names := sorted({folder.student for folder in folders})) > 1:
            standing.notice(Kind.SEVERAL_FOLDERS, ", ".join(names))
        note_what_counts(standing)
    return standings


def _note_doubtful_people(lines: Sequence[Line], roster: Roster, register: Register) -> None:
    with_a_line = {line.person for line in lines}
    for line in (line for line in lines if not line.person.on_roster):
        namesakes = register.directory.with_name(line.person.name) & with_a_line - {line.person}
        cause = register.objections.get(line.person, "")
        if namesakes and not cause:
            cause = f"Also so named: {', '.join(sorted(each.id for each in namesakes)[:5])}."
        if roster.people or namesakes:
            for standing in line.standings.values():
                if standing.reckonings:
                    standing.notice(Kind.NOT_ON_ROSTER if roster.people else Kind.NAMESAKES, cause)
