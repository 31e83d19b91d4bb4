"""Reads assignment.toml, and those of the assignments that it extends, into one `Spec`."""

from dataclasses import dataclass
from pathlib import Path

from grader.assignment.catalogue import BUNDLED, SPEC_FILE, bundled_names, file_in
from grader.assignment.spec import Spec
from grader.errors import CannotGrade
from grader.settings_file import Table, converted, overlay, plain_key, read_toml, tidied
from grader.text import suggestion

# Those that `reach_threshold` reads. Any other option is read by an assignment's own checks.
THRESHOLD_OPTIONS = ("threshold", "evaluation_episodes", "pretrained")


@dataclass(frozen=True)
class Layers:
    folders: tuple[Path, ...]  # the assignment's own first, then the one that it extends, and so on
    table: Table
    editions: dict[str, Table]

    def spec(self) -> Spec:
        defaults = {"file": f"{self.folders[-1].name}.py"}
        return converted(defaults | self.table, Spec, self.folders[0] / SPEC_FILE)


def locate(reference: str, beside: Path = Path()) -> tuple[Path, str | None]:
    """The folder and edition that `reference` means: a folder or a bundled name, with an optional `@EDITION`."""
    name, _, edition = reference.rpartition("@")
    for place, chosen in ((reference, None), (name, edition)):
        for folder in (beside / place, BUNDLED / plain_key(place)):
            if place and file_in(folder, SPEC_FILE):
                return folder.resolve(), chosen
    if (beside / reference).is_dir():
        raise CannotGrade(f"{reference} is not an assignment: it has no {SPEC_FILE}.")
    raise CannotGrade(f"There is no assignment '{name or reference}'. {suggestion(name or reference, bundled_names())}")


def read_layers(folder: Path, edition: str | None, extenders: tuple[Path, ...] = ()) -> Layers:
    path = file_in(folder, SPEC_FILE) or folder / SPEC_FILE
    if folder in extenders:
        raise CannotGrade(f"{path}: 'extends' leads back to this assignment.")
    table = tidied(read_toml(path), Spec, path, extra=("extends", "editions"))
    listed = converted(table.pop("editions", {}), dict[str, Table], path, "'editions'")
    editions = {name: tidied(changes, Spec, path, where=f"editions.{name}.") for name, changes in listed.items()}
    base = Layers((), {}, {})
    if "extends" in table:
        try:
            base_folder, base_edition = locate(converted(table.pop("extends"), str, path, "'extends'"), folder)
        except CannotGrade as error:
            raise CannotGrade(f"{path}: 'extends': {error}") from error
        # An edition that is not this assignment's own is its base's, and what this one states still wins.
        wanted = base_edition if edition is None or edition in editions else edition
        base = read_layers(base_folder, wanted, (*extenders, folder))
        _refuse_unread_options(table, base, folder)
    elif edition is not None and edition not in editions:
        others = f"It has {', '.join(editions)}; leave" if editions else "Leave"
        raise CannotGrade(f"{folder.name} has no edition '{edition}'. {others} out '@{edition}' for the current one.")
    merged = overlay(overlay(base.table, table), editions.get(edition or "", {}))
    return Layers((folder, *base.folders), merged, base.editions | editions)


def _refuse_unread_options(table: Table, base: Layers, folder: Path) -> None:
    """A misspelt option would change nothing, and nobody would notice."""
    known = {*map(plain_key, base.table.get("options", {})), *THRESHOLD_OPTIONS}
    own_code = b"".join(path.read_bytes() for path in folder.glob("*.py"))
    for key in table.get("options", {}):
        if plain_key(key) not in known and key.encode() not in own_code:
            raise CannotGrade(f"{folder / SPEC_FILE}: no check reads 'options.{key}'. {suggestion(key, known)}")
