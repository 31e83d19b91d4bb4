"""ReCodEx's three ways of turning test scores into one score."""

import ast
import math
from collections.abc import Callable, Mapping

from grader.text import suggestion

# Each function with its number of arguments; None is one or more.
_FUNCTIONS: dict[str, tuple[int | None, Callable[[list[float]], float]]] = {
    "avg": (None, lambda values: math.fsum(values) / len(values)),
    "sum": (None, math.fsum),
    "mul": (None, math.prod),
    "min": (None, min),
    "max": (None, max),
    "sub": (2, lambda values: values[0] - values[1]),
    "div": (2, lambda values: values[0] / values[1] if values[1] else 0.0),
    "neg": (1, lambda values: -values[0]),
    "clamp": (1, lambda values: min(max(values[0], 0.0), 1.0)),
}
_OPERATORS = {ast.Add: "sum", ast.Mult: "mul", ast.Sub: "sub", ast.Div: "div"}


def uniform(scores: Mapping[str, float]) -> float:
    return weighted(scores, dict.fromkeys(scores, 1))


def weighted(scores: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """The weighted mean. A test without a weight weighs 0."""
    total = math.fsum(weights.get(test, 0) for test in scores)
    return math.fsum(score * weights.get(test, 0) for test, score in scores.items()) / total if total else 0.0


def expression(scores: Mapping[str, float], formula: str) -> float:
    """Evaluates a formula over test names, such as `clamp(avg(a, b) + 0.2 * c)`. Raises ValueError for a bad one."""
    try:
        return _evaluate(ast.parse(f"({formula}\n)", mode="eval").body, scores)
    except SyntaxError as error:
        raise ValueError(f"The formula cannot be read: {error.msg}.") from error


def _evaluate(node: ast.expr, scores: Mapping[str, float]) -> float:
    match node:
        case ast.Constant(int(number) | float(number)) if math.isfinite(number):
            return float(number)
        case ast.Name(test):
            if test not in scores:
                raise ValueError(f"There is no test '{test}'. {suggestion(test, scores)}")
            return scores[test]
        case ast.UnaryOp(ast.USub(), operand):
            return _apply("neg", [operand], scores)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return _apply(_OPERATORS[type(operator)], [left, right], scores)
        case ast.Call(ast.Name(name), arguments, []):
            return _apply(name, arguments, scores)
    raise ValueError(f"'{ast.unparse(node)}' is not a number, a test or one of {', '.join(_FUNCTIONS)}.")


def _apply(name: str, arguments: list[ast.expr], scores: Mapping[str, float]) -> float:
    if name not in _FUNCTIONS:
        raise ValueError(f"There is no function '{name}'. {suggestion(name, _FUNCTIONS)}")
    arity, function = _FUNCTIONS[name]
    if not arguments or arity not in (None, len(arguments)):
        raise ValueError(f"'{name}' takes {arity or 'one or more'} argument(s), not {len(arguments)}.")
    return function([_evaluate(argument, scores) for argument in arguments])
