"""Gymnasium's Blackjack under the textbook's rules, with a way to start in a chosen state."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.toy_text.blackjack import BlackjackEnv, deck

State = tuple[int, int, int]  # the player's sum, the dealer's card, and 1 for a usable ace

# A hand for each sum and ace. None is a natural, since its bonus is no part of the state.
_HANDS = {
    **{(total, 0): [total // 2, total - total // 2] for total in range(4, 21)},
    **{(total, 1): [1, total - 11] for total in range(12, 21)},
    (21, 0): [7, 7, 7],
    (21, 1): [1, 5, 5],
}


class Blackjack(BlackjackEnv):
    """`reset(options={"state": (player_sum, dealer_card, usable_ace)})` starts there. Without it, cards are dealt."""

    metadata = {"render_modes": []}

    def __init__(self) -> None:
        super().__init__(sab=True)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:  # type: ignore[override]
        if not options or options.get("state") is None:
            return super().reset(seed=seed)
        total, dealer_card, usable_ace = state = _possible(options["state"])
        gymnasium.Env.reset(self, seed=seed)
        self.player = _HANDS[total, usable_ace].copy()
        self.dealer = [dealer_card, deck[self.np_random.integers(len(deck))]]
        return state, {}


def _possible(state: Any) -> State:
    parts = np.asarray(state)
    if parts.shape == (3,) and parts.dtype.kind in "iuf":
        total, dealer_card, usable_ace = parts.tolist()
        if (total, usable_ace) in _HANDS and dealer_card in range(1, 11):
            return int(total), int(dealer_card), int(usable_ace)
    raise ValueError(
        f"no game starts in {state!r:.60}. A state is (player's sum up to 21, dealer's card from 1 to 10, usable ace)."
    )
