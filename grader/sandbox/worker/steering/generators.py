"""Puts a guide behind the generators of numpy, `random` and Gymnasium's spaces.

While a guide is active, the agent's draws come from it or from generators of our own, whatever the code has seeded.
The environment's draws are left alone, so its luck does not depend on how often the agent draws.
"""

import functools
import random
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import FrameType
from typing import Any

import numpy as np

from grader.sandbox.worker.steering.guide import Guide

_State, _Generator, _default_rng = np.random.RandomState, np.random.Generator, np.random.default_rng
_NO_DRAWS = {"seed", "get_state", "set_state", "bit_generator", "spawn"}
_NOT_THE_AGENTS = {"step", "reset", "__init__", "<module>", "seed_everything"}  # callers outside the student's files


class Steering:
    """What the generators consult."""

    guide: Guide | None = None
    folder = ""  # that holds the student's files
    in_step = 0  # how many calls of the environment's `step` are under way
    has_threads = False  # the code has started one
    spares: dict[type, Any] = {}


def _guide_for(frame: FrameType | None) -> Guide | None:
    """None if the draw is the environment's."""
    if Steering.guide is None or Steering.in_step:
        return None
    while frame and frame.f_code.co_name != "_under_guide":
        if frame.f_code.co_filename.startswith(Steering.folder):
            break
        if frame.f_code.co_name in _NOT_THE_AGENTS:
            return None
        frame = frame.f_back
    return Steering.guide


def _under_guide(function: Callable[..., Any], *arguments: Any) -> Any:
    """Marks the outermost frame that `_guide_for` looks at."""
    return function(*arguments)


def guided_call(guide: Guide, function: Callable[..., Any], *arguments: Any) -> Any:
    _steer_gymnasium()
    Steering.guide, Steering.in_step = guide, 0
    try:
        return _under_guide(function, *arguments)
    finally:
        Steering.guide = None


def _with_start(by_chance: Any, values: Sequence[Any] | None) -> Any:
    """An array of draws whose first entries are the guide's."""
    if values and isinstance(by_chance, np.ndarray) and by_chance.ndim == 1:
        by_chance[: len(values)] = values
    return by_chance


def _uniform(guide: Guide, drawn: Any, *_: Any, **__: Any) -> Any:
    if isinstance(drawn, np.ndarray):
        return _with_start(drawn, guide.uniforms(drawn.size))
    return drawn if (number := guide.uniform()) is None else number


def _between(guide: Guide, drawn: Any, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    unit = _uniform(guide, (drawn - low) / (high - low))
    return unit if (low, high) == (0, 1) else low + (high - low) * unit


def _among(guide: Guide, drawn: Any, options: Sequence[Any], weights: Any = None) -> Any:
    if isinstance(drawn, np.ndarray) and drawn.size > 1 and np.ndim(options[0]) == 0:
        indices = guide.indices(drawn.size, options) if weights is None else None
        return _with_start(drawn, [options[index] for index in indices or ()])
    if (index := guide.index(options, weights)) is None:
        return drawn
    if isinstance(drawn, np.ndarray):
        return np.asarray(options[index], drawn.dtype).reshape(drawn.shape)
    return type(drawn)(options[index]) if isinstance(drawn, np.generic) else options[index]


def _integers(guide: Guide, drawn: Any, low: Any, high: Any = None, *_: Any, endpoint: bool = False, **__: Any) -> Any:
    low, high = (0, low) if high is None else (low, high)
    if np.ndim(low) or np.ndim(high):
        ends = np.broadcast_arrays(low, high)
        parts = zip(drawn, *ends, strict=True)
        return np.array([_among(guide, one, range(start, end + endpoint)) for one, start, end in parts])
    return _among(guide, drawn, range(low, high + endpoint))


def _choice(guide: Guide, drawn: Any, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
    if not replace and np.size(drawn) > 1:
        return drawn
    return _among(guide, drawn, range(a) if isinstance(a, int | np.integer) else a, p)


def _binomial(guide: Guide, drawn: Any, n: Any, p: Any, size: Any = None) -> Any:
    number = guide.uniform() if n == 1 and np.ndim(drawn) == 0 else None
    return drawn if number is None else int(number < p)


def _multinomial(guide: Guide, drawn: Any, n: Any, pvals: Any, size: Any = None) -> Any:
    index = guide.index(range(len(pvals)), pvals) if n == 1 and size is None else None
    return drawn if index is None else (np.arange(len(pvals)) == index).astype(drawn.dtype)


def _choices(guide: Guide, drawn: Any, population: Any, weights: Any = None, *, k: int = 1) -> Any:
    return [_among(guide, drawn[0], population, weights)] if k == 1 else drawn


_NUMPY: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["random", "rand", "random_sample", "ranf", "sample"], _uniform),
    **dict.fromkeys(["randint", "integers"], _integers),
    "uniform": _between,
    "choice": _choice,
    "binomial": _binomial,
    "multinomial": _multinomial,
}
_PYTHON: dict[str, Callable[..., Any]] = {
    "random": _uniform,
    "uniform": _between,
    "randrange": lambda guide, drawn, *ends: _among(guide, drawn, range(*ends)),
    "randint": lambda guide, drawn, a, b: _among(guide, drawn, range(a, b + 1)),
    "choice": _among,
    "choices": _choices,
}


def _steered(kind: type, name: str, steer: Callable[..., Any] | None) -> Callable[..., Any]:
    plain = getattr(kind, name)

    def method(self: Any, *arguments: Any, **keywords: Any) -> Any:
        if (guide := _guide_for(sys._getframe(1))) is None:
            return plain(self, *arguments, **keywords)
        guide.draws += 1
        Steering.guide = None  # one method may call another
        try:
            drawn = plain(Steering.spares[kind], *arguments, **keywords)  # which also refuses wrong arguments
        finally:
            Steering.guide = guide
        with suppress(TypeError, ValueError, ArithmeticError):  # a form of the call that the guide does not know
            return steer(guide, drawn, *arguments, **keywords) if steer else drawn
        return drawn

    return method


class _LikeItsBase(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, cls.__base__ or cls)


def _draws_of(kind: type) -> list[str]:
    return [name for name in vars(kind) if not name.startswith("_") and name not in _NO_DRAWS]


@functools.cache
def _subclass(kind: type) -> Any:
    methods = {name: _steered(kind, name, _NUMPY.get(name)) for name in _draws_of(kind)}
    return _LikeItsBase(kind.__name__, (kind,), methods)


def install(folder: str) -> None:
    """Code that has already imported a generator keeps the plain one, so load it again after this."""
    Steering.folder, Steering.has_threads = folder, False
    Steering.spares = {_State: _State(), _Generator: _default_rng(), random.Random: random.Random()}
    _replace_generators()


@functools.cache
def _replace_generators() -> None:
    names = vars(np.random)
    for name in _draws_of(_State):
        if name in names:
            names[name] = functools.partial(_steered(_State, name, _NUMPY.get(name)), names["mtrand"]._rand)
    names["ranf"] = names["sample"] = names["random_sample"]
    names["RandomState"], names["Generator"] = _subclass(_State), _subclass(_Generator)
    names["default_rng"] = lambda seed=None: _subclass(_Generator)(_default_rng(seed).bit_generator)
    for name in (*_PYTHON, "getrandbits"):
        setattr(random.Random, name, _steered(random.Random, name, _PYTHON.get(name)))
        vars(random)[name] = getattr(vars(random)["_inst"], name)


def _steer_gymnasium() -> None:
    if "gymnasium" in sys.modules:
        _replace_gymnasium_generators()


@functools.cache
def _replace_gymnasium_generators() -> None:
    from gymnasium.spaces import Discrete
    from gymnasium.utils import seeding

    plain = Discrete.sample

    def sample(space: Any, *arguments: Any, **keywords: Any) -> Any:
        if type(space.np_random) is _Generator:
            space._np_random = _subclass(_Generator)(space.np_random.bit_generator)
        return plain(space, *arguments, **keywords)

    Discrete.sample = sample  # type: ignore[method-assign,assignment]
    vars(seeding)["RandomNumberGenerator"] = _subclass(_Generator)
