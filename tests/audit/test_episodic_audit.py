import pytest

from grader.assignment.catalogue import BUNDLED
from grader.assignment.loading import find_assignment
from grader.audit.replay import Model, replay
from grader.audit.run import EpisodicRun
from grader.grading.job import Job, run_job
from grader.submission.submission import Submission
from reference.monte_carlo import MonteCarloControl
from reference.trace import RecordedEpisode, Trace

# An instructor's own learner, which updates after every step and sees arrays for states.
TD_CHECKS = """
    import gymnasium
    import numpy as np
    from grader.api import EpisodicAudit, epsilon_greedy, play_episodes

    class QLearning:
        online = True

        def __init__(self, run):
            self.values, self.epsilon = np.zeros((2, 2)), run.flags["epsilon"]

        def action_values(self, states):
            return self.values[[int(state[2] > 0) for state in states]]

        def policy(self, states, tolerance):
            return epsilon_greedy(self.action_values(states), self.epsilon, tolerance)

        def update(self, step):
            target = step.rewards[0] + 0.9 * self.action_values([step.last_state]).max() * (not step.terminated)
            entry = int(step.states[0][2] > 0), step.actions[0]
            self.values[entry] += 0.5 * (target - self.values[entry])

    def play(test, epsilon):
        env = gymnasium.make("CartPole-v1", max_episode_steps=10)
        return play_episodes(test, env, {"episodes": 30, "epsilon": epsilon})

    @check
    def everything(test):
        EpisodicAudit(QLearning).everything(test, play(test, 0.4), play(test, 0))

    @check
    def greedy(test):
        EpisodicAudit(QLearning).choices(test, play(test, 0))
"""

TD_LEARNER = """
import argparse
import numpy as np
parser = argparse.ArgumentParser()

def main(env, args):
    q = np.zeros((2, 2))
    for _ in range(args.episodes):
        s, done = int(env.reset()[0][2] > 0), False
        while not done:
            a = np.random.randint(2) if np.random.rand() < args.epsilon else q[s].argmax()
            seen, r, terminated, truncated, _ = env.step(a)
            s2, done = int(seen[2] > 0), terminated or truncated
            q[s, a] += 0.5 * (r + 0.9 * q[s2].max() * (not terminated) - q[s, a])
            s = s2
    return q
"""


def changed(assignment, old, new):
    code = (BUNDLED / assignment / "solution.py").read_text(encoding="utf-8")
    assert old in code
    return code.replace(old, new)


@pytest.fixture
def result_of(shared_launcher):
    def run(assignment, code, test):
        submission = Submission("someone", {"answer.py": code.encode()})
        job = Job(find_assignment(str(assignment)), submission, (test,), "tests", curves=True)
        return run_job(job, shared_launcher)[0].result

    return run


def test_an_instructors_step_by_step_learner_is_a_model(make_assignment, result_of):
    result = result_of(make_assignment(TD_CHECKS), TD_LEARNER, "everything")
    assert result.verdict == "passed", result.message
    assert len(result.curve.student) == len(result.curve.low) == 30


def test_truncation_taken_for_termination_is_caught(make_assignment, result_of):
    result = result_of(make_assignment(TD_CHECKS), TD_LEARNER.replace("not terminated", "not done"), "everything")
    assert result.verdict == "wrong"
    assert result.message.startswith("Your code returned Q[")
    assert result.curve


def test_an_impossible_action_is_shown_among_its_neighbours(make_assignment, result_of):
    result = result_of(make_assignment(TD_CHECKS), TD_LEARNER.replace("argmax", "argmin"), "greedy")
    episode, step, _, action, _, estimate, best, highest = result.steps.rows[result.steps.marked]
    assert result.message.startswith(f"Episode {episode}, step {step}: you took action {action} ")
    assert action != best
    assert float(estimate) < float(highest)


@pytest.mark.parametrize(
    ("old", "new", "message", "diagnosis"),
    [
        ("for _ in range(args.episodes)", "while True", "keeps playing after its 3 episodes", None),
        ("env.reset()[0], False", "0, False", "env.step() before env.reset()", None),
        ("terminated or truncated", "False", "after episode 1 had terminated", "steps_after_the_end"),
        ("terminated or truncated", "True", "before it had ended", None),
        ("range(args.episodes)", "range(args.episodes + 1)", "played 4 episodes instead of 3", None),
        ("    return values", "    return 'Q'", "should be 6 × 3 numbers", None),
        ("    return values", "    return values.T", "has the shape (3, 6)", None),
        ("    return values", "    return values * np.inf", "Entries that differ: 18 of 18", None),
        ("    return values", "    return values * counts / counts", "= nan", "unvisited_not_zero"),
        ("/ counts[state, action]", "* 0.1", "its episodes give", "constant_step_size"),
        ("/ counts[state, action]", "* 0.37", "its episodes give", None),
    ],
)
def test_odd_play_and_odd_results_are_wrong(result_of, old, new, message, diagnosis):
    result = result_of("mc_control", changed("mc_control", old, new), "episode_ends")
    assert (result.verdict, result.diagnosis_name) == ("wrong", diagnosis)
    assert message in result.message


def test_a_process_whose_run_was_ended_can_be_called_again(make_assignment, result_of):
    checks = """
        from grader.api import RandomMDP, play_episodes

        @check
        def again(test):
            try:
                play_episodes(test, RandomMDP(0), {"foul": True})
            except Wrong:
                return play_episodes(test, RandomMDP(0), {"foul": False}).returned
    """
    code = "import argparse\nparser = argparse.ArgumentParser()\n"
    code += "def main(env, args):\n    return env.step(0) if args.foul else 0.5\n"
    assert result_of(make_assignment(checks), code, "again").score == 0.5


def test_large_values_that_are_nearly_equal_count_as_tied():
    # The second action is behind by less than `np.isclose` allows, and is taken in the third episode.
    episodes = [RecordedEpisode([0], [action], [reward]) for action, reward in ((0, -100), (1, -100.0009), (1, 0))]
    model = Model(lambda run: MonteCarloControl(1, 2, epsilon=0))
    assert replay(EpisodicRun({}, Trace.of(episodes)), model).first_impossible() is None


def test_two_mistakes_are_each_named_in_their_own_test(result_of):
    code = changed("mc_control", "args.gamma * following", "following").replace("< args.epsilon", "> args.epsilon")
    names = [result_of("mc_control", code, test).diagnosis_name for test in ("returns", "exploration")]
    assert names == ["ignores_gamma", "epsilon_inverted"]


def test_unknown_values_are_not_blamed_on_exploration(result_of):
    result = result_of("mc_control", changed("mc_control", "/ counts[state, action]", "* 0.37"), "greedy_actions")
    assert (result.verdict, result.diagnosis_name) == ("wrong", None)


def test_an_impossible_blackjack_start_is_explained(result_of):
    result = result_of("blackjack", changed("blackjack", "randint(1, 11)", "randint(10)"), "action_values")
    assert result.verdict == "wrong"
    assert "dealer's card from 1 to 10" in result.message


def test_a_first_action_that_depends_on_the_start_is_caught(result_of):
    code = changed("blackjack", "if steps else np.random.randint(2)", "if steps else int(state[0] < 17)")
    result = result_of("blackjack", code, "exploring_starts")
    assert result.verdict == "wrong"
    assert result.message.startswith("With the player's sum at most 16, your first action was to hit")


@pytest.mark.parametrize("unfinished", ["predict", "control"])
def test_each_half_of_blackjack_earns_half(grade_code, unfinished):
    code = changed("blackjack", "def main(", f"{unfinished} = None\ndef main(")
    assert grade_code("blackjack", code).score == 0.5
