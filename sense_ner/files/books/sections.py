"""Headings, and the citation label that results from them."""

import re
import textwrap
from dataclasses import dataclass, field

MAX_LABEL_LENGTH = 80
CHAPTER_LEVEL = 4

_MAX_LEVEL = 6
_MAX_CITED_SECTIONS = 8
_LEVELS = {"volume": 1, "vol.": 1, "book": 2, "part": 2, "act": 3, "scene": 5, "section": 5}
_LEVELS |= dict.fromkeys(["chapter", "chap.", "canto", "letter", "stave"], CHAPTER_LEVEL)
_ROMAN_NUMERAL = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXLC])"
_NUMBER_WORDS = """
    one two three four five six seven eight nine ten eleven twelve first second third fifth eighth
    ninth twelfth last (?:thir|four|fif|six|seven|eigh|nine)teen
    (?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ie)
"""
_NUMBER = rf"\d{{1,4}}|{_ROMAN_NUMERAL}|(?:{'|'.join(_NUMBER_WORDS.split())})(?:th)?(?:-\w+)?"
_NUMBERED_HEADING = re.compile(
    rf"(?i:({'|'.join(map(re.escape, _LEVELS))})\.? +(?:the +)?(?:{_NUMBER}))"
    r"(?:$|[.:]| *[—–-]| +(?![a-z]))"
)
_NUMERAL_HEADING = re.compile(rf"{_ROMAN_NUMERAL}\.?")
_UNNUMBERED_HEADING = re.compile(
    r"(?i:preface|foreword|introduction|prologue|epilogue|conclusion|afterword|appendix)\.?"
)
_ACT_AND_SCENE = re.compile(r"(act\.? \w+)\W+(scene\b.*)", re.IGNORECASE)
_NON_SECTION_HEADING = re.compile(r"by\b(?! the\b)|.*project gutenberg", re.IGNORECASE)


def get_heading_level(line: str) -> int | None:
    """Return the level of a conventional heading such as "CHAPTER IV", or None for other text."""
    if len(line) > MAX_LABEL_LENGTH or not line[:1].isupper():
        return None
    if match := _NUMBERED_HEADING.match(line):
        return _LEVELS.get(match[1].lower())
    if _NUMERAL_HEADING.fullmatch(line):
        return CHAPTER_LEVEL + 2
    return CHAPTER_LEVEL if _UNNUMBERED_HEADING.fullmatch(line) else None


def normalize_label(text: str) -> str:
    """Collapse whitespace, strip final punctuation and truncate to `MAX_LABEL_LENGTH`."""
    label = " ".join(text.replace("\u2060", "").split())
    if len(label) > MAX_LABEL_LENGTH:
        label = textwrap.shorten(label, MAX_LABEL_LENGTH, placeholder="…")
    return label.rstrip(".,:; ")


def get_title_key(title: str) -> str:
    """Return the case-folded letters of `title`, for comparison."""
    return re.sub(r"[\W\d]+", "", title.casefold())


@dataclass
class CitationState:
    """The parts of the citation at a reader's current position."""

    sections: list[tuple[int, str]] = field(default_factory=list)
    """The level and title of each open section, outermost first."""
    page: str = ""
    line: str = ""
    speaker: str = ""

    def close_sections(self, level: int) -> None:
        """Close the sections at `level` and deeper."""
        self.sections = [section for section in self.sections if section[0] < level]

    def open_section(self, level: int, title: str, *, follows_heading: bool = False) -> None:
        """If `follows_heading`, a title that follows a numbered heading is appended to it."""
        title, self.speaker = normalize_label(title), ""
        if not title or _NON_SECTION_HEADING.match(title):
            return
        if match := _ACT_AND_SCENE.fullmatch(title):
            self.open_section(level, match[1])
            level, title = max(level, _LEVELS["scene"]), match[2]
        if follows_heading and self.sections and get_heading_level(title) is None:
            previous_level, previous_title = self.sections[-1]
            if get_heading_level(previous_title) and len(previous_title.split()) <= 3:
                level, title = previous_level, f"{previous_title}: {title}"
        self.close_sections(level)
        self.sections = [*self.sections, (level, title)][-_MAX_CITED_SECTIONS:]

    def replace_sections(self, title: str) -> None:
        """Make `title` the only open section, until the next heading of any level."""
        self.sections = []
        self.open_section(_MAX_LEVEL, title)

    def format_label(self) -> str:
        """Return the citation without the speaker."""
        parts = [title for _, title in self.sections]
        if self.page:
            parts.append(f"page {self.page}")
        if self.line:
            parts.append(f"line {self.line}")
        return ", ".join(parts)
