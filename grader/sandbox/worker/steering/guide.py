"""Decides the student's random draws, so that they lead to the recorded actions.

Each answer is one that a real generator could have given, so correct code stays correct. A draw that the guide does
not understand gets None, and is then left to chance.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

_LOWEST = 1e-9
_MOST_DRAWS = 12  # in one step. Code that draws until it gets something else would never end otherwise


class Direction(NamedTuple):
    """Where one step should go."""

    action: int
    greedy: tuple[int, ...]  # the actions that are as good as any
    quantile: float  # the uniform number that picks `action` from the cumulated probabilities
    start: tuple[float, ...] = ()  # the numbers that were passed to `reset` before this step
    start_at: tuple[int, int] = (0, 0)  # their position in a sorted list of all starts, and its length


class Style(NamedTuple):
    """A guess at what the code does with a uniform number."""

    is_coin: bool = True  # it decides whether to explore. Otherwise it picks the action
    is_flipped: bool = False  # high numbers explore, or pick the first actions
    takes_first_tie: bool = False  # so it need not explore to reach the first of the best actions


def flat(value: Any) -> tuple[float, ...]:
    """The numbers in a value, in order."""
    if isinstance(value, int | float | np.number | np.bool_):
        return (float(value),)
    if isinstance(value, np.ndarray):
        return flat(value.tolist())
    if isinstance(value, dict):
        return flat(list(value.values()))
    return tuple(number for part in value for number in flat(part)) if isinstance(value, list | tuple) else ()


def _noting(compare: Callable[[float, Any], Any]) -> Callable[[Any, Any], Any]:
    def method(coin: "_Coin", other: Any) -> Any:
        if isinstance(other, int | float | np.floating):
            coin.note(float(other))
        return compare(coin, other)

    return method


class _Coin(float):
    """A uniform number that notes what it is compared with."""

    note: Callable[[float], Any]
    __lt__, __le__ = _noting(float.__lt__), _noting(float.__le__)
    __gt__, __ge__ = _noting(float.__gt__), _noting(float.__ge__)


class Guide:
    """With `always_explores`, even a greedy action is reached by exploring, so the code's values do not matter."""

    def __init__(self, directions: Sequence[Direction], actions: int, style: Style, always_explores: bool) -> None:
        self.row = 0
        self.draws = 0
        self._is_exploring = False  # the coin has just said so
        self.last_coin = len(directions)  # from this row on, uniform numbers are left to chance
        self.rates: dict[int, float] = {}  # what each step's coin was compared with. It only says where to look
        self.weights: dict[int, list[float]] = {}  # the chances of the steps whose only draw was one of an action
        self.even_draws: list[int] = []  # the steps on which any action was drawn with the same chance
        self._directions = directions
        self._actions = actions
        self._style = style
        self._always_explores = always_explores
        self._begin_step()

    def advance(self) -> None:
        if self.draws - self._draws_before > 1:
            self.weights.pop(self.row, None)
        self.row += 1
        self._begin_step()

    def uniform(self) -> float | None:
        if (direction := self._direction()) is None:
            return None
        if self.row >= self.last_coin:
            return None
        if self._is_exploring:
            self._is_exploring = False
            return (direction.action + 0.5) / self._actions
        coin = _Coin(self._number(direction))
        coin.note = self._note_rate
        self._is_exploring = self._style.is_coin and self._explores(direction)
        return coin

    def uniforms(self, count: int) -> list[float] | None:
        """Noise that breaks a tie, or numbers that are drawn ahead for the coming steps."""
        if (direction := self._direction()) is None:
            return None
        if count == self._actions:
            return [0.9 if action == direction.action else 0.1 for action in range(count)]
        return self._ahead(count, self._number)

    def indices(self, count: int, options: Sequence[Any]) -> list[int] | None:
        if self._direction() is None or len(options) != self._actions:
            return None
        return self._ahead(count, lambda direction: direction.action)

    def index(self, options: Sequence[Any], weights: Any = None) -> int | None:
        """Which of the options is drawn."""
        if (direction := self._direction()) is None or not 0 < len(options) <= 10_000:
            return None
        self._is_exploring = False
        found = self._start_among(options, direction) if self._start else self._action_among(options, direction)
        is_of_any_action = len(options) == self._actions and found == direction.action
        if weights is None:
            self.even_draws += [self.row] * is_of_any_action
            return found
        weights = np.asarray(weights, float)
        if weights.shape != (len(options),) or not weights.sum() > 0:
            return None
        if is_of_any_action:
            self.weights[self.row] = (weights / weights.sum()).tolist()
        return found if found is not None and weights[found] > 0 else None

    def _begin_step(self) -> None:
        self._draws_in_step, self._draws_before = 0, self.draws
        self._is_exploring = False
        self._start = list(self._directions[self.row].start) if self.row < len(self._directions) else []

    def _direction(self) -> Direction | None:
        self._draws_in_step += 1
        is_guided = self.row < len(self._directions) and self._draws_in_step <= _MOST_DRAWS
        return self._directions[self.row] if is_guided else None

    def _ahead(self, count: int, value_of: Callable[[Direction], Any]) -> list[Any]:
        """The caller fills what is missing by chance."""
        return [value_of(direction) for direction in self._directions[self.row : self.row + count]]

    def _explores(self, direction: Direction) -> bool:
        sure = direction.greedy[:1] if self._style.takes_first_tie else direction.greedy
        return self._always_explores or sure != (direction.action,)

    def _number(self, direction: Direction) -> float:
        coin = _LOWEST if self._explores(direction) else 1 - _LOWEST
        number = coin if self._style.is_coin else direction.quantile
        return 1 - number if self._style.is_flipped else number

    def _note_rate(self, threshold: float) -> None:
        if self._style.is_coin and 0 <= threshold <= 1:
            self.rates[self.row] = 1 - threshold if self._style.is_flipped else threshold

    def _action_among(self, options: Sequence[Any], direction: Direction) -> int | None:
        is_among_the_best = isinstance(options, range) and options == range(len(direction.greedy))
        if is_among_the_best and direction.action in direction.greedy:
            return direction.greedy.index(direction.action)
        return _position((direction.action,), options)

    def _start_among(self, options: Sequence[Any], direction: Direction) -> int | None:
        """A start is drawn whole, by its position in a list, or number by number."""
        for whole in (direction.start, (*direction.start, direction.action)):
            if (found := _position(whole, options)) is not None:
                self._start.clear()
                return found
        position, count = direction.start_at
        for size, index in ((count, position), (count * self._actions, position * self._actions + direction.action)):
            if len(self._start) == len(direction.start) > 1 and len(options) == size:
                self._start.clear()
                return index
        for number in self._start:
            if (found := _position((number,), options)) is not None:
                self._start.remove(number)
                return found
        return self._action_among(options, direction)


def _position(wanted: tuple[float, ...], options: Sequence[Any]) -> int | None:
    if isinstance(options, range):
        return options.index(int(wanted[0])) if len(wanted) == 1 and int(wanted[0]) in options else None
    return next((index for index, option in enumerate(options) if flat(option) == wanted), None)
