"""The schema of assignment.toml."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from grader.assignment.packages import DEFAULT_PACKAGES

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Name = Annotated[str, Meta(pattern=r"^[^\W\d]\w*$")]
Package = Annotated[str, Meta(pattern=r"^\w[\w.-]*$")]


class Limits(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What one test may use."""

    cpu_seconds: Positive = 10
    wall_seconds: Positive | None = None
    memory_mb: Positive = 1536
    output_mb: Positive = 64
    threads: Annotated[int, Meta(ge=1, le=10_000)] = 256
    submission_mb: Annotated[int, Meta(ge=1, le=2000)] = 50  # of all its files, counting what archives unpack to

    @property
    def wall_limit(self) -> float:
        return self.wall_seconds or 2 * self.cpu_seconds

    @property
    def scratch_mb(self) -> int:
        """The size of the working folder: the submission, and room to write. It is 128 by default."""
        return max(self.submission_mb, 50) + 78


class Scoring(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    calculator: Literal["uniform", "weighted", "expression"] = "weighted"
    expression: str = ""
    threshold: Annotated[float, Meta(ge=0, le=100)] = 0  # percent; a lower score earns no points


class TestSettings(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    weight: Annotated[float, Meta(ge=0, le=1e6)] = 1
    hidden: bool = False
    repeat: Annotated[int, Meta(ge=1, le=100)] = 1  # as NAME_1, NAME_2, ..., each on its own seeds
    requires_any: tuple[str, ...] = ()  # counts only if one of these earlier tests passed
    cpu_seconds: Positive | None = None  # in place of the assignment's limit


class Spec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    title: str
    points: Annotated[int, Meta(ge=1, le=1_000_000)]
    file: Annotated[
        str, Meta(pattern=r"^[^/\\]+\.(py|ipynb)$")
    ]  # what students call theirs; by default, after the folder
    entry: Name | Annotated[tuple[Name, ...], Meta(min_length=1)] = "main"  # what marks the file to load
    other_files: tuple[str, ...] | None = None  # what students call their solutions of other assignments
    packages: tuple[Package, ...] = DEFAULT_PACKAGES  # what students may import, besides the standard library
    false_fail_rate: Annotated[float, Meta(gt=0, lt=1)] = 1e-9
    modules: tuple[str, ...] = ()  # files and folders that students may import from
    stand_ins: tuple[str, ...] | None = None  # shared folders that stand in for packages; by default, the bundled ones
    course: dict[str, Any] = {}  # the stand-ins' settings
    shares_process: bool = False  # its tests are short, and none can help another, so they may be tried in one process
    limits: Limits = Limits()
    scoring: Scoring = Scoring()
    tests: dict[str, TestSettings] = {}
    options: dict[str, Any] = {}  # the checks' own settings
    withheld_tests: Annotated[int, Meta(ge=0)] = 0  # set in a handout: how many hidden tests were taken out
    is_recorded: bool = False  # set in a handout whose tests are a recording of the real ones
    unrecorded_tests: tuple[str, ...] = ()  # set in such a handout: the public tests that it lacks

    @property
    def is_notebook(self) -> bool:
        """Whether students work in a notebook. Even a plain file of theirs is then run without its experiments."""
        return self.file.endswith(".ipynb")

    @property
    def entries(self) -> tuple[str, ...]:
        return (self.entry,) if isinstance(self.entry, str) else self.entry
