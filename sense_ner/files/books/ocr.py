"""ALTO and hOCR, the output formats of OCR engines."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from .builder import ExtractedText, TextBuilder
from .markup import get_element_text
from .pages import Line, Page, add_pages

_HOCR_BLOCKS = frozenset(["ocr_par", "ocr_carea", "ocrx_block", "ocr_column"])
_HOCR_LINES = frozenset(["ocr_line", "ocrx_line", "ocr_header", "ocr_caption", "ocr_textfloat"])
_HOCR_OMITTED = frozenset(["ocr_pageno"])
_HOCR_PAGE_NUMBER = re.compile(r'\b([lp])pageno\s+"?(\w+)')


def extract_alto(root: Any) -> ExtractedText:
    pages, builder = [], TextBuilder()
    for number, element in enumerate(root.iter("Page"), start=1):
        page = Page(element.get("PRINTED_IMG_NR") or element.get("PHYSICAL_IMG_NR") or str(number))
        for block in element.iter("TextBlock"):
            if next(block.iterancestors("TopMargin", "BottomMargin"), None) is None:
                texts = filter(None, map(_get_alto_line, block.iter("TextLine")))
                page.lines += (Line(text, not index) for index, text in enumerate(texts))
        pages.append(page)
    add_pages(builder, pages)
    return builder.build_text({})


def _get_alto_line(line: Any) -> str:
    """A hyphenated word is replaced by its SUBS_CONTENT, on the line where it starts."""
    words, is_substituted = list[str](), False
    for element in line:
        if element.tag == "String":
            part = element.get("SUBS_TYPE") if element.get("SUBS_CONTENT") else None
            is_substituted = part == "HypPart1"
            if part != "HypPart2":
                words.append(element.get("SUBS_CONTENT" if is_substituted else "CONTENT", ""))
        elif element.tag == "HYP" and words and not is_substituted:
            words[-1] = words[-1].removesuffix("-") + "-"
    return " ".join(words).strip()


def extract_hocr(root: Element, builder: TextBuilder) -> bool:
    """Add the text of an hOCR document to `builder`. Return False if `root` has no hOCR page."""
    elements = [element for element in root.iter() if "ocr_page" in _get_classes(element)]
    pages = []
    for index, element in enumerate(elements):
        numbers = dict(_HOCR_PAGE_NUMBER.findall(element.get("title", "")))
        physical_index = int(numbers["p"]) if numbers.get("p", "").isdecimal() else 0
        number = numbers.get("l") or str((physical_index or index) + 1)
        pages.append(Page(number, [line for line in _iter_hocr_lines(element) if line.text]))
    add_pages(builder, pages)
    return bool(pages)


def _get_classes(element: Element) -> list[str]:
    return element.get("class", "").split()


def _iter_hocr_lines(page: Element) -> Iterator[Line]:
    stack, starts_block = list[Element | str | None](_reverse_content(page)), True
    while stack:
        node = stack.pop()
        if not isinstance(node, Element):
            yield Line((node or "").strip())
            continue
        classes = set(_get_classes(node))
        if classes & _HOCR_OMITTED or "ocr_page" in classes:
            continue
        starts_block |= node.tag == "p" or bool(classes & _HOCR_BLOCKS)
        if classes & _HOCR_LINES or any("ocrx_word" in _get_classes(child) for child in node):
            for word in node.iter():
                if "ocrx_word" in _get_classes(word):
                    word.tail = f" {word.tail or ''}"
            text = get_element_text(node)
            yield Line(text, starts_block)
            starts_block &= not text
        else:
            stack += _reverse_content(node)


def _reverse_content(element: Element) -> Iterator[Element | str | None]:
    for child in reversed(element):
        yield from (child.tail, child)
    yield element.text
