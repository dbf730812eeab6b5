"""The month, year and decade columns that are derived from each date column."""

import re
from collections import Counter
from collections.abc import Sequence

from ..files.errors import InputError
from .data import ReportData
from .dates import DATE_NAME, apply_date_format, parse_dates
from .ordering import is_identifier

_MAX_PERIODS = 100
_DATE_WORD = re.compile(r"(?<![a-z])date(?![a-z])", re.IGNORECASE)


def add_periods(data: ReportData, date_format: str | None, columns: Sequence[str] = ()) -> None:
    """Add "NAME (month)", "NAME (year)" and "NAME (decade)" for each column that holds dates.

    A column that already holds plain months or years is its own column for that unit.
    date_format: a `strptime` format, which is tried before any other.
    columns: the columns to examine. By default, all.
    """
    is_format_used = False
    for name in columns or list(data.documents):
        values = data.documents[name]
        counts = Counter(filter(None, values))
        if name in ("source", "doc_id") or is_identifier(name) or not counts:
            continue
        explicit = apply_date_format(counts, date_format) if date_format else {}
        is_format_used |= bool(explicit)
        periods, ambiguity = parse_dates(name, [value for value in counts if value not in explicit])
        periods |= explicit
        if ambiguity:
            data.notices.append(f"The dates in {name!r} are ambiguous: {ambiguity}")
        invalid = [value for value in counts if value not in periods]
        invalid_count = sum(counts[value] for value in invalid)
        if invalid_count > counts.total() * (0.5 if DATE_NAME.search(name) else 0.05):
            if not ambiguity and _DATE_WORD.search(name):
                data.notices.append(
                    f"{name!r} gives no timeline, because values such as {invalid[0][:40]!r} "
                    "are not recognized as dates. Give the date format."
                )
            continue
        if invalid:
            data.notices.append(
                f"{invalid_count:,} documents have a {name!r} that is not a date, "
                f"such as {invalid[0][:40]!r}. The timeline leaves them out."
            )
        formatters = {
            "month": lambda year, month: f"{year:04}-{month:02}" if month else "",
            "year": lambda year, _: f"{year:04}",
            "decade": lambda year, _: f"{year // 10 * 10:04}s",
        }
        for unit, format_period in formatters.items():
            names = {value: format_period(*period) for value, period in periods.items()}
            if any(names.values()):
                derived = [names.get(value, "") for value in values]
                column = name if derived == values else data.add_column(f"{name} ({unit})", derived)
                data.periods.setdefault(name, {})[unit] = column
    if date_format and not is_format_used:
        raise InputError(f"no kept column has a date in the date_format {date_format!r}")


def choose_period_column(data: ReportData, name: str) -> str:
    """Return the finest derived column of date column `name` that gives a readable timeline."""
    years = [int(year) for year in set(data.documents[data.periods[name]["year"]]) if year]
    year_count = max(years) - min(years) + 1
    if "month" in data.periods[name] and 12 * year_count <= _MAX_PERIODS:
        return data.periods[name]["month"]
    return data.periods[name]["year" if year_count <= _MAX_PERIODS // 2 else "decade"]
