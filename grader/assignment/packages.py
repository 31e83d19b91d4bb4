"""The packages that students may import. Each is listed by the name that pip or that `import` knows it by."""

import functools
import importlib.util
import re
from collections.abc import Iterable, Mapping

from grader.errors import CannotGrade

DEFAULT_PACKAGES = "numpy", "scipy", "gymnasium", "matplotlib", "tqdm"


def import_names(package: str) -> list[str]:
    """What `import` calls a listed package. Empty if it is not installed."""
    if package.isidentifier() and importlib.util.find_spec(package):
        return [package]
    return [module for module, owners in _installed().items() if _plain(package) in map(_plain, owners)]


def pip_names(packages: Iterable[str]) -> list[str]:
    """For a requirements file: `sklearn` becomes `scikit-learn`. Without those that rlgrade itself installs."""
    return [_installed().get(package, [package])[0] for package in packages if package not in DEFAULT_PACKAGES]


def require_packages(assignment: str, packages: Iterable[str]) -> None:
    if missing := [package for package in packages if not import_names(package)]:
        raise CannotGrade(
            f"{assignment} lets students import {', '.join(missing)}, which this Python lacks. "
            f"Run `pip install {' '.join(missing)}`, or shorten `packages` in assignment.toml."
        )


@functools.cache
def _installed() -> Mapping[str, list[str]]:
    import importlib.metadata  # slow to load

    return importlib.metadata.packages_distributions()


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
