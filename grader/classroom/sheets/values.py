"""Numbers and times as people type them. What could mean two things raises ValueError, with the way out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from dateutil import parser, tz

_YES, _NO = ("yes", "y", "true", "x", "1"), ("no", "n", "false", "0", "")
_YEARS = range(1990, 2200)


def number(text: str) -> int | Decimal:
    """With a decimal point or comma."""
    written = re.sub(r"(?<=[+-]) +| (?=\d{3}\b)", "", text.replace("−", "-"))
    if not re.fullmatch(r"[+-]?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20})", written):
        raise ValueError(f"'{text}' is not a number.")
    value = Decimal(written.replace(",", "."))
    return int(value) if value == int(value) else value.normalize()


def is_time_of_day(text: str) -> bool:
    return bool(re.fullmatch(r"\d\d?(:\d\d(:\d\d(\.\d+)?)? ?([ap]\.?m\.?)?| ?[ap]\.?m\.?)( [A-Z]{1,5})?", text, re.I))


def has_time_of_day(text: str) -> bool:
    return bool(re.search(r"\d:\d\d|\d ?[ap]\.?m\b|\dT\d", text, re.IGNORECASE))


def _is_like_a_date(moment: datetime) -> bool:
    return moment.time() == time() and not moment.tzinfo


def yes_or_no(text: str) -> bool:
    if text.lower() not in _YES + _NO:
        raise ValueError(f"'{text}' is neither yes nor no.")
    return text.lower() in _YES


@dataclass(frozen=True)
class Calendar:
    """Reads times in the course's zone, whatever the machine's is."""

    zone: ZoneInfo
    day_first: bool | None = None

    def for_column(self, texts: Iterable[str]) -> "Calendar":
        """One date such as 20/11/2026 settles the order for its whole column."""
        pairs = [
            (int(found[1]), int(found[2])) for text in texts if (found := re.match(r"(\d\d?)[/-](\d\d?)[/-]", text))
        ]
        orders = {first > 12 for first, second in pairs if max(first, second) > 12}
        return replace(self, day_first=orders.pop()) if self.day_first is None and len(orders) == 1 else self

    def instant(self, moment: datetime) -> datetime:
        """In UTC, so that sums and differences count real hours when the clocks change."""
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)

    def moment(self, text: str) -> datetime:
        return self.instant(self._parse(text))

    def deadline(self, text: str) -> datetime:
        """A date alone lasts to its end. A spreadsheet cannot tell that from 00:00, so neither do we."""
        moment = self._parse(text)
        return self.instant(moment + timedelta(days=_is_like_a_date(moment)))

    def typed_deadline(self, text: str) -> datetime:
        """Where no spreadsheet has added it, 00:00 was meant: by some as the day's start, and by others as its end."""
        moment = self._parse(text)
        if _is_like_a_date(moment) and has_time_of_day(text):
            day = moment.date()
            raise ValueError(
                f"'{text}' could be either end of that day. Write {day - timedelta(days=1)} for the midnight that "
                f"begins {day}, or {day} for the one that ends it."
            )
        return self.deadline(text)

    def days_after(self, moment: datetime, days: float) -> datetime:
        return self.instant(moment.astimezone(self.zone) + timedelta(days=days))

    def shown(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%Y-%m-%d %H:%M}"

    def _parse(self, text: str) -> datetime:
        written = re.sub(r"\b(UTC|GMT)(?=[+-])", "", text)  # dateutil would take UTC+2 for two hours west
        if re.match(r"\d{4}", written):
            orders = [False]
        elif re.search(r"\b\d\d?\. ?\d\d?\. ?\d\d", written):
            orders = [True]
        else:
            orders = [True, False] if self.day_first is None else [self.day_first]
        try:
            # Under two defaults, a missing year, month or day shows.
            first, second = (
                {parser.parse(written, dayfirst=order, default=default, tzinfos=self._zone_named) for order in orders}
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
        except (ValueError, ArithmeticError):
            first, second = set(), set()
        if not first or first != second or any(each.year not in _YEARS for each in first):
            raise ValueError(f"'{text}' is not a full date. Write it like 2026-10-20 or 2026-10-20 23:59.")
        if len(first) > 1:
            raise ValueError(
                f"'{text}' could have the day or the month first. Write it like 2026-10-20, or set day_first = true "
                "or false in the course file."
            )
        return first.pop()

    def _zone_named(self, name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return tz.tzoffset(None, offset)
        if name and name not in {datetime(2026, month, 1, tzinfo=self.zone).tzname() for month in (1, 7)}:
            raise ValueError(name)
        return self.zone if name else None
