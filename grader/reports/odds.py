"""The result of `rlgrade check --seeds`."""

from grader.grading.odds import Odds
from grader.reports import json, wording

_REPLAYED = (
    "A replay has the same recorded problems on every seed, so it cannot show whether you would pass on other ones."
)


def render_odds(all_odds: list[Odds], format_name: str) -> str:
    if format_name == "json":
        return json.render(all_odds)
    lines = []
    for odds in all_odds:
        lines.append(f"{odds.test_name}: {_count(odds)}.")
        if odds.measurements and odds.interval:
            low, high = (bound**odds.graded_seeds for bound in odds.interval)
            graded = "the hidden seed" if odds.graded_seeds == 1 else f"all {odds.graded_seeds} hidden seeds"
            lines += [
                f"  Mean returns ran from {min(odds.measurements):.2f} to {max(odds.measurements):.2f}.",
                f"  The chance of passing {graded} is about {odds.chance:.0%} "
                f"(95% interval {low:.0%} to {high:.0%}). More seeds narrow it.",
            ]
        if odds.first_failure:
            lines += [
                "  The first failure:",
                *(f"  {wording.GUTTER}{line}" for line in odds.first_failure.splitlines()),
            ]
    if any(odds.is_replayed for odds in all_odds):
        lines.append(_REPLAYED)
    return "\n".join(lines) + "\n"


def _count(odds: Odds) -> str:
    unjudged = odds.not_judged_in_full
    passed = f"{odds.passed - unjudged} of {odds.seeds} {'replays' if odds.is_replayed else 'seeds'} passed"
    return passed + f", and {unjudged} not judged in full" * bool(unjudged)
