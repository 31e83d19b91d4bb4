"""Moodle's grading worksheet with the grades filled in, and every other cell as it was."""

from collections.abc import Sequence
from contextlib import suppress

from grader.assignment.points import Points
from grader.classroom.outputs.sheets import to_csv
from grader.classroom.rules.attention import Attention
from grader.classroom.rules.roster import Roster
from grader.classroom.rules.standings import Standing
from grader.classroom.sheets.values import number
from grader.classroom.sheets.worksheet import Participant, Worksheet


def filled_worksheet(worksheet: Worksheet, standings: Sequence[Standing]) -> tuple[str, Attention]:
    """`standings` are those of the worksheet's assignment."""
    by_student = {each.student: each for each in standings}
    # A team that was once graded without the worksheet stands under the group's number, which is no participant's.
    groups = {worksheet.cell(each, "Group") for each in worksheet.participants} - {""}
    by_number = {
        sender.student: each
        for each in standings
        if each.attempt
        and each.handed_in
        and (sender := each.attempt.sender).platform == "moodle"
        and sender.name not in groups
    }
    # The rest may have points too: from the instructor, from a team, or for files that came another way.
    numbered = {each.student for each in by_number.values()}
    others = Roster(student for student in by_student if student not in numbered)
    rows, filled, cut = [worksheet.headings], set(), []
    for participant in worksheet.participants:
        standing, cells = by_number.get(participant.number), list(participant.cells)
        sender = worksheet.sender(participant)
        if not standing and len(found := others.by_platform_id(sender) or others.by_name(sender)) == 1:
            standing = by_student[next(iter(found))]
        if standing and standing.total is not None:
            grade = _within_range(standing.total, worksheet, participant)
            cells[worksheet.positions["grade"]] = f"{float(grade):g}"
            filled.add(standing.student)
            cut += [f"{standing.student.label}: {standing.total} as {grade}"] if grade != standing.total else []
        rows.append(cells)
    absent = [each.student.label for each in standings if each.total is not None and each.student not in filled]
    maxima = {_maximum(worksheet, each) for each in worksheet.participants} - {None, standings[0].max_points}
    return to_csv(rows), {
        "Moodle skips a grade outside its range, so the worksheet has the nearest one inside": cut,
        "Has points, but no row in the worksheet": absent,
        "The worksheet has the points as they are, but Moodle's maximum grade differs": [
            f"{maximum} there, {standings[0].max_points} here" for maximum in maxima
        ],
    }


def _maximum(worksheet: Worksheet, participant: Participant) -> Points | None:
    with suppress(ValueError):
        return number(worksheet.cell(participant, "Maximum grade"))
    return None


def _within_range(points: Points, worksheet: Worksheet, participant: Participant) -> Points:
    return max(min(points, _maximum(worksheet, participant) or points), 0)
