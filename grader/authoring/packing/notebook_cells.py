"""The two cells that a handout adds to a notebook: one that sets up, and one that checks the work."""

from grader.errors import CannotGrade
from grader.submission.files import Ambiguous
from grader.submission.notebooks.cells import read_cells

_SET_UP = """\
# Run this cell first. It installs the checker, if that is missing.
import importlib.util
import os
import sys

if "google.colab" in sys.modules:
    from google.colab import drive

    FOLDER = {folder!r}  # where you put this notebook's folder in Google Drive
    drive.mount("/content/drive")
    os.chdir(os.path.join("/content/drive/MyDrive", FOLDER))
if importlib.util.find_spec("grader") is None:
    %pip install --quiet -r requirements.txt"""

_CHECK = """\
# Save the notebook (Ctrl+S or Cmd+S), then run this cell to check your work.
import grader.inline

grader.inline.check()"""


def with_handout_cells(template: bytes, folder: str) -> bytes:
    """Saved outputs go, since a template that was made from the solution may still show its results."""
    import nbformat

    try:
        read_cells("template.ipynb", template)
        notebook = nbformat.reads(template.decode("utf-8-sig"), as_version=4)
    except Ambiguous as damage:
        raise CannotGrade(str(damage)) from damage
    except (ValueError, KeyError, AttributeError, nbformat.ValidationError) as error:
        raise CannotGrade(f"Jupyter cannot read template.ipynb: {error}") from error
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    set_up, check = map(nbformat.v4.new_code_cell, [_SET_UP.format(folder=folder), _CHECK])
    notebook.cells = [set_up, *notebook.cells, check]
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)  # from which cells have ids
    for number, cell in enumerate(notebook.cells, start=1):
        cell.id = f"cell-{number}"  # not random, so that the same assignment gives the same handout
    notebook.metadata.pop("widgets", None)  # more saved outputs
    text: str = nbformat.writes(notebook)
    return f"{text}\n".encode()
