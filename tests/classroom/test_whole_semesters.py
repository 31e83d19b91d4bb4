"""Whole semesters, played against a small model. RLGRADE_SEMESTERS sets how many.

Three assignments come from Gradescope, Moodle and ReCodEx. Every output is held against the model after every command.
"""

import json
import os
import re
import tempfile
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from classes import SCORE_CHECKS, read_csv, scoring
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from grader.classroom.people.person import words_of


@dataclass(frozen=True)
class Pupil:
    key: str
    name: str
    number: int
    typed_id: str  # what they gave Gradescope
    on_roster: bool = True

    @property
    def uuid(self):
        return f"0000{self.number}-aaaa-4bbb-8ccc-dddddddddddd"


STUDENTS = [
    Pupil("ada", "Ada Example", 1001, "1001"),
    Pupil("ben", "Ben Sample", 1002, "N/A"),
    Pupil("cleo", "Cleo Madeup", 1003, "N/A"),
    Pupil("jan", "Jan Novak", 1004, "1004"),
    Pupil("otherjan", "Jan Novak", 2002, "2002", on_roster=False),
    Pupil("typist", "Tom Typo", 2003, "1001", on_roster=False),  # gave Ada's id
]
ENROLLED = [each for each in STUDENTS if each.on_roster]
ASSIGNMENTS = "gradescope", "moodle", "recodex"
START, DEADLINE, TEAM_SIZE = datetime(2026, 10, 1, 12), datetime(2026, 10, 4), 2
COURSE = f'time_zone = "UTC"\nteams = true\nteam_size = {TEAM_SIZE}\n'
COURSE += "".join(
    f"[assignments.{name}]\npoints = 20\ndeadline = 2026-10-03\nsecond_deadline = 2026-10-06\nlate_points = 10\n"
    for name in ASSIGNMENTS
)
COURSE += '[sheets]\nroster = "roster.csv"\noverrides = "overrides.csv"\nextensions = "extensions.csv"\n'


@dataclass(frozen=True)
class Upload:
    by: Pupil
    serial: int
    tenths: int
    time: datetime
    team: frozenset

    @property
    def files(self):
        listed = " ".join(sorted(each.uuid for each in self.team))
        return {f"{self.by.key}.py": scoring(self.tenths, f"{self.serial} {listed}")}


def export(platform, submissions):
    files, metadata = {}, ""
    rows = ["Identifier,Full name,Email address,Grade,Maximum grade,Last modified (submission),Last modified (grade)"]
    for each in submissions.values():
        who = each.by
        folder = {
            "gradescope": f"submission_{each.serial}",
            "moodle": f"{who.name}_{who.number + 1}_assignsubmission_file",  # the number is a classmate's id
            "recodex": f"{'-'.join(reversed(who.name.lower().split()))}-{who.uuid}",
        }[platform]
        files |= {f"class/{folder}/{name}": text for name, text in each.files.items()}
        metadata += f"{folder}:\n  :submitters:\n  - :name: {who.name}\n    :sid: '{who.typed_id}'\n"
        metadata += f"    :email: {who.key}@example.org\n  :created_at: {each.time} Z\n"
    for who in STUDENTS:
        time = f'"{submissions[who].time:%A, %d %B %Y, %I:%M %p}"' if who in submissions else "-"
        rows.append(f"Participant {who.number + 1},{who.name},{who.key}@example.org,,20.00,{time},-")
    if platform == "gradescope":
        files["class/submission_metadata.yml"] = metadata
    return files | {"worksheet.csv": "\n".join(rows)}


class Semester(RuleBasedStateMachine):
    def __init__(self, desk, root):
        super().__init__()
        self.desk, self.home = desk, Path(tempfile.mkdtemp(dir=root))
        self.serial = 0
        self.on_platform = {name: {} for name in ASSIGNMENTS}
        self.downloads = []
        self.graded = {name: {} for name in ASSIGNMENTS}  # each submission, with the last run that had it
        self.overrides, self.extensions = {}, {}
        self.halved, self.graded_halved = dict.fromkeys(ASSIGNMENTS, False), {}
        self.runs, self.last_rows = 0, {}
        os.chdir(self.home)
        Path("elsewhere").mkdir()
        roster = [f"{one.number},{one.name},{one.key}@example.org,{one.uuid},{one.number + 2}" for one in ENROLLED]
        desk.write({"course.toml": COURSE, "roster.csv": "\n".join(["id,name,email,recodex id,canvas id", *roster])})
        for name in ASSIGNMENTS:
            desk.write({f"{name}/assignment.toml": 'title = "Quiz"\npoints = 10', f"{name}/checks.py": SCORE_CHECKS})

    # What people do.

    work = st.lists(
        st.tuples(
            st.sampled_from(STUDENTS),
            st.sampled_from([10, 7, 4, 0]),
            st.sampled_from([(), (0, 1), (0, 1), (1, 2), (0, 1, 2), (0, 3)]),
        ),
        min_size=1,
        max_size=4,
    )

    @initialize(name=st.sampled_from(ASSIGNMENTS), work=work)
    def begin(self, name, work):
        self.hand_in(name, work, graded=True)

    @rule(name=st.sampled_from(ASSIGNMENTS), work=work, graded=st.booleans())
    def hand_in(self, name, work, graded):
        for who, tenths, team in work:
            self.serial += 1
            time = START + timedelta(hours=11 * self.serial)
            listed = frozenset(STUDENTS[at] for at in team if name == "recodex")
            self.on_platform[name][who] = Upload(who, self.serial, tenths, time, listed)
        self.desk.write({f"{len(self.downloads)}/{k}": v for k, v in export(name, self.on_platform[name]).items()})
        self.downloads.append((name, list(self.on_platform[name].values())))
        if graded:
            self.grade_a_download(len(self.downloads) - 1, elsewhere=False)

    @rule(partners_list=st.sampled_from([None, (), (0, 1), (1, 2)]), team=st.sampled_from([(0, 1), (0, 1, 2)]))
    def hand_in_for_a_team(self, partners_list, team):
        partners_work = [] if partners_list is None else [(STUDENTS[1], 0, partners_list)]
        self.hand_in("recodex", [(STUDENTS[0], 10, team), *partners_work], graded=True)

    @rule(number=st.integers(0, 20), elsewhere=st.booleans())
    def grade_a_download(self, number, elsewhere):
        number %= len(self.downloads)
        name, submissions = self.downloads[number]
        self.runs += 1
        self.graded[name] |= dict.fromkeys(submissions, self.runs)
        self.graded_halved[name] = self.halved[name]
        worksheet = [f"--worksheet={self.home}/{number}/worksheet.csv"] * (name == "moodle")
        self.command(elsewhere, "grade", f"{self.home}/{number}/class", "-a", name, *worksheet)

    @rule(who=st.sampled_from(ENROLLED), name=st.sampled_from(ASSIGNMENTS), points=st.sampled_from([0, 12.5]))
    def override(self, who, name, points):
        self.overrides[who, name] = points
        self.command(False, "gradebook")

    @rule(who=st.sampled_from(ENROLLED), name=st.sampled_from(ASSIGNMENTS), days=st.integers(1, 9))
    def extend(self, who, name, days):
        self.extensions[who, name] = days
        self.command(True, "gradebook")

    @rule(name=st.sampled_from(ASSIGNMENTS), regrade=st.booleans(), elsewhere=st.booleans())
    def mend_a_test(self, name, regrade, elsewhere):
        self.halved[name] = not self.halved[name]
        factor = "0.5 * " if self.halved[name] else ""
        self.desk.write({f"{name}/checks.py": SCORE_CHECKS.replace("return test", f"return {factor}test")})
        if regrade:
            self.graded_halved = {each: self.halved[each] for each in self.graded_halved}
        self.command(elsewhere, "grade" if regrade else "gradebook")

    # The model.

    def latest(self, who, name):
        own = [each for each in self.graded[name] if each.by == who]
        rank = self.graded[name].get if name == "recodex" else lambda each: each.time
        return max(own, key=rank, default=None)

    def counting(self, who, name):
        """None if several teams claim the student."""
        own, latest = [each for each in self.graded[name] if each.by == who], self.latest(who, name)
        shared = [
            each
            for each in self.graded[name]
            if each.by != who and {who, each.by} <= each.team and len(each.team) <= TEAM_SIZE
            if latest is None or latest.team == each.team
        ]
        claims = {each.team for each in shared if each == self.latest(each.by, name)}
        return None if len(claims) > 1 else own + shared

    def stale(self):
        return {name for name, halved in self.graded_halved.items() if halved != self.halved[name]}

    def expected(self, who, name):
        if (who, name) in self.overrides:
            return str(self.overrides[who, name])
        if name in self.stale():
            return ""
        first = DEADLINE + timedelta(days=self.extensions.get((who, name), 0))
        earned = []
        for each in self.counting(who, name) or []:
            late = timedelta.min if name == "recodex" else each.time - first
            on_offer = 20 if late < timedelta() else 10 if late < timedelta(days=3) else 0
            earned.append(each.tenths * on_offer // (20 if self.graded_halved[name] else 10))
        return str(max(earned)) if earned else ""

    # What must hold after every command.

    def command(self, elsewhere, *arguments):
        overrides = [f"{who.number},{name},{points},Because" for (who, name), points in self.overrides.items()]
        extensions = [f"{who.key}@example.org,{name},{days}" for (who, name), days in self.extensions.items()]
        self.desk.write({"overrides.csv": "\n".join(["student,assignment,points,reason", *overrides])})
        self.desk.write({"extensions.csv": "\n".join(["student,assignment,days", *extensions])})
        os.chdir("elsewhere" if elsewhere else ".")
        try:
            printed = self.desk.run(*arguments, f"--out={self.home}/grades")
        finally:
            os.chdir(self.home)
        rows = {(row["student"], row["assignment"]): row for row in read_csv("grades/grades.csv")}
        self.check_the_points(rows)
        self.check_that_the_files_agree(rows)
        # A grade that awaits a regrade has not moved yet.
        rows |= {key: self.last_rows.get(key, row) for key, row in rows.items() if "tests changed" in row["cause"]}
        self.check_what_was_said(rows, printed)
        self.last_rows = rows

    def check_the_points(self, rows):
        enrolled_ids = {str(who.number) for who in ENROLLED}
        for name in ASSIGNMENTS:
            for who in ENROLLED:
                assert rows.get((str(who.number), name), {"points": ""})["points"] == self.expected(who, name)
            others = [
                row for (key, of), row in rows.items() if of == name and key not in enrolled_ids and row["points"]
            ]
            wanted = [
                (frozenset(words_of(who.name)), self.expected(who, name)) for who in STUDENTS if not who.on_roster
            ]
            found = {(frozenset(words_of(row["name"])), row["points"]) for row in others}
            assert len(found) == len(others) and found == {each for each in wanted if each[1]}

    def check_that_the_files_agree(self, rows):
        book = {row["student"]: row for row in read_csv("grades/gradebook.csv")}
        results = {
            (one["student"], one["assignment"]): one for one in json.loads(Path("grades/results.json").read_text())
        }
        by_number = {str(who.number): who for who in ENROLLED}
        graded = {key for key, row in rows.items() if row["status"] != "missing"}
        assert {(path.parent.name, path.stem) for path in Path("grades").glob("feedback/*/*")} == graded
        for (key, name), row in rows.items():
            assert book[key][name] == row["points"]
            if (key, name) in graded:
                feedback = json.loads(Path(f"grades/feedback/{key}/{name}.json").read_text())
                assert str(feedback["points"]) == (row["points"] or "None")
                headline = f"Points: {row['points']} / 20" if row["points"] else "Points: withheld"
                for suffix in ("txt", "html"):
                    assert headline in Path(f"grades/feedback/{key}/{name}.{suffix}").read_text()
            if (key, name) in results:
                assert results[key, name]["points"] == feedback["points"]
                if key in by_number:
                    assert feedback["gradedFile"] in {f"{one.by.key}.py" for one in self.counting(by_number[key], name)}
        for name in {name for _, name in rows}:
            wanted = {str(who.number + 2): points for who in ENROLLED if (points := self.expected(who, name))}
            assert {row["ID"]: row[name] for row in read_csv(f"grades/canvas-{name}.csv")[1:]} == wanted
        for row in read_csv("grades/canvas.csv")[1:]:
            who = by_number[str(int(row["ID"]) - 2)]
            assert all(row[name] == self.expected(who, name) != "" for name in ASSIGNMENTS if name in row)
        if self.graded["moodle"]:
            uploaded = {row["Identifier"]: row["Grade"] for row in read_csv("grades/moodle-moodle.csv")}
            assert uploaded == {f"Participant {who.number + 1}": self.expected(who, "moodle") for who in STUDENTS}

    def check_what_was_said(self, rows, printed):
        moved = set(re.findall(r"^\| (\S+) \(.*\), (\w+): \S.* → ", printed, re.MULTILINE))
        for key, row in self.last_rows.items():
            if row["points"]:
                assert (key in moved) == (rows.get(key, {}).get("points") != row["points"]), printed
        assert set(re.findall(r"^\| (\w+): the tests changed since", printed, re.MULTILINE)) == self.stale()


def test_all_outputs_agree_and_nobody_holds_points_that_are_not_theirs(desk, without_running_code, tmp_path):
    how = settings(
        max_examples=int(os.environ.get("RLGRADE_SEMESTERS", "8")),
        stateful_step_count=12,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],  # shrinking would take minutes, and twelve steps can be read as they are
    )
    run_state_machine_as_test(lambda: Semester(desk, tmp_path), settings=how)
