"""The reading text of a TEI document, according to the P5 guidelines."""

import re
from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping
from typing import Any

from .builder import CLOSING_PUNCTUATION, ExtractedText, Separator, TextBuilder
from .marks import is_note_mark
from .markup import TreeExtractor
from .sections import get_heading_level, normalize_label
from .tei_header import XML_ID, get_header_fields, get_speaker_names

DOCUMENT_TAGS = ("TEI", "TEI.2", "tei")
CORPUS_TAGS = ("teiCorpus", "teiCorpus.2")

_BLOCK_TAGS = """
    ab argument back body byline castItem cell closer dateline docAuthor docImprint docTitle
    epigraph figure front head item lg list opener p postscript row salute signed speaker table
    text titlePage titlePart trailer zone
"""
_SEPARATORS = dict.fromkeys(_BLOCK_TAGS.split(), Separator.PARAGRAPH)
_SEPARATORS |= dict.fromkeys(["addrLine", "line"], Separator.LINE)
_SEPARATORS |= dict.fromkeys(["s", "w", "label", "forename", "surname"], Separator.WORD)
_OMITTED_NAMES = """
    teiHeader facsimile standOff del surplus am figDesc desc certainty precision respons index
    interp interpGrp spanGrp linkGrp listApp witDetail wit fs metamark binaryObject
"""
_OMITTED_TAGS = frozenset(_OMITTED_NAMES.split())
_OMITTED_WORD_TAGS = {"note", "fw", "space", "pause", "vocal", "kinesic", "incident"}
"""Elements that are omitted and separate the words around them."""
_MILESTONE_TAGS = frozenset(["pb", "lb", "cb", "gb", "milestone"])
_DIVISION_TAGS = frozenset(["div", *(f"div{level}" for level in range(8))])
_SECTION_UNITS = {
    "book": 1,
    "part": 1,
    "act": 1,
    "chapter": 2,
    "canto": 2,
    "scene": 2,
    "section": 3,
}
_CHOICES = ("corr", "reg", "expan", "ex")
_LETTER_EXTENT = re.compile("letter|char")


def extract_tei(root: Any) -> Iterator[ExtractedText]:
    """Yield one text for a TEI element, or one for each TEI element of a corpus."""
    speaker_names = get_speaker_names(root)
    documents = list(root.iter(*DOCUMENT_TAGS))
    if len(documents) > 1:
        documents = [doc for doc in documents if doc.xpath("text|sourceDoc")]
    for number, document in enumerate(documents, start=1):
        extractor = _TeiExtractor(TextBuilder())
        extractor.speaker_names = ChainMap(get_speaker_names(document), speaker_names)
        for part in document.findall("text") or document.findall("sourceDoc") or [document]:
            extractor.extract_text(part)
        is_only_document = document is root and len(documents) == 1
        name = "" if is_only_document else document.get(XML_ID) or str(number)
        yield extractor.builder.build_text(get_header_fields(document.find("teiHeader")), name)


class _TeiExtractor(TreeExtractor):
    def __init__(self, builder: TextBuilder, *, is_label: bool = False) -> None:
        super().__init__(builder, is_label=is_label)
        self.speaker_names: Mapping[str, str] = {}
        self._depth = 0
        self._division_counts = Counter[tuple[Any, str]]()
        self._line_number: int | None = None
        """The number of the previous verse line, or None if lines are not being counted."""

    def visit_element(self, element: Any) -> Iterator[Any]:
        builder, tag = self.builder, element.tag
        if tag in _OMITTED_TAGS or (tag in DOCUMENT_TAGS and element.find("text") is not None):
            return
        if tag in _OMITTED_WORD_TAGS:
            builder.add_separator(Separator.WORD)
        elif tag in _MILESTONE_TAGS:
            self._read_milestone(element)
        elif tag == "gap":
            if not _LETTER_EXTENT.search(element.get("unit", "") + element.get("extent", "")):
                builder.add_separator(Separator.WORD)
        elif tag == "g" and element.get("ref", "").startswith("char:EOL"):
            builder.join_words()
        elif tag in ("choice", "app", "subst", "rdgGrp"):
            yield from _select_readings(element)
        elif tag in _DIVISION_TAGS:
            yield from self._visit_division(element)
        elif tag in ("sp", "u", "stage"):
            yield from self._visit_speech(element)
        elif tag == "l":
            yield from self._visit_line(element)
        elif tag == "expan" and len(element) and not element.xpath("text()[normalize-space()]"):
            yield from element
        elif not (tag == "ref" and is_note_mark(self.extract_label(element))):
            separator = _SEPARATORS.get(tag, Separator.NONE)
            builder.add_separator(separator)
            join = element.get("join") if tag in ("w", "pc") else None
            is_closing = tag == "pc" and (element.text or "").startswith(CLOSING_PUNCTUATION)
            if is_closing or join in ("left", "both"):
                builder.join_words()
            yield from self.visit_content(element)
            builder.add_separator(separator)
            if join in ("right", "both"):
                builder.join_words()
            if separator == Separator.PARAGRAPH:
                builder.citation.line = ""

    def _read_milestone(self, element: Any) -> None:
        builder, number = self.builder, normalize_label(element.get("n", ""))
        unit = {"pb": "page", "lb": "line"}.get(element.tag) or element.get("unit", "")
        if element.get("break") == "no":
            builder.remove_final_hyphen()
            builder.join_words()
        else:
            is_followed_by_punctuation = (element.tail or "").startswith(CLOSING_PUNCTUATION)
            builder.add_separator(Separator.WORD if is_followed_by_punctuation else Separator.WRAP)
        if unit == "page":
            builder.citation.page = number
        elif unit == "line" and (number or element.getparent().tag != "l"):
            builder.citation.line = number
        elif unit in _SECTION_UNITS and number:
            level = 4 * self._depth + _SECTION_UNITS[unit]
            builder.citation.open_section(level, f"{unit} {number}")

    def _visit_division(self, element: Any) -> Iterator[Any]:
        self._depth += 1
        builder, level = self.builder, 4 * self._depth
        head = element.find("head")
        title = "" if head is None else self.extract_label(head)
        division_type, number = element.get("type", "").replace("_", " "), element.get("n")
        key = element.getparent(), division_type
        self._division_counts[key] += 1
        if not title and not number and division_type in _SECTION_UNITS:
            number = str(self._division_counts[key])
        if number and get_heading_level(title) is None and number not in title.split():
            title = ": ".join(filter(None, [f"{division_type or 'section'} {number}", title]))
        builder.add_separator(Separator.PARAGRAPH)
        builder.citation.close_sections(level)
        builder.citation.open_section(level, title or division_type)
        # Counted numbers would be arbitrary for verse that is quoted in prose or mixed with it.
        is_verse = element.find("p") is None and element.find("sp") is None
        self._line_number = 0 if is_verse else None
        yield from self.visit_content(element)
        builder.add_separator(Separator.PARAGRAPH)
        builder.citation.close_sections(level)
        self._depth, self._line_number = self._depth - 1, None

    def _visit_speech(self, element: Any) -> Iterator[Any]:
        citation = self.builder.citation
        outer_speaker, label = citation.speaker, element.find("speaker")
        if element.tag == "stage":
            citation.speaker = ""
        elif label is not None:
            citation.speaker = self.extract_label(label)
        else:
            ids = [reference.lstrip("#") for reference in element.get("who", "").split()]
            citation.speaker = " and ".join(self.speaker_names.get(id_) or id_ for id_ in ids)
        self.builder.add_separator(Separator.PARAGRAPH)
        yield from self.visit_content(element)
        self.builder.add_separator(Separator.PARAGRAPH)
        citation.speaker = outer_speaker
        if element.tag != "stage":
            citation.line = ""

    def _visit_line(self, element: Any) -> Iterator[Any]:
        number = normalize_label(element.get("n", ""))
        if number:
            self._line_number = int(number) if number.isdecimal() else None
        elif self._line_number is not None:
            self._line_number += element.get("part") not in ("M", "F")
            number = str(self._line_number)
        self.builder.citation.line = number
        self.builder.add_separator(Separator.LINE)
        yield from self.visit_content(element)
        self.builder.add_separator(Separator.LINE)
        self.builder.citation.line = ""


def _select_readings(element: Any) -> list[Any]:
    """Return the children that belong to the reading text. Whitespace between them does not."""
    children = list(element)
    if element.tag == "subst":
        return children
    if element.tag == "choice":
        return ([child for child in children if child.tag in _CHOICES] or children)[:1]
    return (element.xpath("lem|rdgGrp[.//lem]") or element.xpath("rdg|rdgGrp"))[:1]
