from functools import partial
from pathlib import Path

from _npfl.cartpole import DiscreteCartPole
from grader.api import Test, check, reach_threshold, recorded_training

# How the solution trains, for each range of the pole's angle.
REFERENCES = {
    0.2: recorded_training(Path(__file__).with_name("training_0.2.csv")),
    0.5: recorded_training(Path(__file__).with_name("training_0.5.csv")),
}


@check
def seed(test: Test) -> None:
    """Balances the pole after training."""
    angle_range = test.course.angle_range
    reach_threshold(
        test,
        partial(DiscreteCartPole, angle_range=angle_range),
        REFERENCES.get(angle_range),
        reveal=["state"],
        deterministic=True,
    )
