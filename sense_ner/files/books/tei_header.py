"""The title, authors, date and speakers in a TEI header."""

import re
from typing import Any

from .markup import get_element_text

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

_NAME_PARTS = ("forename", "nameLink", "surname", "genName")
_NON_NAME_TAGS = ("idno", "note", "date", "birth", "death", "affiliation", "email", "ptr")
_DATE_PATHS = (
    ".//sourceDesc//bibl[@type='firstEdition']//date",
    ".//profileDesc/creation//date",
    ".//sourceDesc//date",
    ".//editionStmt//date",
    ".//publicationStmt//date",
)
"""In order of priority: the date of the work, then of its source, then of the file."""


def get_header_fields(header: Any) -> dict[str, str]:
    if header is None:
        return {}
    titles = header.xpath("(.//titleStmt)[1]/title")
    titles.sort(key=lambda title: title.get("type") != "main")
    authors = map(_format_name, header.xpath("(.//titleStmt)[1]/author"))
    dates = (date for path in _DATE_PATHS for date in header.iterfind(path))
    return {
        "title": get_element_text(titles[0]) if titles else "",
        "author": "; ".join(filter(None, authors)),
        "date": next(filter(None, map(_format_date, dates)), ""),
    }


def get_speaker_names(root: Any) -> dict[str, str]:
    """Map the xml:id of each person and role to its name."""
    return {
        person.get(XML_ID): _format_name(person)
        for person in root.iter("person", "personGrp", "role")
        if person.get(XML_ID) and (person.tag == "role" or person.xpath("persName|name"))
    }


def _format_date(element: Any) -> str:
    """Return the `when` attribute, else the ISO date or year in the text, else the text."""
    text = element.get("when") or get_element_text(element)
    match = re.search(r"\b\d{4}(?:-\d\d\b){0,2}", text)
    return match[0] if match else text


def _format_name(element: Any) -> str:
    """Return a name as written or, if it is structured, with the forenames first."""
    name = next(element.iter("persName", "name"), element)
    parts = [get_element_text(part) for tag in _NAME_PARTS for part in name.findall(tag)]
    if name.find("surname") is not None and name.find("forename") is not None:
        return " ".join(filter(None, parts))
    exclusions = " or ".join(f"ancestor::{tag}" for tag in _NON_NAME_TAGS)
    separator = " " if parts else ""
    return " ".join(separator.join(name.xpath(f".//text()[not({exclusions})]")).split()).strip(", ")
