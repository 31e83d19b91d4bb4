"""Files that are not graded, but that may hold the solution."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from grader.submission.lookalikes import plain_name
from grader.submission.modules import Modules
from grader.submission.outline import MAX_PARSED_BYTES, Outline
from grader.submission.sources import Source, holds_source, readable_by_python

_ARCHIVES = ".7z", ".rar", ".zipx", "link.html"
_COMPRESSED = ".bz2", ".gz", ".lz", ".lzma", ".xz", ".zst"
_SAVED_BY_MISTAKE = "", ".txt", ".text", ".python", ".py3", ".pyi"
_PROSE = ".md", ".rst", ".tex"  # a task or a report may quote code


def may_hold_work(files: Mapping[str, bytes], modules: Modules, entries: Sequence[str], found_work: bool) -> list[str]:
    """Beside real work, an editor's backup raises no doubt. Without any, every file with the entry in it does."""

    def is_data(name: str) -> bool:
        texts = (text for source in modules.sources for text in modules.outline(source).texts)
        return found_work and any(text.endswith(PurePosixPath(name).name) for text in texts)

    def is_suspect(name: str, content: bytes) -> bool:
        path = PurePosixPath(name.lower())
        if path.name.endswith(_ARCHIVES):
            return True
        if path.suffix in _COMPRESSED:
            return holds_source(path.stem) or (path.suffix in (".lz", ".zst") and path.stem.endswith(".tar"))
        if path.suffix in _PROSE or (found_work and path.suffix not in _SAVED_BY_MISTAKE):
            return False
        return _defines_an_entry(content, entries, modules)

    return [name for name in files if not holds_source(name) and is_suspect(name, files[name]) and not is_data(name)]


def twin_of_a_helper(solution: Source, modules: Modules) -> tuple[str, str] | None:
    """A helper, and a different file of much the same name that nothing imports, such as `util (1).py`."""
    helpers = {plain_name(helper.stem): helper for helper in modules.helpers(solution) if helper.stem != "__init__"}
    packages = {source.folder for source in modules.sources if source.stem == "__init__"}
    for twin in modules.sources:
        helper = helpers.get(plain_name(twin.stem))
        if helper and twin.folder != helper.folder and twin.folder in packages:
            continue  # it goes by another name, as a part of its package
        if (
            not helper
            or twin in (solution, helper)
            or modules.outline(twin).fingerprint == modules.outline(helper).fingerprint
        ):
            continue
        if not any(twin in modules.helpers(source) for source in modules.sources):
            return helper.file, twin.file
    return None


def _defines_an_entry(content: bytes, entries: Sequence[str], modules: Modules) -> bool:
    if len(content) > MAX_PARSED_BYTES or not any(name.encode() in content.replace(b"\0", b"") for name in entries):
        return False  # spares reading what is plainly data
    code = readable_by_python(content)
    is_copy = any(code == source.code for source in modules.sources)
    return not is_copy and not Outline(code, parse=False).bindings.keys().isdisjoint(entries)
