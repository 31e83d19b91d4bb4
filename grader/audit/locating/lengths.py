"""The loop that plays too much or too little."""

from grader.audit.locating.recording import Recording
from grader.audit.locating.watching import watch
from grader.audit.run import EpisodicRun
from grader.checks.test import Test
from grader.errors import FaultyLine

_FEW = 6  # episodes, or steps of a bandit


def wrong_length(test: Test, failed: EpisodicRun) -> FaultyLine | None:
    play = failed.again or failed.shorter
    if play is None or not failed.planned:
        return None
    for length in (_FEW, max(failed.planned, _FEW)):
        run, recording = watch(test, lambda length=length: play(length))  # type: ignore[misc]
        played = len(run.trace) if run.unit == "step" else len(run.episodes)
        if not recording.is_whole:
            return None
        if run.unit != "step" and not all(episode.over for episode in run.episodes):
            return _left_early(run, recording)
        if played != length:
            loops = recording.loops_around_step()[run.unit != "step" :]
            text = f"In a short run, this line ended the loop after {played} {run.unit}s. There should be {length}."
            return recording.blame(recording.end_of(loops[0]), text) if loops else None
    return None


def _left_early(run: EpisodicRun, recording: Recording) -> FaultyLine | None:
    number, episode = next((number, each) for number, each in enumerate(run.episodes) if not each.over)
    if not (loops := recording.loops_around_step()):
        return None
    clock = int(run.trace.starts[number]) + len(episode.actions)
    text = (
        f"In a short run, this line left episode {number + 1} after step {len(episode.actions)}, before it had ended."
    )
    return recording.blame(recording.end_of(loops[0], clock), text)
