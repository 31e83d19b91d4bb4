"""The result of `rlgrade check --seeds`."""

from grader.grading.odds import Odds
from grader.reports import json, wording


def render_odds(all_odds: list[Odds], format_name: str) -> str:
    if format_name == "json":
        return json.render(all_odds)
    lines = []
    for odds in all_odds:
        lines.append(f"{odds.test_name}: {odds.passed} of {odds.seeds} seeds passed.")
        if odds.measurements:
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
    return "\n".join(lines) + "\n"
