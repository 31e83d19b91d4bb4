"""Finds the student or the sender that --student or --withdraw names."""

from collections.abc import Collection, Sequence

from grader.classroom.people.person import Person
from grader.classroom.rules.gradebook import Gradebook
from grader.classroom.rules.standings import Standing
from grader.classroom.store.attempts import Account, Attempt
from grader.errors import CannotGrade
from grader.text import suggestion


def standings_of(who: str, assignments: Collection[str], book: Gradebook) -> list[Standing]:
    """Those in which the student has an attempt. `who` is any of their ids, or else their name."""
    standings = [each for each in book.standings if each.assignment in assignments and each.reckonings]
    person = _find_person(who, {each.person for each in standings}, book)
    return [each for each in standings if each.person is person]


def account_to_withdraw(who: str, attempts: Sequence[Attempt], book: Gradebook) -> Account:
    """The one sender that was graded under this id. A student's name or other id will do if they have only one."""
    senders = {each.account: each.sender for each in attempts}
    found = [one for one, sender in senders.items() if who in (sender.student, *sender.aliases, _full_id(one))]
    if not found:
        owners = {account: book.register.owners.get(account, []) for account in senders}
        person = _find_person(who, {each for people in owners.values() for each in people}, book)
        found = [account for account, people in owners.items() if person in people]
        if shared := [account for account in found if len(owners[account]) > 1]:
            raise CannotGrade(f"'{who}' handed in with a group. To withdraw its work, give '{_full_id(shared[0])}'.")
    if len(assignments := sorted({account.assignment for account in found})) > 1:
        raise CannotGrade(f"'{who}' has work in {' and '.join(assignments)}. Say which to withdraw with -a.")
    if len(found) > 1:
        choices = " or ".join(f"'{_full_id(account)}'" for account in found)
        raise CannotGrade(f"'{who}' was graded under several ids. Say which to withdraw: {choices}.")
    return found[0]


def _full_id(account: Account) -> str:
    return f"{account.platform} {account.sender}"


def _find_person(who: str, candidates: set[Person], book: Gradebook) -> Person:
    directory = book.register.directory
    found = directory.with_id(who) or {each for each in candidates if who in each.all_ids} or directory.with_name(who)
    if len(found := found & candidates) > 1:
        raise CannotGrade(f"'{who}' could be {' or '.join(sorted(each.label for each in found))}. Give the id.")
    if not found:
        hint = suggestion(who, [text for each in candidates for text in (each.id, each.name)], listing=False)
        raise CannotGrade(f"Nobody called '{who}' has handed anything in. {hint}")
    return found.pop()
