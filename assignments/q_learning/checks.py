from grader.api import Test, check
from grader.environments.mountain_car import DiscreteMountainCar
from grader.judge.threshold import reach_threshold


@check
def seed(test: Test) -> None:
    """Drives up the hill quickly after training."""
    reach_threshold(test, DiscreteMountainCar)
