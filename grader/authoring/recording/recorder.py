"""Records an assignment's public tests."""

import io
import lzma
import pickle
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from grader.assignment.loading import Assignment, TestCase, load_assignment
from grader.assignment.spec import Limits
from grader.authoring.examples import examples_of
from grader.authoring.recording.probing import Prober, parts_of
from grader.authoring.recording.sources import SourcePickler, Unrecordable
from grader.authoring.recording.takes import OffTheRecord, Take, api_for_takes
from grader.checks.test import Test
from grader.errors import CannotGrade, Failure
from grader.grading.job import Job, run_job
from grader.recorded.pins import is_pinned
from grader.recorded.records import Item, Pin, RecordedTest, Request, Rerun, Run
from grader.sandbox.launcher import Launcher, Sandbox
from grader.sandbox.worker import objects
from grader.sandbox.worker.steering import following
from grader.seeds import Seeds
from grader.submission.submission import read_submission

_SECRET = "handout"  # never the class's, whose problems it would give away
_TAG_OF_DATA = objects.Data.__struct_config__.tag
_LIMITS = Limits(cpu_seconds=600)


@dataclass
class Recording:
    tests: dict[str, RecordedTest] = field(default_factory=dict)  # by family
    weaker: list[str] = field(default_factory=list)  # those that have lost a part
    left_out: dict[str, str] = field(default_factory=dict)  # each with the reason
    content: bytes = b""
    definitions: list[str] = field(default_factory=list)  # the functions and classes that it holds as source
    packages: set[str] = field(default_factory=set)  # that it imports


def record(assignment: Assignment) -> Recording:
    """On the solution. It may not suit an edition, and then an accepted example of some edition stands in."""
    try:
        return _record_on(assignment.program("solution"), assignment)
    except CannotGrade:
        if assignment.edition is None:
            raise
        examples = examples_of(load_assignment(assignment.folder, None))
        others = [each for each in examples if each.kind == "right" and each.assignment.edition]
        for example in sorted(others, key=lambda each: each.assignment.edition != assignment.edition):
            with suppress(CannotGrade):
                return _record_on(example.path, assignment)
        raise


def _record_on(program: Path, assignment: Assignment) -> Recording:
    recording = Recording()
    solution = read_submission(program, "solution", with_neighbours=True)
    sandbox = Sandbox(private=assignment.private_folders, required=False)
    with api_for_takes(), closing(Launcher(sandbox)) as launcher:
        fresh = load_assignment.__wrapped__(assignment.folder, assignment.edition)
        for case in {fresh.tests[name].family: fresh.tests[name] for name in fresh.public_tests}.values():
            recorder = _Recorder(fresh, case)
            standing_in = replace(case, check=replace(case.check, function=recorder.record), limits=_LIMITS)
            job = Job(replace(fresh, tests=fresh.tests | {case.name: standing_in}), solution, (case.name,), _SECRET)
            [outcome] = run_job(job, launcher)
            if outcome.result.verdict != "passed":
                raise CannotGrade(f"The solution does not pass the test '{case.name}': {outcome.result.message}")
            _add(recording, assignment, case, recorder)
    pickler = SourcePickler(buffer := io.BytesIO(), _own_files(assignment))
    pickler.dump(recording.tests)
    recording.content = lzma.compress(buffer.getvalue(), preset=1)
    recording.definitions, recording.packages = sorted(set(pickler.definitions)), pickler.packages
    return recording


def _add(recording: Recording, assignment: Assignment, case: TestCase, recorder: "_Recorder") -> None:
    try:
        if not any(map(_judges, recorder.items)):
            raise Unrecordable("what it demands cannot be told without its code")
        SourcePickler(io.BytesIO(), _own_files(assignment)).dump(recorder.items)
    except (Unrecordable, pickle.PicklingError, TypeError) as reason:
        recording.left_out[case.family] = str(reason)
        return
    recording.tests[case.family] = RecordedTest(case.check.title, recorder.items)
    if recorder.is_weaker:
        recording.weaker.append(case.family)


def _judges(item: Item) -> bool:
    match item:
        case Request():
            return item.must_raise or any(map(is_pinned, item.pins))
        case Run():
            return item.judges_table or bool(item.choices) or any(map(is_pinned, item.pins))
    return isinstance(item, Rerun)


def _own_files(assignment: Assignment) -> dict[str, list[Path]]:
    """By the name that each has as a module."""
    files: dict[str, list[Path]] = {}
    for folder in assignment.folders:
        for path in folder.glob("*.py"):
            for name in (path.stem, f"rlgrade_{path.stem}"):
                files.setdefault(name, []).append(path)
    for folder in assignment.shared_folders:
        for path in folder.rglob("*.py"):
            files[".".join(path.relative_to(folder.parent).with_suffix("").parts)] = [path]
    return files


class _Recorder:
    def __init__(self, assignment: Assignment, case: TestCase) -> None:
        self.items: list[Item] = []
        self.is_weaker = False
        self._assignment = assignment
        self._case = case

    def record(self, test: Test) -> None:
        """Runs as a check. Each take gets a `Test` with the same seeds."""
        self._student, self._run_live = test.student, test.student.run
        self._run_live(following.prepare)
        take = Take(self._run_live)
        self._play(take)
        self.is_weaker = take.is_weaker
        by_exchange = self._items_of(take, self.items)
        self._probe(take, by_exchange)
        for number, event in enumerate(take.events):
            if not event.may_be_caught:
                continue
            if event.exchange and (item := by_exchange.get(take.exchanges.index(event.exchange))):
                item.retries = self._retries(take, number)
            elif event.items and (fallback := self._fallback(take, number)) is not None:
                for item in event.items:
                    item.fallback = fallback

    def _play(self, take: Take) -> Any:
        seeds = Seeds(_SECRET, self._assignment.folder.name, self._case.name)
        return take.play(self._case.check.function, Test(self._student, self._assignment, self._case.limits, seeds))

    def _items_of(self, take: Take, items: list[Item]) -> dict[int, Item]:
        """Adds the take's items to the list. Returns those of its exchanges, by their numbers."""
        by_exchange = {}
        for event in take.events:
            if event.exchange and (item := event.exchange.as_item()):
                by_exchange[take.exchanges.index(event.exchange)] = item
                items.append(item)
            elif event.exchange:
                self.is_weaker = True
            elif event.is_own:
                items += event.items
        return by_exchange

    def _fallback(self, first: Take, number: int) -> list[Item] | None:
        """What the test goes on to if that event fails. None if it fails then, whatever follows."""
        take, items = Take(self._run_live, first.exchanges, fails_at=number), list[Item]()
        if self._objection(lambda: self._play(take)) is not None:
            return None
        if not any(each.uses_objects for each in take.exchanges):  # whose numbers would be others at home
            self._items_of(take, items)
        return items

    def _retries(self, first: Take, number: int) -> list[Item] | None:
        """What the test tries if that request crashes. None if it tries nothing, and empty if it may pass anyway."""
        take = Take(self._run_live, first.exchanges, fails_at=number, notes_retries=True)
        return [] if self._objection(lambda: self._play(take)) is None else take.retries or None

    def _probe(self, first: Take, by_exchange: Mapping[int, Item]) -> None:
        def judge(altered: Mapping[int, Any]) -> str | None:
            return self._objection(lambda: self._play(Take(self._run_live, first.exchanges, altered=altered)))

        places = {}
        for number, item in by_exchange.items():
            seen = first.exchanges[number].seen
            if isinstance(item, Run) and not item.table and seen.result_at is not None:
                places[number] = seen.result_at
            elif isinstance(item, Request) and item.raises:
                results = ([_TAG_OF_DATA, each] if first.exchanges[number].uses_objects else each for each in (None, 0))
                item.must_raise = all(judge({number: result}) is not None for result in results)
            elif isinstance(item, Request):
                item.own_from = int(first.exchanges[number].uses_objects)
                is_data = not item.own_from or seen.reply[0] == _TAG_OF_DATA
                # What is not probed must still be the same, for the later replies to be judged.
                if seen.draws or not is_data:
                    item.pins = [Pin(path, value) for path, value in parts_of(seen.reply, ())]
                else:
                    item.pins = [Pin((0,), _TAG_OF_DATA)] * item.own_from
                    places[number] = (1,) * item.own_from
        if places and judge({}) is None:
            replies = [each.seen.reply for each in first.exchanges]
            for number, pins in Prober(judge, replies, places).pins().items():
                if isinstance(item := by_exchange[number], Request) or any(map(is_pinned, pins)):
                    item.pins += pins  # type: ignore[attr-defined]

    @staticmethod
    def _objection(play: Callable[[], Any]) -> str | None:
        """None unless the test surely withholds some credit."""
        try:
            score = play()
        except Failure as failure:
            return failure.message
        except (Exception, OffTheRecord):
            return None
        return None if score is None or score == 1 else str(score)
