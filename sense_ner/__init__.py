"""Find mentions of sounds, smells and other taught concepts in text, with spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Each public name is imported on first use, because importing spaCy and torch takes seconds.
_MODULE_BY_NAME = {
    "InputError": "files.errors",
    "InputWarning": "files.errors",
    "Mention": "schema",
    "TagSummary": "api",
    "build_report": "report.build",
    "compare_groups": "report.frames",
    "count_mentions": "report.frames",
    "list_relations": "report.frames",
    "measure_groups": "report.frames",
    "suggest_sentences": "teaching.suggestion",
    "tag_dataframe": "api",
    "tag_files": "api",
    "tag_texts": "api",
    "teach_concept": "teaching.concept",
}
__all__ = [*_MODULE_BY_NAME]

if TYPE_CHECKING:
    from .api import TagSummary as TagSummary
    from .api import tag_dataframe as tag_dataframe
    from .api import tag_files as tag_files
    from .api import tag_texts as tag_texts
    from .files.errors import InputError as InputError
    from .files.errors import InputWarning as InputWarning
    from .report.build import build_report as build_report
    from .report.frames import compare_groups as compare_groups
    from .report.frames import count_mentions as count_mentions
    from .report.frames import list_relations as list_relations
    from .report.frames import measure_groups as measure_groups
    from .schema import Mention as Mention
    from .teaching.concept import teach_concept as teach_concept
    from .teaching.suggestion import suggest_sentences as suggest_sentences


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_BY_NAME[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
