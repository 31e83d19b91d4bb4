"""The one rule that says which handed-in file is the solution. docs/submissions.md states it in words."""

import ast
import difflib
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.submission.files import Ambiguous, Refused
from grader.submission.layout import Layout
from grader.submission.lookalikes import plain_name
from grader.submission.modules import Definition, Modules
from grader.submission.outline import Function, Outline
from grader.submission.sources import Source, sources_of
from grader.submission.submission import Submission
from grader.submission.templates import Progress, accepts_the_call, names_to_write, progress_of
from grader.submission.unopened import may_hold_work, twin_of_a_helper
from grader.submission.wanted import Wanted
from grader.text import some_of

_MAX_COMPARED = 20  # candidates; each is compared with each, and more are left to a person
_MISSPELT = 0.75  # how alike two names must be: `mian` is `main`, and `train` is not


@dataclass(frozen=True)
class Solution:
    source: Source
    line: int  # where its first entry is defined or imported
    modules: Modules
    layout: Layout
    candidate: "_Candidate"
    doubt: str | None  # why the work may lie elsewhere. Lost points are then withheld

    @property
    def is_template(self) -> bool:
        return self.candidate.progress == Progress.TEMPLATE

    @property
    def running_files(self) -> dict[str, bytes]:
        """Those whose imports a test may need. The imports of a notebook's experiments are not among them."""
        if not self.source.excerpt:
            return self.layout.files
        helpers = {source.file: source.whole for source in self.modules.helpers(self.source)}
        return helpers | {"excerpt.py": self.source.code}


@dataclass(frozen=True, eq=False)
class _Candidate:
    source: Source
    definitions: dict[str, Definition]  # of the entries that it offers
    measure: Callable[[], Progress]

    @functools.cached_property
    def progress(self) -> Progress:
        """Worked out on demand: a lone file that passes never needs it."""
        return self.measure()

    @property
    def origins(self) -> frozenset[str]:
        return frozenset(definition.source.file for definition in self.definitions.values())


def choose_solution(submission: Submission, wanted: Wanted) -> Solution:
    """Raises `Ambiguous` if a person has to decide, and `Refused` if there is plainly no solution."""
    if submission.refusal:
        raise (Ambiguous if submission.unreadable else Refused)(submission.refusal)
    modules = Modules(sources_of(submission.files, wanted.entries, as_notebook=wanted.is_notebook))
    choice = _Choice(modules, submission.files, wanted)
    sources = [source for source in modules.sources if submission.chosen in (None, source.file)]
    if not submission.chosen:
        sources = [source for source in sources if not _is_written_by_a_notebook(source, modules)]
    candidates = [choice.candidate(source) for source in sources if not source.damage]
    chosen = choice.best(candidates)

    doubt = next((source.damage for source in sources if source.damage), None)
    has_other_files = not submission.chosen and len(submission.files) > len(modules.sources)
    if has_other_files and (unopened := may_hold_work(submission.files, modules, wanted.entries, _is_work(chosen))):
        doubt = f"The solution may be in {some_of(unopened)}, which cannot be graded. Hand it in as {wanted.file}."
    if doubt and not _is_work(chosen):
        raise Ambiguous(doubt)
    if chosen is None:
        raise Refused(_nothing_found(submission, modules, wanted))
    if len(candidates) > 1 and not choice.is_for_this_assignment(chosen):
        doubt = doubt or f"{chosen.source.file} is named after another assignment. Hand in {wanted.file}."
    if twins := twin_of_a_helper(chosen.source, modules):
        doubt = doubt or f"The solution imports {twins[0]}, but {twins[1]} may be meant. Keep only the right one."
    bindings = modules.outline(chosen.source).bindings
    lines = [bindings[name][-1].statement.lineno for name in wanted.entries if name in bindings]
    line = chosen.source.line_in_whole(next(iter(lines), 1))
    layout = Layout(submission.files, modules.sources)
    return Solution(chosen.source, line, modules, layout, chosen, doubt)


class _Choice:
    def __init__(self, modules: Modules, files: Mapping[str, bytes], wanted: Wanted) -> None:
        self._modules = modules
        self._files = files
        self._wanted = wanted
        self._stem = plain_name(PurePosixPath(wanted.file).stem)
        self._templates = [_outline_of_template(template) for template in wanted.templates]
        self._given = {name: bindings[-1] for each in self._templates for name, bindings in each.bindings.items()}

    def candidate(self, source: Source) -> _Candidate:
        entries = self._wanted.entries
        definitions = {name: found for name in entries if (found := self._modules.definition(source, name))}
        origins = {definition.source for definition in definitions.values()}
        outlines = [self._modules.outline(origin) for origin in origins]

        def measure() -> Progress:
            return max((progress_of(each, entries, self._templates) for each in outlines), default=Progress.UNFINISHED)

        return _Candidate(source, definitions, measure)

    def best(self, candidates: list[_Candidate]) -> _Candidate | None:
        """If no file plainly holds work, the likeliest is loaded. It may make its entry in an obscure way."""
        if len(candidates) == 1:
            return candidates[0]
        chosen = self._among([each for each in candidates if each.definitions])
        if chosen and chosen.progress == Progress.WORK:
            return chosen
        undefined = [each for each in candidates if not each.definitions]
        obscure = list(filter(self._may_be_work, undefined))
        if obscure:
            return self._among(obscure)
        named = [each for each in undefined if plain_name(each.source.stem) == self._stem]
        alike = (group[0] for group in (undefined, named) if len({each.source.code for each in group}) == 1)
        return chosen or next(alike, None)

    def _may_be_work(self, candidate: _Candidate) -> bool:
        """Of a file without a plain entry. It may misspell the entry, or hold only the task's other functions."""
        outline = self._modules.outline(candidate.source)
        if any(map(outline.may_define, self._wanted.entries)):
            return True
        own = {name.lower() for name, found in outline.bindings.items() if _is_definition(found[-1].statement)}
        if any(difflib.get_close_matches(entry.lower(), own, cutoff=_MISSPELT) for entry in self._wanted.entries):
            return True
        fills_a_stub = not names_to_write(self._templates).isdisjoint(outline.bindings)
        return fills_a_stub and progress_of(outline, self._wanted.entries, self._templates) == Progress.WORK

    def _among(self, candidates: list[_Candidate]) -> _Candidate | None:
        """Each step drops files only while another remains."""
        if len(candidates) < 2:
            return next(iter(candidates), None)
        candidates = _keeping(candidates, self.is_for_this_assignment, unless_better=True)
        candidates = _keeping(candidates, self._has_the_templates_signature, unless_better=True)
        furthest = max(each.progress for each in candidates)
        candidates = [each for each in candidates if each.progress == furthest]
        candidates = self._one_for_each_origin(candidates)
        if len(rivals := candidates) <= _MAX_COMPARED:
            candidates = _keeping(candidates, lambda one: not any(self._serves(one, other) for other in rivals))
            candidates = self._without_copies(candidates)
        if len(candidates) > 1 and furthest != Progress.TEMPLATE:
            files = some_of(sorted(each.source.file for each in candidates))
            raise Ambiguous(f"Several files define {_names(self._wanted.entries)}: {files}. Keep only the right one.")
        return candidates[0]

    def is_for_this_assignment(self, candidate: _Candidate) -> bool:
        others = {plain_name(PurePosixPath(name).stem) for name in self._wanted.other_files}
        return plain_name(candidate.source.stem) not in others - {self._stem}

    def _has_the_templates_signature(self, candidate: _Candidate) -> bool:
        """A plotting script's own `main()` is no rival to `main(env, args)`."""
        return any(
            name not in self._given or accepts_the_call(definition.statement, self._given[name].statement)
            for name, definition in candidate.definitions.items()
        )

    def _one_for_each_origin(self, candidates: list[_Candidate]) -> list[_Candidate]:
        """A file that imports the entry is the same work as the file that defines it. The more complete one stays."""
        best: dict[frozenset[str], _Candidate] = {}
        for candidate in sorted(candidates, key=self._rank):
            best.setdefault(candidate.origins or frozenset([candidate.source.file]), candidate)
        return list(best.values())

    def _rank(self, candidate: _Candidate) -> tuple[int, bool, bool, int, str]:
        source = candidate.source
        named = plain_name(source.stem) == self._stem
        imports_its_entry = source.file not in candidate.origins
        return -self._completeness(candidate), not named, imports_its_entry, len(source.folder.parts), source.file

    def _completeness(self, candidate: _Candidate) -> int:
        """How many of the names that tests may ask for it offers."""
        functions = {name for name, binding in self._given.items() if isinstance(binding.statement, Function)}
        asked = {*self._wanted.entries, *functions}
        if "parser" in self._given or not self._templates:
            asked.add("parser")
        return sum(self._modules.definition(candidate.source, name) is not None for name in asked)

    def _serves(self, helper: _Candidate, user: _Candidate) -> bool:
        """Whether `helper` is a part of `user`'s work, although it has an entry of its own."""
        if user is helper or helper.source not in self._modules.helpers(user.source):
            return False
        named = plain_name(user.source.stem) == self._stem != plain_name(helper.source.stem)
        return (
            named
            or frozenset() < helper.origins < user.origins
            or self._completeness(user) > self._completeness(helper)
        )

    def _without_copies(self, candidates: list[_Candidate]) -> list[_Candidate]:
        """Of copies, the one stays that has all the helpers and data that the others have."""
        if len(candidates) == 1:
            return candidates
        kept: list[tuple[_Candidate, set[tuple[str, object]]]] = []
        nearest_first = sorted(candidates, key=self._helpers_elsewhere)
        contents = [(candidate, self._contents(candidate.source)) for candidate in nearest_first]
        for candidate, content in sorted(contents, key=lambda pair: -len(pair[1])):
            if not any(content <= other for _, other in kept):
                kept.append((candidate, content))
        return [candidate for candidate, _ in kept]

    def _helpers_elsewhere(self, candidate: _Candidate) -> int:
        source = candidate.source
        return sum(not helper.folder.is_relative_to(source.folder) for helper in self._modules.helpers(source))

    def _contents(self, source: Source) -> set[tuple[str, object]]:
        """Its code, that of its helpers, and the data files that any of them names."""
        contents: set[tuple[str, object]] = set()
        texts: set[str] = set()
        for each in (source, *self._modules.helpers(source)):
            outline = self._modules.outline(each)
            contents.add(("" if each is source else each.stem, outline.fingerprint))
            texts |= outline.texts
        for name, content in self._files.items():
            path = PurePosixPath(name)
            if path.is_relative_to(source.folder):
                relative = str(path.relative_to(source.folder))
                if not texts.isdisjoint([path.name, relative, f"./{relative}"]):
                    contents.add((relative, content))
        return contents


@functools.lru_cache(maxsize=16)
def _outline_of_template(template: Source) -> Outline:
    return Outline(template.code)


def _keeping(
    candidates: list[_Candidate], is_likely: Callable[[_Candidate], bool], *, unless_better: bool = False
) -> list[_Candidate]:
    """With `unless_better`, unlikely files stay if they hold the only real work."""
    likely = list(filter(is_likely, candidates))
    if unless_better and all(each.progress != Progress.WORK for each in likely):
        return candidates
    return likely or candidates


def _is_definition(statement: ast.stmt) -> bool:
    return isinstance(statement, Function | ast.ClassDef)


def _is_work(candidate: _Candidate | None) -> bool:
    return candidate is not None and candidate.progress == Progress.WORK


def _is_written_by_a_notebook(source: Source, modules: Modules) -> bool:
    """Such as the agent.py that a `%%writefile` cell left behind. It is a part of the notebook's work."""
    return any(
        Outline(text.encode()).fingerprint == modules.outline(source).fingerprint
        for notebook in modules.sources
        for name, text in (notebook.excerpt.written.items() if notebook.excerpt else [])
        if PurePosixPath(name).name == PurePosixPath(source.file).name and notebook is not source
    )


def _nothing_found(submission: Submission, modules: Modules, wanted: Wanted) -> str:
    if modules.sources:
        return f"None of {some_of([source.file for source in modules.sources])} defines {_names(wanted.entries)}."
    held = f"only {some_of(list(submission.files))}" if submission.files else "no files"
    return f"The submission has no Python (.py) file or notebook: it holds {held}."


def _names(entries: Sequence[str]) -> str:
    return " or ".join(f"`{name}`" for name in entries)
