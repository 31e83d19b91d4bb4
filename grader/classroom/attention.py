"""What an instructor should look at before the points go out: each kind of thing, and what to do about it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from grader.classroom.people.person import Person

_OVERRIDE = "or set the points in the overrides sheet"


class Kind(Enum):
    """The most urgent come first."""

    GRADER_FAILED = (
        "The grader failed, so the grade is withheld",
        f"Mend the cause and run `rlgrade grade` again, {_OVERRIDE}.",
    )
    NOT_GRADABLE = (
        "The work could not be graded as it is, so the grade is withheld",
        f"Mend the files or the machine and grade again, {_OVERRIDE}.",
    )
    EARLIER_NOT_GRADED = (
        "An earlier attempt could not be graded and may be the best, so the grade is withheld",
        f"Mark the attempt that counts as accepted, {_OVERRIDE}.",
    )
    DRAFT = (
        "Moodle has only a draft, so the grade is withheld",
        f"Once it is submitted, grade a new download and worksheet. Or accept the attempt, {_OVERRIDE}.",
    )
    TIME_UNCLEAR = (
        "It is unclear when the work was handed in, so the grade is withheld",
        "Give the time in the times sheet, with the attempt's number if there are several.",
    )
    TIME_UNREAD = (
        "The time in Moodle's worksheet cannot be read, so the grade is withheld",
        "Set Moodle to English, download the worksheet again, and give it with --worksheet. Or use the times sheet.",
    )
    SEVERAL_TEAMS = (
        "Several teams list this student, so the grade is withheld",
        f"Ask the student to hand in their team's solution, {_OVERRIDE}.",
    )
    OUT_OF_DATE = (
        "These results are out of date, so the grades are withheld",
        "Run `rlgrade grade` to grade the stored work again.",
    )
    MOODLES_MAXIMUM = (
        "Moodle's maximum grade differs, so the upload has no grades",
        "Set the assignment's `points` to Moodle's in the course file. Or change Moodle's, and give a new --worksheet.",
    )
    MAYBE_OUT_OF_DATE = (
        "It cannot be told whether the tests have changed since these were graded",
        "The grades stand. To be sure of them, run `rlgrade grade`.",
    )
    TRANSLATED_WORKSHEET = (
        "Moodle's worksheet is not in English, so times, drafts and extensions cannot be seen in it",
        "Before you upload, set Moodle to English, download the worksheet again, and give it with --worksheet.",
    )
    NOT_ON_ROSTER = (
        "Not on the roster, or it could be several students there",
        "Add the student to the roster, or put this id under `other ids` in their row. For Moodle, give --worksheet.",
    )
    NAMESAKES = (
        "Several rows have this name",
        "If some are one student's, add a roster that has all their ids.",
    )
    SEVERAL_FOLDERS = (
        "Work under several names counts for one student",
        "If some of it is not theirs, use --withdraw with that name.",
    )
    DOWNLOAD = "In the download", "If that is wrong, rename or mend the entry and grade again."
    NOT_IN_WORKSHEET = (
        "A Moodle folder fits no participant or group of the worksheet, or several",
        "Download the submissions and the worksheet together, and grade again. Groups need distinct names.",
    )
    NEWER_ON_MOODLE = (
        "The worksheet shows newer work than was graded",
        "Download the submissions and the worksheet again.",
    )
    SAME_TIME = (
        "The worksheet gives new files the time of earlier ones",
        "That is right if you mended them. If the student handed in again, give the time in the times sheet.",
    )
    NOT_LOADED = "The code could not be loaded", "This scores 0. If the slip is small, add an override."
    ALL_CRASHED = (
        "Every test crashed",
        "This scores 0. If the slip is small, add an override. If it is the whole class, check the name after -a.",
    )
    TEMPLATE = "The graded file is the template", "If their work is in another file, look at it and add an override."
    TEAM_IGNORED = (
        "A list of team members gives these students no points",
        f"Have each member hand in, {_OVERRIDE}. Lists count only with `teams = true`, up to `team_size`.",
    )
    OVERRIDE_UNUSED = (
        "An override or a time names an attempt that does not exist, and is not applied",
        "Correct the attempt's number in the sheet.",
    )
    OVERRIDE_UNUSUAL = "An override is unusually large, or negative", "It is applied. Check that it is no typo."
    ROW_UNUSED = (
        "Not applied, since nobody by that id has handed anything in",
        "Correct the id, or add a roster.",
    )
    SHEET_UNUSED = (
        "A sheet lies beside the course file but is not named in it, so it changes nothing",
        "If it is to count, put that line under [sheets] in the course file. Otherwise rename the sheet or move it.",
    )
    COLUMN_UNUSED = "A column of numbers is not read", "If it is to change points, give it one of the sheet's headings."
    NOT_IN_COURSE = "Graded, but not in the course file", "It counts for nothing until the course file lists it."
    LATE_ON_CANVAS = (
        "Canvas says late but not when, so these count as late",
        "If any was in time for the course file's deadline, give its time in the times sheet.",
    )
    NO_TIME = (
        "No submission time is known, so these count as on time",
        "If any was late, give its time in the times sheet.",
    )
    NO_TIME_FROM_MOODLE = (
        "No submission time is known from Moodle, so these count as on time",
        "Give Moodle's grading worksheet, in English, with --worksheet. Or give late work's time in the times sheet.",
    )
    ABSENT = (
        "Not in this download, so their earlier files still count",
        "If those were graded by mistake, use --withdraw.",
    )
    REPLACES_GRADE = (
        "The upload replaces a grade that is on the platform",
        "To keep that grade, put it in the overrides sheet before you upload.",
    )
    NOT_UPLOADED = "Has points, but is left out of the upload", "Mend the cause, or enter the grade by hand."
    STILL_ON_PLATFORM = (
        "The grade is withheld or gone, but an upload cannot clear the one on the platform",
        "Clear it there by hand, if it should not stand.",
    )
    CUT_TO_RANGE = (
        "Moodle skips a grade outside its range, so the upload has the nearest one inside",
        "Enter the rest in Moodle as an item of its own. Or raise Moodle's maximum by the `bonus_points`.",
    )
    OTHER_MAXIMUM = "The platform's maximum grade differs", "Give the assignment the same points in both places."
    UPLOAD = "Before you upload", ""
    UNCONFINED = "Student code ran unconfined", "Grade without --unconfined if you do not trust it."
    SIMILAR = "Similar code, for a person to compare. No points were changed", "Read the files before you judge."

    def __init__(self, title: str, remedy: str) -> None:
        self.title = title
        self.remedy = remedy


@dataclass(frozen=True)
class Notice:
    kind: Kind
    cause: str = ""  # for staff only: it may quote a hidden test, or name another student
    person: Person | None = None
    assignment: str = ""

    @property
    def line(self) -> str:
        where = ", ".join(filter(None, [self.person.label if self.person else "", self.assignment]))
        return ": ".join(filter(None, [where, self.cause]))


def by_kind(notices: Iterable[Notice]) -> dict[Kind, list[Notice]]:
    grouped: dict[Kind, list[Notice]] = {kind: [] for kind in Kind}
    for notice in dict.fromkeys(notices):
        grouped[notice.kind].append(notice)
    return {kind: listed for kind, listed in grouped.items() if listed}
