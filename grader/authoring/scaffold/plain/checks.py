from hypothesis import strategies as st

from grader.api import Call, Test, agrees_with, check, expect_value
from reference.monte_carlo import discounted_returns


def first_return(rewards: list[float], gamma: float) -> float:
    return discounted_returns(rewards, gamma)[0]


@check
def worked_example(test: Test) -> None:
    """Gives the task's worked example."""
    expect_value(test, Call("discounted_return", [1, 2, 4], 0.5), 3)


@check
def any_rewards(test: Test) -> None:
    """Is right for any rewards and any gamma."""
    rewards = st.lists(st.integers(-9, 9), min_size=1, max_size=8)
    agrees_with(test, "discounted_return", [rewards, st.floats(0, 1)], first_return)


@check
def long_episode(test: Test) -> None:
    """Is right for a long episode."""
    rewards = test.rng.normal(size=300).tolist()
    expect_value(test, Call("discounted_return", rewards, 0.99), first_return(rewards, 0.99))
