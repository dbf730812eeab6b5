"""Write docs/cli.md from the Typer app. A test fails if the page is out of date."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sense_ner.cli import COMMAND_SUMMARIES, load_command

PAGE = Path(__file__).parent.parent / "docs" / "cli.md"
INTRODUCTION = """\
# Command reference

Run a command as `sense-ner COMMAND` or `python -m sense_ner COMMAND`. Each one takes `--help`.
`python scripts/write_cli_reference.py` generates this page.

| Exit status | Meaning |
|---|---|
| 0 | The command succeeded |
| 1 | An input is invalid or the job failed. The message says why |
| 2 | An argument or option is invalid |
| 3 | `tag` or `harvest` wrote its output, without the files and records that it named as skipped |
"""


def format_parameter(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        names = [parameter.name.upper() + ("..." if parameter.nargs == -1 else "")]
    else:
        names = [*parameter.opts, *parameter.secondary_opts]
    default = parameter.default
    if parameter.required:
        default = "required"
    elif getattr(parameter, "secondary_opts", None):
        default = f"`{names[0 if default else -1]}`"
    elif default is None or default is False or default in ("", (), []):
        default = ""
    else:
        default = f"`{default.as_posix() if isinstance(default, Path) else default}`"
    description = " ".join((parameter.help or "").split())
    if getattr(parameter, "multiple", False) and "repeat" not in description.lower():
        description += " May be repeated."
    cells = ", ".join(f"`{name}`" for name in names), default, description.strip()
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def render_command(name: str, command: Any) -> Iterator[str]:
    yield f"\n{'#' * (len(name.split()) + 1)} {name}\n"
    yield (command.help or "").strip()
    if parameters := [p for p in command.params if not getattr(p, "hidden", False)]:
        yield "\n| Argument or option | Default | Meaning |\n|---|---|---|"
        yield from map(format_parameter, parameters)
    for subcommand_name, subcommand in getattr(command, "commands", {}).items():
        yield from render_command(f"{name} {subcommand_name}", subcommand)


def render_reference() -> str:
    lines = [INTRODUCTION, "| Command | Purpose |\n|---|---|"]
    lines += (f"| [`{name}`](#{name}) | {text} |" for name, text in COMMAND_SUMMARIES.items())
    for name in COMMAND_SUMMARIES:
        lines += render_command(name, load_command(name))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render_reference(), encoding="utf-8", newline="\n")
