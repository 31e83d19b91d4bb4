from functools import partial

from grader.api import Test, check
from grader.environments.cartpole import DiscreteCartPole
from grader.judge.threshold import reach_threshold


@check
def seed(test: Test) -> None:
    """Balances the pole after training."""
    reach_threshold(test, partial(DiscreteCartPole, angle_range=test.course.angle_range))
