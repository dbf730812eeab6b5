"""Filters that remove contact details and boilerplate. A source's `filters` lists their names."""

import re
from collections.abc import Iterable

from .extractors import unwrap_lines

_EMAIL = r"\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_STREET_ADDRESS = r"\b\d{2,5} (?:\w+ ){1,3}(?:st|street|ave|avenue|rd|dr|blvd)\b"

FILTERS = {
    "mask-contacts": (re.compile(rf"{_EMAIL}|\+?\d[\d ()-]{{8,}}\d"), "(removed)"),
    "mask-addresses": (re.compile(_STREET_ADDRESS, re.IGNORECASE), "(address)"),
    "delete-contacts": (re.compile(rf"{_EMAIL}|\(?\b\d{{3}}\)?[-. ]?\d{{3}}[-. ]?\d{{4}}\b"), ""),
    "delete-urls": (re.compile(r"https?://\S+|\bwww\.\S+"), ""),
    "delete-usernames": (re.compile(r"(?<!\w)@\w+[,:]?"), ""),
    "delete-nhtsa-codes": (re.compile(r"^TL\*|\*[A-Z]{2}\b"), ""),
}


def apply_filters(text: str, names: Iterable[str]) -> str:
    for name in names:
        pattern, replacement = FILTERS[name]
        text = unwrap_lines(pattern.sub(replacement, text))
    return text
