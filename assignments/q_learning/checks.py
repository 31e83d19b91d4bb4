from pathlib import Path

from grader.api import Test, check
from grader.checks.threshold import reach_threshold, recorded
from grader.environments.mountain_car import DiscreteMountainCar


@check
def seed(test: Test) -> None:
    """Drives up the hill quickly after training."""
    reach_threshold(test, DiscreteMountainCar, recorded(Path(__file__).with_name("training.csv")))
