"""Files that we cannot grade, but that may hold the solution."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from grader.submission.modules import Modules
from grader.submission.outline import MAX_PARSED_BYTES, Outline
from grader.submission.sources import holds_source, readable_by_python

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


def _defines_an_entry(content: bytes, entries: Sequence[str], modules: Modules) -> bool:
    if len(content) > MAX_PARSED_BYTES or not any(name.encode() in content.replace(b"\0", b"") for name in entries):
        return False  # spares reading what is plainly data
    code = readable_by_python(content)
    is_copy = any(code == source.code for source in modules.sources)
    return not is_copy and not Outline(code, parse=False).bindings.keys().isdisjoint(entries)
