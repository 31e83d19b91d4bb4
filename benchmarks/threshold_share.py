"""How much of a threshold test's CPU time goes to the student's own code?

Each file is written as students write them, with numpy calls on every step. It is graded on one seed, and the time of
both the student's process and the judge counts. Then it runs on a tape of the same steps, at almost no cost.
"""

import argparse
import copy
import functools
import time
from contextlib import closing, suppress
from types import SimpleNamespace
from typing import Any
from unittest import mock

from grader.assignment.loading import find_assignment
from grader.checks import threshold
from grader.grading.job import Job, run_job
from grader.sandbox.launcher import Launcher, Sandbox
from grader.sandbox.worker.evaluation import EvaluationEnv
from grader.submission.submission import Submission

FRAME = """
import argparse
import gymnasium
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int)

def main(env, args):
    np.random.seed(args.seed)
    {training}
    while True:
        state, done = env.reset(start_evaluation=True)[0], False
        while not done:
            state, reward, terminated, truncated, _ = env.step(np.argmax({values}))
            done = terminated or truncated
"""
MONTE_CARLO = """
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    C = np.zeros_like(Q)
    for _ in range(3000):
        steps, state, done = [], env.reset()[0], False
        while not done:
            action = np.random.randint(2) if np.random.uniform() < 0.15 else np.argmax(Q[state])
            next_state, reward, terminated, truncated, _ = env.step(action)
            steps.append((state, action, reward))
            state, done = next_state, terminated or truncated
        G = 0
        for state, action, reward in reversed(steps):
            G = G + reward
            C[state, action] += 1
            Q[state, action] += (G - Q[state, action]) / C[state, action]
"""
Q_LEARNING = """
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(3000):
        state, done = env.reset()[0], False
        while not done:
            action = np.random.randint(3) if np.random.uniform() < 0.05 else np.argmax(Q[state])
            next_state, reward, terminated, truncated, _ = env.step(action)
            Q[state, action] += 0.2 * (reward + 0.99 * np.max(Q[next_state]) - Q[state, action])
            state, done = next_state, terminated or truncated
"""
TILES = """
    W = np.zeros((env.observation_space.nvec[-1], env.action_space.n))
    for _ in range(2000):
        state, done = env.reset()[0], False
        while not done:
            action = np.random.randint(3) if np.random.uniform() < 0.02 else np.argmax(np.sum(W[state], axis=0))
            next_state, reward, terminated, truncated, _ = env.step(action)
            target = reward + 0.99 * np.max(np.sum(W[next_state], axis=0))
            W[state, action] += 0.2 / 8 * (target - np.sum(W[state, action]))
            state, done = next_state, terminated or truncated
"""
FILES = {
    "monte_carlo": FRAME.format(training=MONTE_CARLO, values="Q[state]"),
    "q_learning": FRAME.format(training=Q_LEARNING, values="Q[state]"),
    "q_learning_tiles": FRAME.format(training=TILES, values="np.sum(W[state], axis=0)"),
}


def graded(name: str, launcher: Launcher) -> tuple[float, Any, Any]:
    """The CPU seconds of one seed, what the student's process was told, and the evaluation's unplayed environment."""
    seen = []
    play = threshold._Run.play

    def watched(run: Any, plan: Any) -> Any:
        seen.extend([plan, copy.deepcopy(run._evaluation.env)])
        return play(run, plan)

    job = Job(find_assignment(name), Submission("someone", {f"{name}.py": FILES[name].encode()}), ("seed_1",), "share")
    with mock.patch.object(threshold._Run, "play", watched):
        started = time.process_time()
        [outcome] = run_job(job, launcher)
        judging = time.process_time() - started
    assert outcome.result.measurement and outcome.result.cpu_time, outcome.result.message
    return judging + outcome.result.cpu_time, *seen


def run_main(name: str, env: Any, seed: int) -> float:
    scope: dict[str, Any] = {}
    exec(FILES[name], scope)
    started = time.process_time()
    with suppress(SystemExit, StopIteration):
        scope["main"](env, argparse.Namespace(seed=seed))
    return time.process_time() - started


def recorded_tape(name: str, plan: Any, evaluation: Any) -> tuple[Any, int]:
    """An environment that only repeats what the real one answered, and its number of steps."""
    env: Any = EvaluationEnv.around(plan.make_env(), plan.seed, plan.episodes + 1)
    env._judge = mock.Mock(open_evaluation=lambda training: evaluation)
    starts, steps, shared = [], [], {}

    def reset(**options: Any) -> Any:
        if env._evaluating_from is not None and env.episode == env._evaluating_from + plan.episodes:
            raise SystemExit
        starts.append(env.reset(**options))
        return starts[-1]

    def step(action: Any) -> Any:
        state, *rest, info = env.step(action)
        # Equal outcomes share one object, so that reading the tape does not wait for memory.
        steps.append(shared.setdefault((state.tobytes(), *rest), (state, *rest, info)))
        return steps[-1]

    spaces = {"observation_space": env.observation_space, "action_space": env.action_space}
    run_main(name, SimpleNamespace(reset=reset, step=step, **spaces), plan.flags["seed"])
    next_start = iter(starts).__next__
    return SimpleNamespace(reset=lambda **_: next_start(), step=functools.partial(next, iter(steps)), **spaces), len(
        steps
    )


if __name__ == "__main__":
    with closing(Launcher(Sandbox(required=False))) as launcher:
        for name in FILES:
            total, plan, evaluation = graded(name, launcher)
            tape, count = recorded_tape(name, plan, evaluation)
            own = run_main(name, tape, plan.flags["seed"])
            print(
                f"{name}: {count:,} steps, {total:.2f} s in all, {own:.2f} s in the student's code: {own / total:.0%}"
            )
