"""Every student's standings in every assignment, and the totals and the final grade that follow."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.assignment.points import Points
from grader.classroom.rules.course import Course, Rules, Task
from grader.classroom.rules.decisions import Decisions, Exam, read_decisions
from grader.classroom.rules.matching import Owner, match_students
from grader.classroom.rules.roster import Roster, Student, read_roster
from grader.classroom.rules.standings import Entry, Standing, standing
from grader.classroom.store.attempts import Attempt


@dataclass(frozen=True)
class Totals:
    regular: Points
    bonus: Points
    passed: bool | None  # None while a withheld grade could still decide it
    surplus: Points
    exam: Exam
    final_points: Points | None
    grade: str | None
    withheld: list[str]  # assignments


@dataclass(frozen=True)
class Line:
    student: Student
    standings: dict[str, Standing]  # by the assignment's name in the store
    totals: Totals


@dataclass(frozen=True)
class Gradebook:
    course: Course
    lines: list[Line]
    students: dict[Owner, Student]  # whom each attempt is by
    doubts: dict[str, list[str]]  # those that concern no one standing


def make_gradebook(course: Course, attempts: Sequence[Attempt]) -> Gradebook:
    roster = Roster(read_roster(course.path.parent / course.sheets.roster) if course.sheets.roster else [])
    names = {task.name for task in course.tasks}
    students = match_students([attempt for attempt in attempts if attempt.assignment in names], roster)
    decisions = read_decisions(course, roster)
    canvas_ids = {student: owner[2] for owner, student in students.items() if owner[1] == "canvas"}
    doubts: dict[str, list[str]] = defaultdict(list)
    doubts["Graded, but not in the course file"] += sorted({attempt.assignment for attempt in attempts} - names)
    doubts["Not applied, since nobody by that id has handed anything in"] += decisions.unmatched
    entries = {task.key: _entries(task, course, attempts, students, roster, decisions, doubts) for task in course.tasks}
    lines = []
    for student in roster.students:
        if student in canvas_ids:
            student = replace(student, ids=student.ids | {"canvas": canvas_ids[student]})
        row = {
            task.name: standing(student, task, entries[task.key][student], course, decisions) for task in course.tasks
        }
        for each in row.values():
            if course.sheets.roster and not student.listed and each.attempt:
                each.doubts["Not on the roster, or it could be several students there"] = ""
            elif each.attempt and not student.listed and len(roster.with_name(student.name)) > 1:
                each.doubts["Several rows have this name. If some are one student's, add a roster"] = ""
        lines.append(Line(student, row, totals(list(row.values()), decisions.exams.get(student), course.rules)))
    return Gradebook(course, lines, students, {topic: details for topic, details in doubts.items() if details})


def totals(standings: Sequence[Standing], exam: Exam | None, rules: Rules) -> Totals:
    regular, bonus = sum(each.points or 0 for each in standings), sum(each.bonus for each in standings)
    withheld = [each.assignment for each in standings if each.attempt and each.points is None]
    passed = True if regular >= rules.points_to_pass else None if withheld else False
    surplus = min(max(regular + bonus - rules.points_to_pass, 0), rules.max_surplus) if passed else 0
    exam = exam or Exam(None, 0)
    final_points, grade = None, None
    if passed and exam.points is not None and not withheld:
        final_points = exam.points + surplus + min(exam.community, rules.max_community)
        reached = [(least, name) for name, least in rules.grades.items() if final_points >= least]
        grade = max(reached)[1] if reached else str(rules.failing_grade) if rules.grades else None
    return Totals(regular, bonus, passed, surplus, exam, final_points, grade, withheld)


def _entries(
    task: Task,
    course: Course,
    attempts: Sequence[Attempt],
    students: dict[Owner, Student],
    roster: Roster,
    decisions: Decisions,
    doubts: dict[str, list[str]],
) -> dict[Student, list[Entry]]:
    """Each student's own attempts, and after them those of teams that list the student."""
    entries: dict[Student, list[Entry]] = defaultdict(list)
    shared: list[tuple[Student, Entry]] = []
    by_recodex_id = {owner[2]: student for owner, student in students.items() if owner[1] == "recodex"}
    for attempt in (each for each in attempts if each.assignment == task.name):
        student = students[attempt.owner]
        times = decisions.times.get((student, task.key), {})
        entry = Entry(attempt, True, times.get(len(entries[student]) + 1, times.get(None)))
        entries[student].append(entry)
        listed = {
            text: by_recodex_id.get(text) or next(iter(roster.with_id(text)), None)
            for text in (attempt.work.listed_ids if course.teams else ())
        }
        members = {member for member in listed.values() if member}
        where = f"{student.label}, {task.name}"
        if student in members:
            shared += [(member, replace(entry, own=False)) for member in members - {student}]
            unknown = [f"{where}: {text}" for text, member in listed.items() if not member]
            doubts["A team lists an id that is nobody's"] += unknown * attempt.latest
        elif members and attempt.latest:
            doubts["Lists a team that leaves out its sender, so it counts for nobody else"].append(where)
    for member, entry in shared:
        entries[member].append(entry)
    return entries
