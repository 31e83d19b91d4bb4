"""The outputs that the course publishes for its gridworld assignments: each state's value and action."""

import itertools
import runpy
import sys

import pytest

from grader.assignment.catalogue import BUNDLED
from reference.gridworld import GRIDWORLD, GridWorld
from reference.mdp import policy_iteration
from reference.rollouts import epsilon_soft, exploring_starts

# By gamma, iterations and steps.
SYNCHRONOUS = {
    (0.95, 1, 1): "0.00U 0.00U 0.00U 0.00U 0.00U -10.00L -10.00U 0.00U 0.00R 0.10L -79.90L",
    (0.95, 1, 2): "0.00U 0.00U 0.00U 0.00U 0.00U -7.59L -11.90L 0.00R 0.08L -0.94L -18.36L",
    (0.95, 1, 3): "0.00U 0.00U 0.00U 0.00U 0.00D -5.86L -7.41L 0.06D 0.01L -0.75L -13.49D",
    (0.95, 1, 10): "0.04D 0.04L 0.01U 0.00U 0.04D -0.95L -1.00L 0.04D 0.04L -0.10R -0.52D",
    (0.95, 10, 10): "11.79D 11.03L 10.31L 6.54U 12.69D 10.14L 9.95L 13.56R 14.59R 15.58R 16.26D",
    (1, 1, 100): "66.54D 65.53L 64.42L 56.34U 67.68D 63.58L 62.97L 68.69R 69.83R 70.84R 71.75D",
}
IN_PLACE = {
    (0.95, 1, 1): "0.00U 0.00U 0.00U 0.00U 0.00U -10.00L -10.95U 0.00U 0.00L -7.50L -88.93L",
    (0.95, 1, 2): "0.00U 0.00U 0.00U 0.00U 0.00U -8.31L -11.83L 0.00U 0.00L -1.50L -20.61L",
    (0.95, 1, 3): "0.00U 0.00U 0.00U 0.00U 0.00U -6.46L -6.77L 0.00U 0.00L -0.76L -13.08D",
    (0.95, 1, 10): "0.00U 0.00U 0.00U 0.00U 0.00U -1.04L -0.83L 0.00U 0.00L -0.11R -0.34D",
    (0.95, 10, 10): "11.93D 11.19L 10.47L 6.71U 12.83D 10.30L 10.12L 13.70R 14.73R 15.72R 16.40D",
    (1, 1, 100): "74.73D 74.50L 74.09L 65.95U 75.89D 72.63L 72.72L 77.02R 78.18R 79.31R 80.16D",
}
# By gamma and steps.
EXACT = {
    (0.95, 5): "2.83D 4.32R 8.09D 5.30U 12.92D 9.44L 9.35L 13.77R 14.78R 15.76R 16.53D",
    (0.95, 6): "11.75D 8.15L 8.69D 5.69U 12.97D 9.70L 9.59L 13.82R 14.84R 15.82R 16.57D",
    (0.95, 7): "12.12D 11.37L 9.19L 6.02U 13.01D 9.92L 9.79L 13.87R 14.89R 15.87R 16.60D",
    (0.95, 8): "12.24D 11.49L 10.76L 7.05U 13.14D 10.60L 10.42L 14.01R 15.04R 16.03R 16.71D",
    (0.95, 1): "-0.00U -0.00U -0.00U -0.00U -0.00U -12.35L -12.35U -0.85L -8.10L -19.62L -100.71L",
    (0.95, 2): "0.00U 0.00U 0.00U 0.00U 0.00U 0.00L -11.05L -0.00U -0.00U -0.00L -12.10D",
    (0.95, 3): "-0.00U 0.00U 0.00U 0.00U -0.00U -0.00L 0.69L -0.00U -0.00U -0.00R 6.21D",
    (0.95, 4): "-0.00U 0.00U 0.00D 0.00U -0.00D 5.91L 6.11L 0.65R 6.17R 14.93R 15.99D",
    (0.9999, 5): "7385.23D 7392.62R 7407.40D 7400.00U 7421.37D 7411.10L 7413.16D 7422.30R 7423.34R 7424.27R 7425.84D",
}
# By steps, with gamma 0.95 and seed 42.
EXPLORING_STARTS = {
    1: "0.00U 0.00U 0.00U 0.00U 0.00U 0.00U 0.00U 0.00U 0.00R 0.00U 0.00D",
    10: "0.00U 0.00U 0.00U 0.00U 0.00U 0.00U -19.50U 0.27D 0.48L 2.21D 8.52D",
    50: "0.09D 0.32D 0.22L 0.15U 0.18U -2.43L -5.12D 0.18D 1.80D 3.90D 9.14D",
    100: "3.09D 2.42L 2.39L 1.17U 3.74D 1.66L 0.18L 3.92R 5.28R 7.16R 11.07D",
    200: "7.71D 6.76L 6.66L 3.92U 8.27D 6.17L 5.31L 8.88R 10.12R 11.36R 13.92D",
}
EPSILON_GREEDY = {
    1: "0.00U 0.00U 0.00U 0.00U 0.00U 0.00R 0.00R 0.00U 0.00U 0.00R 0.00R",
    10: "-1.20D -1.43L 0.00L -6.00U 0.78R -20.26D 0.00L 0.09L 0.00D -9.80D 10.37D",
    50: "-0.16D -0.19L 0.56L -6.30U 0.13R -6.99D -3.51D 0.01L 0.00L 3.18D 7.57D",
    100: "-0.07D -0.09L 0.28L -4.66U 0.06R -5.04D -8.32D 0.00L 0.00L 1.70D 4.38D",
    200: "-0.04D -0.04L -0.76L -4.15U 0.03R -8.02D -5.96D 0.00L 0.00L 2.53D 4.36D",
    500: "-0.02D -0.02L -0.65L -3.52U 0.01R -11.34D -8.07D 0.00L 0.00L 3.15D 3.99D",
}


def printed(rounds, count):
    """The output after each of the first `count` rounds."""
    return [
        " ".join(f"{value:z.2f}{'URDL'[action]}" for value, action in zip(*answer, strict=True))
        for answer in itertools.islice(rounds, count)
    ]


# The edition with synchronous sweeps had no tolerance for ties.
@pytest.mark.parametrize(("table", "in_place", "tolerance"), [(SYNCHRONOUS, False, 0), (IN_PLACE, True, 1e-6)])
def test_iterative_evaluation_gives_the_published_outputs(table, in_place, tolerance):
    for (gamma, iterations, steps), output in table.items():
        assert printed(policy_iteration(GRIDWORLD, gamma, iterations, in_place, tolerance), steps)[-1] == output


def test_exact_evaluation_gives_the_published_outputs():
    for (gamma, steps), output in EXACT.items():
        assert printed(policy_iteration(GRIDWORLD, gamma), steps)[-1] == output.replace("-0.00", "0.00")


@pytest.mark.parametrize(
    ("table", "learner", "extra"), [(EXPLORING_STARTS, exploring_starts, ()), (EPSILON_GREEDY, epsilon_soft, (0.02,))]
)
def test_the_monte_carlo_learners_give_the_published_outputs(table, learner, extra):
    outputs = printed(learner(GridWorld(42), 0.95, 100, *extra), max(table))
    assert {steps: outputs[steps - 1] for steps in table} == table


# Longer Monte Carlo runs would take seconds each, and only repeat the same loop.
SCRIPTS = [
    *(("policy_iteration", "--gamma={} --iterations={} --steps={}".format(*key), IN_PLACE[key]) for key in IN_PLACE),
    *(("policy_iteration_exact", "--gamma={} --steps={}".format(*key), EXACT[key]) for key in EXACT),
    *(
        (f"policy_iteration_mc_{name}", f"--gamma=0.95 --seed=42 --steps={steps}", output)
        for name, table in (("estarts", EXPLORING_STARTS), ("egreedy", EPSILON_GREEDY))
        for steps, output in table.items()
        if steps <= 100
    ),
]


@pytest.mark.parametrize(("name", "flags", "output"), SCRIPTS, ids=[f"{name} {flags}" for name, flags, _ in SCRIPTS])
def test_the_solutions_print_the_published_outputs(name, flags, output, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["solution.py", *flags.split()])
    runpy.run_path(str(BUNDLED / name / "solution.py"), run_name="__main__")
    assert capsys.readouterr().out.strip() == output.replace("-0.00", "0.00")
