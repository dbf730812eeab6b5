"""The `sense-ner` command. Each module here parses options and calls the library."""

import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from ..extras import MissingExtraError
from ..files.errors import InputError, escape_control_characters

COMMAND_SUMMARIES = {
    "tag": "Find the mentions in books, tables or web pages.",
    "report": "Turn tagged mentions into an HTML page and CSV files of counts.",
    "teach": "Teach a new label, or adapt SOUND and SMELL to your texts.",
    "suggest": "Choose the sentences that are most useful to label next.",
    "harvest": 'Collect the phrases that follow patterns such as "sound of".',
    "crowd": "Have people vote on harvested phrases.",
    "mix": "Extend the voted phrases with similar harvested ones.",
    "convert": "Make training data from labelled files or phrases.",
    "distill": "Label more training data with a fine-tuned transformer.",
    "vectors": "Make word vectors for the tagger to start from.",
    "clusters": "Induce word clusters for cluster_ner, and score it.",
}
"""The module `cli/NAME.py` defines command NAME, as a Typer `app` or else as `run_command`."""

_OPTION_BY_PARAMETER = {"overwrite=True": "--overwrite", "file_format must": "--format must"}
"""The library's errors name parameters. These are the ones whose option reads differently."""


def load_command(name: str) -> Any:
    """Import the module of a command, and return the Click command or group."""
    module = import_module(f".{name}", __name__)
    parent = typer.Typer(add_completion=False)
    if hasattr(module, "app"):
        parent.add_typer(module.app, name=name)
    else:
        parent.command(name)(module.run_command)
    return typer.main.get_group(parent).commands[name]


class LazyGroup(TyperGroup):
    """Lists placeholder commands, and imports only the module of the command that is invoked."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, summary in COMMAND_SUMMARIES.items():
            self.add_command(TyperCommand(name, help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMAND_SUMMARIES:
            self.add_command(load_command(args[0]))
        return super().resolve_command(ctx, args)


app = typer.Typer(
    cls=LazyGroup,
    callback=lambda: None,
    help="Find mentions of sounds and smells in text, and teach new concepts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app(prog_name="sense-ner")
    except (InputError, MissingExtraError, OSError) as error:
        message = str(error)
        for parameter, option in _OPTION_BY_PARAMETER.items():
            message = message.replace(parameter, option)
        sys.exit(f"Error: {escape_control_characters(message)}")
