"""Reads assignment.toml, and those of the assignments that it extends, into one `Spec`."""

from dataclasses import dataclass
from pathlib import Path

from grader.assignment.catalogue import BUNDLED, SPEC_FILE, bundled_names, file_in
from grader.assignment.options import WrittenOptions
from grader.assignment.spec import Spec
from grader.errors import CannotGrade
from grader.settings_file import Table, converted, overlay, plain_key, read_toml, tidied
from grader.text import suggestion


@dataclass(frozen=True)
class Layers:
    folders: tuple[Path, ...]  # the assignment's own first, then the one that it extends, and so on
    table: Table
    editions: dict[str, Table]
    options: tuple[WrittenOptions, ...] = ()  # of every layer and edition, to be checked once the tests are loaded

    def spec(self) -> Spec:
        has_notebook = any(file_in(folder, "template.ipynb") for folder in self.folders)
        defaults = {"file": self.folders[-1].name + (".ipynb" if has_notebook else ".py")}
        return converted(defaults | self.table, Spec, self.folders[0] / SPEC_FILE)


def locate(reference: str, beside: Path = Path()) -> tuple[Path, str | None]:
    """The folder and edition that `reference` means: a folder or a bundled name, with an optional `@EDITION`."""
    name, _, edition = reference.rpartition("@")
    for place, chosen in ((reference, None), (name, edition)):
        for folder in (beside / place, BUNDLED / plain_key(place)):
            if place and file_in(folder, SPEC_FILE):
                return folder.resolve(), chosen or None
    if (beside / reference).exists():
        raise CannotGrade(f"{reference} is not an assignment. Name a folder that holds an {SPEC_FILE}.")
    raise CannotGrade(f"There is no assignment '{name or reference}'. {suggestion(name or reference, bundled_names())}")


def read_layers(folder: Path, edition: str | None) -> Layers:
    layers = _read(folder, edition, ())
    if edition is not None and plain_key(edition) not in layers.editions:
        others = f"It has {', '.join(layers.editions)}; leave" if layers.editions else "Leave"
        raise CannotGrade(f"{folder.name} has no edition '{edition}'. {others} out '@{edition}' for the current one.")
    return layers


def _read(folder: Path, edition: str | None, extenders: tuple[Path, ...]) -> Layers:
    """The base comes first, in this edition. Then what this assignment states, and last its own edition."""
    path = file_in(folder, SPEC_FILE) or folder / SPEC_FILE
    if folder in extenders:
        raise CannotGrade(f"{path}: 'extends' leads back to this assignment.")
    written = read_toml(path)
    base = Layers((), {}, {})
    for key, reference in written.items():
        if plain_key(key) == "extends":
            base = _read(_base_folder(reference, path), edition, (*extenders, folder))
    inherited = base.table.get("options", {})
    # Keys that are often written under the wrong heading, besides those that `Spec` itself places.
    homes = {"extends": [""], **{key: ["options"] for key in inherited}}
    table = tidied(written, Spec, path, extra=("extends", "editions"), homes=homes)
    table.pop("extends", None)
    listed = converted(table.pop("editions", {}), dict[str, Table], path, "'editions'")
    editions = {plain_key(name): tidied(each, Spec, path, where=f"editions.{name}.") for name, each in listed.items()}

    own = table.get("options", {})
    options = [*base.options, WrittenOptions(path, own, inherited)]
    options += [WrittenOptions(path, each.get("options", {}), overlay(inherited, own)) for each in editions.values()]
    merged = overlay(overlay(base.table, table), editions.get(plain_key(edition or ""), {}))
    return Layers((folder, *base.folders), merged, overlay(base.editions, editions), tuple(options))


def _base_folder(reference: object, path: Path) -> Path:
    name = converted(reference, str, path, "'extends'")
    try:
        folder, edition = locate(name.strip().replace("\\", "/"), path.parent)
    except CannotGrade as error:
        raise CannotGrade(f"{path}: 'extends': {error}") from error
    if edition:
        hint = f"Leave out '@{edition}', and grade with {path.parent.name}@{edition}."
        raise CannotGrade(f"{path}: 'extends' takes over all editions. {hint}")
    return folder
