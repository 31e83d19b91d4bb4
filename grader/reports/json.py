"""Reports, and other records, as strict JSON."""

import msgspec


def render(record: object) -> str:
    return msgspec.json.format(msgspec.json.encode(record)).decode() + "\n"
