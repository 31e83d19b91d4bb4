from pathlib import Path

from _npfl.mountain_car import DiscreteMountainCar
from grader.api import Test, check, reach_threshold, recorded_training


@check
def seed(test: Test) -> None:
    """Drives up the hill quickly after training."""
    reach_threshold(
        test,
        DiscreteMountainCar,
        recorded_training(Path(__file__).with_name("training.csv")),
        reveal=["state"],
        deterministic=True,
    )
