"""The text layer of a PDF file."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any

from ..errors import InputError, OnError
from ..sources import Source
from .builder import ExtractedText, TextBuilder
from .pages import Line, Page, add_pages
from .sections import get_title_key

_PDFIUM_LOCK = threading.Lock()
"""PDFium is not thread-safe, even for separate documents."""
# PDFium replaces a hyphen and the line break after it by U+FFFE or U+0002.
_LINE = re.compile(r"([^\s\ufffe\x02][^\r\n\ufffe\x02]*)([\ufffe\x02]?)")
_PARAGRAPH_SPACING_RATIO = 1.3
_MAX_LINE_SPACING_RATIO = 2.5
_MIN_LINE_SPACING = 4
"""In points. A smaller vertical step is a superscript or a subscript."""
_MAX_LISTED_PAGES = 10


def read_pdf(source: Source, on_error: OnError) -> Iterator[ExtractedText]:
    import pypdfium2 as pdfium

    pages, image_pages, size = [], [], 0
    with source.open_seekable() as stream, _PDFIUM_LOCK, pdfium.PdfDocument(stream) as pdf:
        for index in range(len(pdf)):
            with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
                size += text_page.count_chars()
                source.check_size(size, "the text")
                lines = _read_lines(text_page, pdfium.raw)
                pages.append(Page(pdf.get_page_label(index) or str(index + 1), lines))
                if not lines and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                    image_pages.append(pages[-1].number)
        _apply_outline(pdf, pages)
        fields = {
            key.lower(): pdf.get_metadata_value(key).strip("\0") for key in ("Title", "Author")
        }
    hint = "Add one with an OCR program such as OCRmyPDF"
    if not any(page.lines for page in pages):
        raise InputError(f"{source.name}: has no text layer. {hint}")
    if image_pages:
        numbers = ", ".join(image_pages[:_MAX_LISTED_PAGES])
        numbers += ", …" if len(image_pages) > _MAX_LISTED_PAGES else ""
        count = f"{len(image_pages)} of {len(pages)} pages ({numbers})"
        on_error(InputError(f"{source.name}: images but no text layer on {count}. {hint}"))
    builder = TextBuilder()
    add_pages(builder, pages)
    yield builder.build_text(fields)


def _read_lines(text_page: Any, api: Any) -> list[Line]:
    """A block starts after extra vertical space, at an indent, or where the font size changes."""
    lines, boxes = [], []
    for match in _LINE.finditer(text_page.get_text_range()):
        index = api.FPDFText_GetCharIndexFromTextIndex(text_page, match.start())
        left, bottom, _, top = text_page.get_charbox(max(index, 0), loose=True)
        lines.append(Line(match[1].strip() + "-" * len(match[2])))
        boxes.append((left, bottom, top - bottom))
    spacings = [above[1] - below[1] for above, below in pairwise(boxes)]
    # The 20th percentile is the spacing within a paragraph, even if most paragraphs are short.
    line_spacings = sorted(spacing for spacing in spacings if spacing > _MIN_LINE_SPACING) or [0]
    usual_spacing = line_spacings[(len(line_spacings) - 1) // 5]
    for index, spacing in enumerate(spacings, start=1):
        (previous_left, _, previous_height), (left, _, height) = boxes[index - 1 : index + 1]
        next_left = boxes[index + 1][0] if index + 1 < len(boxes) else previous_left
        limit = min(_PARAGRAPH_SPACING_RATIO * usual_spacing, _MAX_LINE_SPACING_RATIO * height)
        is_indented = left - max(previous_left, next_left) > height / 2
        is_resized = max(height, previous_height) > 1.3 * min(height, previous_height)
        lines[index].starts_block = not -height < spacing <= limit or is_indented or is_resized
    return lines


def _apply_outline(pdf: Any, pages: list[Page]) -> None:
    """Start each bookmark's section at the line that has its title, or at the top of its page."""
    for bookmark in pdf.get_toc():
        destination, title = bookmark.get_dest(), bookmark.get_title()
        index = destination.get_index() if destination else None
        if index is None or index >= len(pages):
            continue
        lines = [line for line in pages[index].lines if line.heading is None]
        key = get_title_key(title)
        matches = (line for line in lines if _is_title_match(key, get_title_key(line.text)))
        if line := next(matches, lines[0] if lines else None):
            line.heading = bookmark.level, title


def _is_title_match(title_key: str, line_key: str) -> bool:
    """A title can wrap, so the line may have only its start."""
    return title_key == line_key or (len(line_key) > 6 and title_key.startswith(line_key))
