"""The sort order of a column's values."""

import re
import unicodedata
from collections.abc import Collection

_NUMBER = re.compile(
    r"[$€£]?\s*([-+−]?)(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*[.,]?\d+(?:[eE][-+]?\d\d?)?)\s*(?:%|stars?)?"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_IDENTIFIER_NAME = re.compile(r"(?:^|[\W_])(?i:id)$|[a-z](Id|ID)$")
_MAX_ORDINAL_VALUES = 30
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    key: number for number, name in enumerate(_MONTHS.split(), start=1) for key in (name, name[:3])
}


def parse_number(value: str) -> float | None:
    """Return the value of a number, or the number of a month's name."""
    if month_number := _MONTH_NUMBERS.get(value.lower()):
        return month_number
    if not (match := _NUMBER.fullmatch(unicodedata.normalize("NFKC", value))):
        return None
    sign, digits = match.groups()
    number = float(digits.replace(",", "" if _THOUSANDS.fullmatch(digits) else "."))
    return -number if sign in ("-", "−") else number


def get_sort_key(value: str) -> tuple:
    """Numbers by value, then text with its digit runs by value, then the empty string."""
    if (number := parse_number(value)) is not None:
        return 0, number, value
    return 1 if value else 2, re.sub(r"\d+", lambda run: run[0].zfill(20), value.casefold()), value


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER_NAME.search(name))


def is_ordinal(name: str, values: Collection[str]) -> bool:
    """Return whether the distinct `values` are a short numeric scale, such as stars."""
    if len(values) > _MAX_ORDINAL_VALUES or is_identifier(name):
        return False
    return sum(parse_number(value) is not None for value in values) > max(len(values) / 2, 1)
