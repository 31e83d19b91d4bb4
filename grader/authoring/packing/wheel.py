"""Packs the running grader as a wheel, less every assignment. We are on no package index, so it travels along."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Collection, Mapping
from importlib import metadata

from grader.own_code import code_files, digest

_WHEEL = b"Wheel-Version: 1.0\nGenerator: rlgrade\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def requirements() -> list[str]:
    return [line for line in metadata.requires("rlgrade") or [] if "extra ==" not in line]


def build_wheel(code: Mapping[str, bytes] | None = None, needs: list[str] | None = None) -> tuple[str, bytes]:
    """Its file name and content. By default it has all the code, and needs all the requirements.

    The version ends in a hash of both, so that pip replaces any other copy.
    """
    installed, files = metadata.distribution("rlgrade"), dict(code or code_files())
    needs = requirements() if needs is None else needs
    version = f"{installed.version.partition('+')[0]}+h{digest(files | dict.fromkeys(needs, b''))[:10]}"
    headers = ["Metadata-Version: 2.1", "Name: rlgrade", f"Version: {version}"]
    headers += [f"Requires-Python: {installed.metadata['Requires-Python']}"]
    headers += [f"Requires-Dist: {line}" for line in needs]
    info = f"rlgrade-{version}.dist-info"
    files[f"{info}/METADATA"] = "\n".join([*headers, ""]).encode()
    files[f"{info}/WHEEL"] = _WHEEL
    files[f"{info}/entry_points.txt"] = (installed.read_text("entry_points.txt") or "").encode()
    record = [f"{name},sha256={_checksum(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"rlgrade-{version}-py3-none-any.whl", zipped(files)


def zipped(files: Mapping[str, bytes], executable: Collection[str] = (), private: bool = False) -> bytes:
    """The members of a `private` archive unpack for their owner only."""
    denied = 0o077 if private else 0
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)  # with a fixed date, so that the same files give the same bytes
            member.external_attr = ((0o100755 if name in executable else 0o100644) & ~denied) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _checksum(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
