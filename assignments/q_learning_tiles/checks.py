from pathlib import Path

from _npfl.mountain_car import TiledMountainCar
from grader.api import Test, check, reach_threshold, recorded_training

TRAINING = recorded_training(Path(__file__).with_name("training.csv"))


@check
def seed(test: Test) -> None:
    """Drives up the hill almost as fast as possible after training."""
    reach_threshold(
        test, TiledMountainCar, TRAINING, student_flags={"tiles": range(1, 257)}, reveal=["state"], deterministic=True
    )
