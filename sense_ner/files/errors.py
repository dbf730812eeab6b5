"""The errors for invalid input."""

import os
import re
import warnings
from collections.abc import Callable
from pathlib import Path

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class InputError(ValueError):
    """Invalid input. The CLI prints the message without a traceback.

    Messages quote file names and contents, so control characters in them are escaped.
    """

    line: int | None = None
    """Set if the error concerns one record and not the whole file."""
    record_count: int = 1
    """The number of consecutive records that the error concerns, if `line` is set."""

    def __init__(self, message: str) -> None:
        super().__init__(escape_control_characters(message))

    @classmethod
    def from_line(
        cls, path: Path | str, line: int, message: str, *, unit: str = "line"
    ) -> InputError:
        error = cls(f"{path}, {unit} {line}: {message}")
        error.line = line
        return error


class OutputExistsError(InputError):
    """An output exists and `overwrite` is false."""


class InputWarning(UserWarning):
    """A file or record was skipped, or the input may distort the counts."""


OnError = Callable[[InputError], None]
"""Called for each invalid record or file. If it returns, the reader continues with the next."""


def raise_error(error: InputError) -> None:
    raise error


def report_omission(error: InputError, on_error: OnError) -> None:
    """Report valid input that is not read, such as a sheet of notes. `raise_error` only warns."""
    if on_error is raise_error:
        warnings.warn(str(error), stacklevel=2)
    else:
        on_error(error)


def warn_about_input(message: str) -> None:
    """Issue an `InputWarning` that points at the first caller outside this package."""
    package_prefix = f"{Path(__file__).parents[1]}{os.sep}"
    warnings.warn(message, InputWarning, skip_file_prefixes=(package_prefix,))


def escape_control_characters(text: str) -> str:
    """Replace control characters, bidirectional overrides and surrogates by Python escapes."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)
