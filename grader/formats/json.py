"""Reports as strict JSON."""

import msgspec

from grader.report import Report


def render(reports: Report | list[Report]) -> str:
    return msgspec.json.format(msgspec.json.encode(reports)).decode() + "\n"
