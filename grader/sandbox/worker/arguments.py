"""Makes the `args` of a call: the test's values exactly, and the student's defaults for all other flags."""

import argparse
import copy
from collections.abc import Mapping
from typing import Any


def command_line(flags: Mapping[str, Any]) -> list[str]:
    """The flags as a student would type them. True is a bare flag; False and None are left out."""
    return [
        f"--{name}" if value is True else f"--{name}={_as_typed(value)}"
        for name, value in flags.items()
        if value is not False and value is not None
    ]


def namespace_for(parser: argparse.ArgumentParser, flags: Mapping[str, Any]) -> argparse.Namespace:
    """Only a flag with a conversion or an action of the student's own goes through the parser. The rest are set."""
    typed: dict[str, Any] = {}
    values: dict[str, Any] = {}
    for name, value in flags.items():
        actions = _actions_for(parser, name)
        for action in actions:
            action.required = False
        if not actions:
            values[name] = value
        elif _needs_parsing(actions[0], value):
            typed[actions[0].option_strings[-1].removeprefix("--")] = value
        else:
            values[actions[0].dest] = _converted(actions[0], name, value)
    namespace = parser.parse_args(command_line(typed))
    vars(namespace).update(copy.deepcopy(values))
    return namespace


def _actions_for(parser: argparse.ArgumentParser, name: str) -> list[argparse.Action]:
    """Those spelt `--name` come first, whether with `_` or `-`; then those that only store under that name."""
    spellings = {f"--{name}", f"--{name.replace('_', '-')}"}
    spelt = [action for action in parser._actions if spellings.intersection(action.option_strings)]
    return spelt + [action for action in parser._actions if action.dest == name and action not in spelt]


def _needs_parsing(action: argparse.Action, value: Any) -> bool:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return False
    if not action.option_strings or not action.option_strings[-1].startswith("--") or action.nargs == 0:
        return False
    is_plain = type(action) is argparse._StoreAction and action.nargs in (None, "?")
    converts = action.type not in (None, str) if isinstance(value, str) else action.type not in (None, str, int, float)
    return converts or not is_plain


def _converted(action: argparse.Action, name: str, value: Any) -> Any:
    """The value in the type that the student asked for, if that loses nothing."""
    if isinstance(value, bool):
        if not isinstance(action, argparse._StoreConstAction) or action.dest == name and isinstance(action.const, bool):
            return value
        if isinstance(action.const, bool):  # such as --no_decay, which stores False in `decay`
            return action.const == value
        return action.const if value else action.default
    if not isinstance(value, int | float):
        return value
    kind = action.type or type(action.default)
    if kind is float:
        return float(value)
    if kind is int and float(value).is_integer() and action.type:
        return int(value)
    return _as_typed(value) if kind is str else value


def _as_typed(value: Any) -> str:
    """A whole number goes without `.0`, which `int` would refuse."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
