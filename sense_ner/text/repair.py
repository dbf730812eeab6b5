"""Markup and encoding damage inside plain text: HTML tags, HTML entities and mojibake."""

import html
import re
from contextlib import suppress

_TAG = re.compile(
    r"</?(?:(?P<block>p|div|h[1-6]|ul|ol|blockquote)|(?P<line>br|li)"
    r"|a|b|i|u|em|strong|span|font|code|sup|sub)(?:\s+[a-z-]+=[^<>\n]{0,500})?\s*/?>",
    re.IGNORECASE,
)
# A UTF-8 continuation byte, as Windows-1252 or Latin-1 decodes it.
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
ESCAPED_CHARACTER = (
    r"&(?:amp;)*(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8});"
    rf"|Ã¢â‚¬(?:â{_CONTINUATION}{{2}}|[ÂÅË]{_CONTINUATION})"
    rf"|[ÂÃÅ]{_CONTINUATION}|[âï]{_CONTINUATION}{{2}}|â€|ð{_CONTINUATION}{{3}}"
)
"""A pattern for an HTML entity, or for one UTF-8 character that was decoded as Windows-1252.

Quotes and dashes that were decoded in that way twice match too.
"""
_ESCAPED_CHARACTER = re.compile(ESCAPED_CHARACTER)
_CONTROL_BYTES = {ord(bytes([i]).decode("cp1252", "ignore") or chr(i)): i for i in range(128, 160)}


def mask_tags(text: str) -> str:
    """Replace common HTML tags with line breaks and word joiners of the same total length."""

    def get_mask(tag: re.Match[str]) -> str:
        line_breaks = "\n\n" if tag["block"] else "\n" if tag["line"] else ""
        return line_breaks.ljust(len(tag[0]), "\u2060")

    return _TAG.sub(get_mask, text) if "<" in text else text


def decode_escapes(text: str) -> tuple[str, list[int] | range]:
    """Return `text` without entities and mojibake, and the offset in `text` of each character.

    The offsets end with `len(text)`.
    """
    if not _ESCAPED_CHARACTER.search(text):
        return text, range(len(text) + 1)
    parts, offsets, end = list[str](), list[int](), 0
    for match in _ESCAPED_CHARACTER.finditer(text):
        character = _decode_character(match[0])
        if len(character) == 1:
            parts += text[end : match.start()], character
            offsets += range(end, match.start() + 1)
            end = match.end()
    return "".join(parts) + text[end:], [*offsets, *range(end, len(text) + 1)]


def _decode_character(escaped: str) -> str:
    if escaped[0] == "&":
        return html.unescape(re.sub(r"^&(?:amp;)+(?=.)", "&", escaped))
    if escaped == "â€":
        # The last byte of a closing quote has no Windows-1252 character, and is often dropped.
        return "”"
    with suppress(UnicodeError):
        decoded = escaped.translate(_CONTROL_BYTES).encode("latin-1").decode()
        return decoded if len(decoded) == 1 else _decode_character(decoded)
    return escaped
