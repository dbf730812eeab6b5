"""The encoding of text that declares none."""

import re

import chardet

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")
# Multibyte UTF-8, and Mac Roman's apostrophe, opening quote and "é".
_NOT_CP1252 = re.compile(
    rb"[\xc2-\xf4][\x80-\xbf]+(?<![\xe0-\xf4][\x80-\xbf])|\xd5(?=[a-z])|\xd2(?=[a-z])|\x8e(?<=[a-z].)"
)
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


def detect_encoding(data: bytes) -> str | None:
    """Return the name of a Unicode encoding or Windows-1252, or None for binary data.

    Windows-1252 decodes almost any bytes, so chardet returns it for UTF-8 with one invalid byte.
    It is rejected if it would garble a third of the non-ASCII runs. Decoding as UTF-8 then fails
    at the invalid byte.
    """
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)[
        "encoding"
    ]
    is_garbled = encoding == "Windows-1252" and (
        3 * _NOT_CP1252.subn(b"", data)[1] >= _NON_ASCII_RUN.subn(b"", data)[1]
    )
    return "utf-8" if is_garbled or encoding == "ascii" else encoding


def find_invalid_byte(text: str) -> int | None:
    """Return the first byte that `errors="surrogateescape"` could not decode, if any."""
    match = None if text.isascii() else _ESCAPED_BYTE.search(text)
    return ord(match[0]) - 0xDC00 if match else None


def describe_invalid_byte(byte: int, encoding: str) -> str:
    return f"byte 0x{byte:02X} is not valid {encoding.upper()}. Save the file as UTF-8"
