"""Monte Carlo prediction, and control with exploring starts, on Blackjack."""

import argparse
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

parser = argparse.ArgumentParser()
# The grader sets all of these. Any that you add keep your defaults.
parser.add_argument("--episodes", default=20_000, type=int, help="How many games to play.")
parser.add_argument("--gamma", default=1.0, type=float, help="Discount factor.")
parser.add_argument("--mode", default="prediction", choices=["prediction", "control"], help="What to learn.")
parser.add_argument("--recodex", action="store_true", help="Set during grading.")
parser.add_argument("--seed", default=42, type=int, help="Seed of all generators.")
parser.add_argument("--stick_at", default=20, type=int, help="In prediction, the lowest sum to stick on.")

STICK, HIT = 0, 1
STATES = (32, 11, 2)  # the player's sum, the dealer's card, a usable ace


class ChosenStarts(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Lets `reset(options={"state": state})` start in a state whose sum is 12 to 21."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        state, info = self.env.reset(seed=seed)
        if options:
            total, dealer_card, usable_ace = state = tuple(map(int, options["state"]))
            game: Any = self.unwrapped
            game.dealer[0] = dealer_card
            # The 0 is no card. It keeps an ace and a ten from counting as a natural.
            game.player = [1, total - 11, 0] if usable_ace else [10, total - 10]
        return state, info


def predict(env: Any, args: argparse.Namespace) -> NDArray[np.float64]:
    values = np.zeros(STATES)
    for _ in range(args.episodes):
        # TODO: Play a game, hitting below `args.stick_at`. Average each step's return into `values[state]`.
        pass
    return values


def control(env: Any, args: argparse.Namespace) -> NDArray[np.float64]:
    values = np.zeros((*STATES, 2))
    for _ in range(args.episodes):
        # TODO: Start in a random state with a random action, and play on greedily.
        # TODO: Average each step's return into `values[state][action]`.
        pass
    return values


def main(env: Any, args: argparse.Namespace) -> NDArray[np.float64]:
    return predict(env, args) if args.mode == "prediction" else control(env, args)


if __name__ == "__main__":
    script_args = parser.parse_args()
    np.random.seed(script_args.seed)
    script_env = ChosenStarts(gymnasium.make("Blackjack-v1", sab=True))
    script_env.reset(seed=script_args.seed)
    table = main(script_env, script_args)[21:11:-1, 1:]
    for ace, title in enumerate(["No usable ace", "Usable ace"]):
        print(f"{title}: sums from 21 down to 12, against the dealer's ace to 10")
        part = table[:, :, ace]
        print(part.round(2) if part.ndim == 2 else np.where(part.argmax(axis=-1) == HIT, "H", "S"))
