"""Every seed derives from one secret, by a keyed hash, so that seeing some seeds tells nothing of the others."""

import hmac
import itertools
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from grader.errors import CannotGrade

SECRET_VARIABLE = "RLGRADE_SECRET"


class Seeds:
    """A repeatable series of seeds, particular to the secret and the labels."""

    def __init__(self, secret: str, *labels: str) -> None:
        self._key = hmac.digest(os.fsencode(secret), "\0".join(labels).encode(errors="surrogateescape"), "sha256")
        self._counter = itertools.count()

    def draw(self, bits: int) -> int:
        return int.from_bytes(hmac.digest(self._key, b"%d" % next(self._counter), "sha256")) >> (256 - bits)


def practice_secret(number: int = 0) -> str:
    """Unless a secret is set, a student's own checks use the same seeds on every machine. `number` gives others."""
    return (os.environ.get(SECRET_VARIABLE) or "public") + (f"/{number}" if number else "")


def secret_file() -> Path:
    import platformdirs  # `rlgrade check` does without it

    return platformdirs.user_config_path("rlgrade") / "secret"


def class_secret() -> str:
    """The secret in the environment, or else the one that is made on first use and kept."""
    if secret := os.environ.get(SECRET_VARIABLE):
        return secret
    path = secret_file()
    try:
        if not path.exists():
            _keep_new_secret(path)
        secret = path.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        raise CannotGrade(f"Cannot keep the secret in {path} ({error}). Set {SECRET_VARIABLE} instead.") from error
    if not secret:
        raise CannotGrade(f"{path} is empty. Restore it, or delete it to get a new secret and new seeds.")
    return secret


def _keep_new_secret(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(secrets.token_hex(32) + "\n")
        draft.flush()
        # A link appears whole and never replaces, so two graders that start together agree on one secret.
        with suppress(FileExistsError):
            os.link(draft.name, path)
