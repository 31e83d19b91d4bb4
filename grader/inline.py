"""Checks a student's work from a cell of their notebook, and shows the report under that cell."""

import html
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class InlineReport:
    """Jupyter and Colab show it as a page when it is a cell's last value. `print` shows it as text."""

    text: str
    page: str | None  # None if the work could not be checked at all
    saved: str  # when the notebook was last saved, in words

    def __repr__(self) -> str:
        return f"{self.saved}\n{self.text}".strip()

    def _repr_html_(self) -> str | None:
        if self.page is None:
            return None
        # In a frame, so that the page's styles and the notebook's leave each other alone.
        style = "width: 100%; height: 36em; border: 0; resize: vertical"
        frame = f'<iframe title="Report" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.page)}">'
        return f"<p>{html.escape(self.saved)}</p>{frame}</iframe>"


def check(path: str | os.PathLike[str] = ".", *options: str) -> InlineReport:
    """Runs `rlgrade check PATH OPTIONS` on the work as it is saved. Nothing of the running notebook is used.

    For example, `check()` in a handout, or `check("mine.ipynb", "-a", "bandit_agents")` anywhere.
    """
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        command = [sys.executable, "-P", "-m", "grader", "check", os.path.abspath(path), f"--output={page}", *options]
        # A kernel asks its children for colours, and for a way of plotting that only works in a kernel.
        unwanted = "FORCE_COLOR", "CLICOLOR_FORCE", "MPLBACKEND"
        variables = {name: value for name, value in os.environ.items() if name not in unwanted} | {"PYTHONUTF8": "1"}
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=variables)
        text = (done.stdout + done.stderr).decode(errors="replace")
        return InlineReport(text, page.read_text(encoding="utf-8") if page.exists() else None, _last_saved(Path(path)))


def _last_saved(path: Path) -> str:
    notebooks = [each for each in (path.glob("*.ipynb") if path.is_dir() else [path]) if each.is_file()]
    if not notebooks:
        return ""
    newest = max(notebooks, key=os.path.getmtime)
    seconds = max(int(time.time() - os.path.getmtime(newest)), 0)
    age = f"{seconds} s" if seconds < 120 else f"{seconds // 60:,} min"
    return f"{newest.name} was last saved {age} ago. Later changes are not checked: save, and run this cell again."
