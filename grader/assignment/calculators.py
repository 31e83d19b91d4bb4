"""ReCodEx's three ways of turning test scores into one score. They work in fractions, and round once."""

import ast
import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from grader.assignment.points import exact
from grader.text import suggestion

Tree = dict[str, Any]  # as ReCodEx's universal calculator is configured

# Each function with its number of arguments; None is one or more.
_FUNCTIONS: dict[str, tuple[int | None, Callable[[list[Fraction]], Fraction]]] = {
    "avg": (None, lambda values: sum(values, Fraction()) / len(values)),
    "sum": (None, lambda values: sum(values, Fraction())),
    "mul": (None, lambda values: math.prod(values, start=Fraction(1))),
    "min": (None, min),
    "max": (None, max),
    "sub": (2, lambda values: values[0] - values[1]),
    "div": (2, lambda values: values[0] / values[1] if values[1] else Fraction()),
    "neg": (1, lambda values: -values[0]),
    "clamp": (1, lambda values: min(max(values[0], Fraction()), Fraction(1))),
}
_OPERATORS = {ast.Add: "sum", ast.Mult: "mul", ast.Sub: "sub", ast.Div: "div"}
_MAX_FORMULA = 4000


def uniform(scores: Mapping[str, float]) -> float:
    return weighted(scores, dict.fromkeys(scores, 1))


def weighted(scores: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """The weighted mean. A test without a weight weighs 0."""
    total = sum(exact(weights.get(test, 0)) for test in scores)
    earned = sum(exact(score) * exact(weights.get(test, 0)) for test, score in scores.items())
    return float(earned / total) if total else 0.0


def expression(scores: Mapping[str, float], formula: str) -> float:
    """Evaluates a formula over test names, such as `clamp(avg(a, b) + 0.2 * c)`. Raises ValueError for a bad one."""
    try:
        return float(_evaluate(parse(formula), scores))
    except OverflowError as error:
        raise ValueError("The formula's value is too large.") from error


def parse(formula: str) -> Tree:
    if len(formula) > _MAX_FORMULA:
        raise ValueError(f"The formula is longer than {_MAX_FORMULA} characters.")
    try:
        return _tree(ast.parse(f"({formula}\n)", mode="eval").body)
    except SyntaxError as error:
        raise ValueError(f"The formula cannot be read: {error.msg}.") from error
    except (RecursionError, MemoryError, OverflowError) as error:
        raise ValueError("The formula is nested too deeply, or a number in it is too large.") from error


def formula_of(tree: Tree, leaf: Callable[[str], str] = repr) -> str:
    """The reverse of `parse`. `leaf` writes a test's name."""
    if tree["type"] == "test-result":
        return leaf(tree["test"])
    if tree["type"] == "value":
        return repr(tree["value"])
    return f"{tree['type']}({', '.join(formula_of(child, leaf) for child in tree['children'])})"


def _tree(node: ast.expr) -> Tree:
    match node:
        case ast.Constant(int(number) | float(number)) if math.isfinite(number):
            return {"type": "value", "value": float(number)}
        case ast.Name(test) | ast.Constant(str(test)):  # in quotes, a name may hold any character
            return {"type": "test-result", "test": test}
        case ast.UnaryOp(ast.USub(), operand):
            return _call("neg", [operand])
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return _call(_OPERATORS[type(operator)], [left, right])
        case ast.Call(ast.Name(name), arguments, []):
            return _call(name.lower(), arguments)
    raise ValueError(f"'{ast.unparse(node)}' is not a number, a test or one of {', '.join(_FUNCTIONS)}.")


def _call(name: str, arguments: list[ast.expr]) -> Tree:
    if name not in _FUNCTIONS:
        raise ValueError(f"There is no function '{name}'. {suggestion(name, _FUNCTIONS)}")
    arity = _FUNCTIONS[name][0]
    if not arguments or arity not in (None, len(arguments)):
        raise ValueError(f"'{name}' takes {arity or 'one or more'} argument(s), not {len(arguments)}.")
    return {"type": name, "children": [_tree(argument) for argument in arguments]}


def _evaluate(tree: Tree, scores: Mapping[str, float]) -> Fraction:
    if tree["type"] == "value":
        return exact(tree["value"])
    if tree["type"] != "test-result":
        return _FUNCTIONS[tree["type"]][1]([_evaluate(child, scores) for child in tree["children"]])
    if tree["test"] not in scores:
        raise ValueError(f"There is no test '{tree['test']}'. {suggestion(tree['test'], scores)}")
    return exact(scores[tree["test"]])
