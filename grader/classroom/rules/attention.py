"""What an instructor should look at before the points go out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from grader.classroom.rules.standings import Standing

Attention = dict[str, list[str]]  # topics, each with the students or files that it concerns

_TOPICS = {
    "grader_error": "The grader failed, so the result is withheld",
    "ambiguous": "Unclear what to grade, so the result is withheld",
    "init_failed": "The code could not be loaded",
}


def attention(standings: Iterable[Standing], others: Mapping[str, list[str]]) -> Attention:
    topics: Attention = defaultdict(list, {topic: [] for topic in _TOPICS.values()})
    for standing in standings:
        where, report = f"{standing.student.label}, {standing.assignment}", standing.report
        # An override settles it, and so do mended files for a result that was withheld.
        settled = standing.reason or (report and report.points is None and standing.points is not None)
        if report and report.status in _TOPICS and not settled:
            message = next(result.message for result in report.test_results if result.message and not result.score)
            topics[_TOPICS[report.status]].append(f"{where}: {message.splitlines()[-1]}")
        for topic, details in standing.doubts.items():
            topics[topic].append(f"{where}: {details}" if details else where)
    return {topic: details for topic, details in {**topics, **others}.items() if details}
