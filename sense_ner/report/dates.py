"""Parsing a column of dates into years and months, without guessing the order of day and month."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime, timedelta

from dateutil import parser

type Period = tuple[int, int | None]
"""A year, and a month if it is known."""

DATE_NAME = re.compile(
    r"(?<!candi)date|year|yr\b|month|decade|^time$|timestamp|publi[sc][ha]|created|posted|written"
    r"|printed|_at$|jahr|datum|fecha|año|année",
    re.I,
)
_TIME = r"(?:[T,\s]+\d.*)?"
_YEAR_FIRST = re.compile(rf"([12]\d{{3}})(?:[-/]|\.(?=\d+\.))(\d\d?)(?:[-/.]\d\d?{_TIME})?")
_YEAR_LAST = re.compile(rf"(?:(\d\d?)[-/.] ?)?(\d\d?)[-/.] ?(\d{{4}}|\d\d){_TIME}")
_YEAR = re.compile(
    r"\[?(?:c|ca|circa|Q[1-4]|spring|summer|autumn|fall|winter)?(?:\.|(?<=\w)-)? ?\[?(\d{4})"
    r"(?:\.0|s|[-–/]\d{2,4}|[- ]?(?:Q[1-4]|W\d\d))?[?\].]*",
    re.I,
)
_MONTH_NAME = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I)
_NO_CENTURY = "{!r} has no century, so there is no timeline. Give the date format, such as {}."
_MAX_DATE_LENGTH = 50
_SAMPLE_SIZE = 200


def apply_date_format(values: Collection[str], date_format: str) -> dict[str, Period]:
    periods: dict[str, Period] = {}
    has_month = re.search("%[mbBj]", date_format)
    for value in values:
        # The format need not describe a time of day that follows the date.
        for text in dict.fromkeys([value, re.sub(r"[T,\s]+\d\d?:.*", "", value)]):
            with suppress(ValueError, re.PatternError):
                parsed = datetime.strptime(text, date_format)
                periods[value] = parsed.year, parsed.month if has_month else None
    return periods


def parse_dates(name: str, values: list[str]) -> tuple[dict[str, Period], str]:
    """Return the period of each value that is a date, and the reason for any ambiguity."""
    has_date_name = bool(DATE_NAME.search(name))
    periods: dict[str, Period] = {}
    year_last: dict[str, tuple[int, int, str]] = {}
    for index, value in enumerate(values):
        if index == _SAMPLE_SIZE and len(periods) + len(year_last) < _SAMPLE_SIZE / 4:
            return {}, ""
        if len(value) > _MAX_DATE_LENGTH:
            continue
        match = _YEAR_LAST.fullmatch(value)
        if match and match[1]:
            year_last[value] = int(match[1]), int(match[2]), match[3]
        elif period := _parse_date(value, has_date_name):
            periods[value] = period
    if len(year_last) < len(values) / 2 and not (has_date_name or periods):
        return periods, ""
    resolved, ambiguity = _resolve_day_order(year_last)
    if (
        has_date_name
        and not periods
        and (short := next((v for v in values if _has_short_year(v)), None))
    ):
        ambiguity = _NO_CENTURY.format(short, "%d-%b-%y")
    return periods | resolved, ambiguity


def _has_short_year(value: str) -> bool:
    return bool(
        _MONTH_NAME.search(value) and re.fullmatch(r"(\d\d?\W)?[A-Za-z]+\W+(\d\d?\W+)?\d\d", value)
    )


def _resolve_day_order(dates: dict[str, tuple[int, int, str]]) -> tuple[dict[str, Period], str]:
    """Read dates such as 03/04/2024 in the one order of day and month that fits them all."""
    dates = {
        value: parts
        for value, parts in dates.items()
        if 1 <= min(parts[:2]) <= 12 and max(parts[:2]) <= 31
    }
    if short := next((value for value, (_, _, year) in dates.items() if len(year) == 2), None):
        return {}, _NO_CENTURY.format(short, "%d/%m/%y or %m/%d/%y")
    day_first, month_first = (
        next((v for v, parts in dates.items() if parts[:2][i] > 12), None) for i in (0, 1)
    )
    unequal = next((value for value, (first, second, _) in dates.items() if first != second), None)
    if not unequal or bool(day_first) != bool(month_first):
        return {
            value: (int(year), second if day_first else first)
            for value, (first, second, year) in dates.items()
        }, ""
    if day_first:
        reason = (
            f"{day_first!r} has the day first and {month_first!r} the month, "
            "so only years are shown. Write them in one order."
        )
    else:
        reason = (
            f"{unequal!r} may have the day or the month first, so only years are shown. "
            "Give the date format, %d/%m/%Y or %m/%d/%Y."
        )
    return {value: (int(year), None) for value, (_, _, year) in dates.items()}, reason


def _parse_date(value: str, has_date_name: bool) -> Period | None:
    if (match := _YEAR_FIRST.fullmatch(value)) and 1 <= int(match[2]) <= 12:
        return int(match[1]), int(match[2])
    if (match := re.fullmatch(r"(\d\d?)[-/](\d{4})", value)) and 1 <= int(match[1]) <= 12:
        return int(match[2]), int(match[1])
    if match := _YEAR.fullmatch(value):
        return (
            (year, None)
            if (1000 if has_date_name else 1450) <= (year := int(match[1])) <= 2100
            else None
        )
    with suppress(ValueError, OverflowError):
        if has_date_name and re.fullmatch(r"\d+(\.\d+)?", value):
            return _parse_serial_date(value)
        if _MONTH_NAME.search(value) and re.search(r"\b\d{4}\b", value):
            parsed = parser.parse(value, default=datetime(2000, 1, 1), ignoretz=True)
            return parsed.year, parsed.month
    return None


def _parse_serial_date(value: str) -> Period | None:
    """Read a spreadsheet's day number, YYYYMM, YYYYMMDD, or Unix seconds or milliseconds."""
    digits = value.partition(".")[0]
    match len(digits):
        case 5:
            parsed = date(1899, 12, 30) + timedelta(int(digits))
        case 6 | 8:
            parsed = date(int(digits[:4]), int(digits[4:6]), int(digits[6:] or 1))
        case 9 | 10 | 12 | 13:
            parsed = date(1970, 1, 1) + timedelta(
                seconds=int(digits[:-3] if len(digits) > 10 else digits)
            )
        case _:
            return None
    return (parsed.year, parsed.month) if 1000 <= parsed.year <= 2100 else None
