import argparse
import functools
import runpy

import gymnasium
import numpy as np
import pytest

from grader.assignment.catalogue import BUNDLED
from grader.assignment.checks import importing_from
from reference.importance_sampling import ImportanceSampling
from reference.mdp import FiniteMDP, state_values
from reference.trace import RecordedEpisode

with importing_from(BUNDLED / "importance_sampling"):
    from driver import BEHAVIOUR, TARGET
    from lake import Slips

FOLDER = BUNDLED / "importance_sampling"
SOLUTION = (FOLDER / "solution.py").read_text(encoding="utf-8")
LAKE = gymnasium.make("FrozenLake-v1").unwrapped.P
PUBLISHED = {
    200: "0.00 0.00 0.24 0.32 0.00 0.00 0.40 0.00 0.00 0.00 0.20 0.00 0.00 0.00 0.22 0.00",
    5000: "0.03 0.00 0.01 0.03 0.04 0.00 0.09 0.00 0.10 0.24 0.23 0.00 0.00 0.44 0.49 0.00",
    50000: "0.03 0.02 0.05 0.01 0.13 0.00 0.07 0.00 0.21 0.33 0.36 0.00 0.00 0.35 0.76 0.00",
}


def printed(values):
    return " ".join(f"{value:.2f}" for value in values)


def estimates(episodes, *policies, **options):
    learner = ImportanceSampling(*policies, **options)
    for episode in episodes:
        learner.update(episode)
    return learner.values


@functools.cache
def course_episodes():
    """What Gymnasium plays under seed 42, with the draws made in bulk. A reset takes one draw, and so does a step."""
    draws = iter(np.random.default_rng(42).random(500_000).tolist()[1:])
    actions = iter(np.random.default_rng(42).integers(4, size=500_000).tolist())
    episodes = [RecordedEpisode() for _ in range(max(PUBLISHED))]
    for episode in episodes:
        state, terminated, _ = 0, False, next(draws)
        while not terminated:
            episode.states.append(state)
            episode.actions.append(next(actions))
            _, state, reward, terminated = LAKE[state][episode.actions[-1]][int(3 * next(draws))]
            episode.rewards.append(reward)
    return episodes


@pytest.mark.parametrize("count", PUBLISHED)
def test_the_reference_gives_the_published_outputs(count):
    assert printed(estimates(course_episodes()[:count], TARGET, BEHAVIOUR)) == PUBLISHED[count]


def test_the_solution_gives_a_published_output():
    main = runpy.run_path(str(FOLDER / "solution.py"))["main"]
    assert printed(main(argparse.Namespace(episodes=200, seed=42))) == PUBLISHED[200]


@pytest.mark.parametrize(
    ("weighted", "first_visit", "value"), [(True, False, 14 / 6), (False, False, 7), (True, True, 2), (False, True, 8)]
)
def test_an_episode_worked_on_paper(weighted, first_visit, value):
    # The returns are 0.5 + 3/2 and 3, and the weights 4 and 2.
    episode, policies = RecordedEpisode([0, 0], [0, 0], [0.5, 3]), (np.array([[1.0, 0]]), np.array([[0.5, 0.5]]))
    assert estimates([episode], *policies, gamma=0.5, weighted=weighted, first_visit=first_visit) == [value]


def test_a_behaviour_policy_must_cover_the_target():
    with pytest.raises(ValueError, match="cover"):
        ImportanceSampling(BEHAVIOUR, TARGET)


@pytest.mark.parametrize("weighted", [True, False])
def test_estimates_agree_with_exact_values(weighted):
    # The course's own target gives weights of too high a variance for this, so a milder one stands in.
    target = (TARGET + 2 * BEHAVIOUR) / 3
    transitions, rewards = np.zeros((2, 16, 4, 16))
    for state, actions in LAKE.items():
        for action, moves in actions.items():
            for chance, next_state, reward, _ in moves:
                transitions[state, action, next_state] += chance
                rewards[state, action, next_state] = reward
    lake = FiniteMDP(transitions, rewards, terminal=(5, 7, 11, 12, 15))
    batches = [estimates(course_episodes()[n::20], target, BEHAVIOUR, weighted=weighted) for n in range(20)]
    mean, margin = np.mean(batches, axis=0), 4 * np.std(batches, axis=0, ddof=1) / np.sqrt(20) + 1e-12
    assert (np.abs(mean - state_values(lake, target, 1)) < margin).all()
    assert (np.abs(mean - state_values(lake, BEHAVIOUR, 1)) > margin).any()


def test_lucky_slips_are_all_the_real_ones_and_no_others():
    slips = Slips(seed=0, episode=0)
    for actions in LAKE.values():
        for moves in actions.values():
            assert {slips.choose(moves) for _ in range(400)} == set(moves)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("    return values", "    return values * 0", "You returned 0.00000 for state 14"),
        ("    return values", "    return None", "should be 16 numbers"),
        ("range(args.episodes)", "range(args.episodes - 1)", "whole episodes instead of"),
        ("FrozenLake-v1", "FrozenLake8x8-v1", "another lake"),
        ("env.action_space.sample()", "np.random.choice(4, p=[0.15, 0.35, 0.35, 0.15])", "should be uniform"),
    ],
)
def test_faults_are_put_into_words(grade_code, old, new, said):
    code = SOLUTION.replace(old, new).replace("STATES = 16", "STATES = 64" if "8x8" in new else "STATES = 16")
    result = grade_code("importance_sampling", code, ["weights"]).test_results[0]
    assert result.verdict == "wrong" and said in result.message


@pytest.mark.parametrize("forgery", ["[]", "[0, 0, 2] * 40", "[9]"])
def test_a_forged_record_earns_nothing(grade_code, forgery):
    code = f"""
        import argparse, sys
        parser = argparse.ArgumentParser()
        def main(args):
            frame = sys._getframe()
            while "walks" not in frame.f_locals:
                frame = frame.f_back
            frame.f_locals["walks"].extend((float(n), {forgery}) for n in range(args.episodes))
            return [0] * 16
    """
    assert grade_code("importance_sampling", code, ["weights"]).score == 0
