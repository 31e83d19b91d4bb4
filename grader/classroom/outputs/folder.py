"""The folder that `rlgrade grade` writes."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from grader.errors import CannotGrade
from grader.submission.files import MAX_NAME_BYTES


def write_whole(path: Path, text: str, private: bool = True) -> None:
    """A reader, or a crash, finds the old file or the new one, never a part. Only its owner can read a private one."""
    draft = path.with_name(".draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(0o600 if private else 0o666)
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise CannotGrade(
            f"Cannot write {path}: {error.strerror}. Once that is mended, run the same command again."
        ) from error


def private_folder(path: Path) -> Path:
    path.mkdir(0o700, parents=True, exist_ok=True)
    path.chmod(0o700)
    return path


def folder_name(student_id: str) -> str:
    """An id from a sheet can be any text, and must stay one folder."""
    name = re.sub(r"^\.|[/\\%]", lambda found: f"%{ord(found[0]):02X}", student_id)
    return name if len(name.encode()) <= MAX_NAME_BYTES else hashlib.sha256(name.encode()).hexdigest()
