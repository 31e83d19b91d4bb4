"""What `gym` and its submodules offer: Gymnasium's names, with a few replaced."""

import functools
import importlib
from types import ModuleType
from typing import Any

import gymnasium
from gymnasium.envs.registration import find_highest_version, get_env_id, parse_env_id

from _old_gym import api
from _old_gym.forwarding import forward_attributes
from _old_gym.settings import old_gym

_WRAPPERS = {
    "Wrapper": api.Wrapper,
    "ActionWrapper": api.ActionWrapper,
    "RewardWrapper": api.RewardWrapper,
    "ObservationWrapper": api.OldObservationWrapper if old_gym else api.ObservationWrapper,
}
_TIME_LIMIT = {"TimeLimit": api.OldTimeLimit if old_gym else gymnasium.wrappers.TimeLimit}


def make(id: Any, **options: Any) -> gymnasium.Env[Any, Any]:
    """Also takes versions that Gymnasium has dropped, such as CliffWalking-v0, and makes their successors."""
    if id == "Blackjack-v0":
        options = {"sab": False, **options}  # v1 changed who wins with a natural
    if isinstance(id, str) and id not in gymnasium.registry and ":" not in id:
        namespace, name, _ = parse_env_id(id)
        id = get_env_id(namespace, name, find_highest_version(namespace, name))
    env = gymnasium.make(id, **options)
    return api.as_gym_made_it(env) if old_gym else env


def gym_names() -> dict[str, Any]:
    forward_attributes()
    names = {name: getattr(gymnasium, name) for name in gymnasium.__all__}
    names |= {name: submodule(name) for name in ("core", "logger", "wrappers")}
    return names | _WRAPPERS | {"__version__": gymnasium.__version__, "make": make}


@functools.cache
def submodule(name: str) -> ModuleType:
    match name:
        case "core":
            return _changed(gymnasium.core, _WRAPPERS)
        case "logger":
            return _changed(gymnasium.logger, {"set_level": lambda level: None, "ERROR": 40})
        case "wrappers" | "wrappers.time_limit":
            return _changed(gymnasium.wrappers, _TIME_LIMIT)
    return importlib.import_module(f"gymnasium.{name}")


def _changed(module: ModuleType, changes: dict[str, Any]) -> ModuleType:
    changed = ModuleType(module.__name__)
    vars(changed).update(vars(module) | changes)
    return changed
