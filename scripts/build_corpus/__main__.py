"""`python -m scripts.build_corpus OUTPUT_DIRECTORY`"""

import json
import shutil
from pathlib import Path
from typing import Annotated

import typer

from sense_ner.files.atomic import write_atomically
from sense_ner.files.errors import InputError

from .checkout import check_out_files
from .manifest import CorpusSource, read_manifest

MANIFEST_DIRECTORY = Path(__file__).resolve().parents[2] / "assets" / "corpus"

app = typer.Typer(add_completion=False)


@app.command()
def build_corpus(
    output_directory: Path,
    cache_directory: Annotated[
        Path, typer.Option(help="Stores the checkouts and each source's extracted text.")
    ] = Path("corpus/cache"),
    base_url: Annotated[
        str, typer.Option(help="The URL or directory that contains OWNER/NAME repositories.")
    ] = "https://github.com",
    exclude: Annotated[list[str] | None, typer.Option(help="A source to omit.")] = None,
    overwrite: Annotated[bool, typer.Option(help="Replace existing output files.")] = False,
    manifest_directory: Path = MANIFEST_DIRECTORY,
) -> None:
    """Download the source repositories and write their text as JSONL. Rerun it to resume."""
    sources = {source.name: source for source in read_manifest(manifest_directory)}
    if unknown := set(exclude or ()) - sources.keys():
        message = f"{min(unknown)!r} is not one of {', '.join(sources)}"
        raise typer.BadParameter(message, param_hint="--exclude")
    if cache_directory.resolve().is_relative_to(output_directory.resolve()):
        message = f"{cache_directory} is inside the output directory {output_directory}"
        raise typer.BadParameter(message, param_hint="--cache-directory")
    selected_sources = [source for name, source in sources.items() if name not in (exclude or ())]
    output_paths = {s.output: output_directory / f"{s.output}.jsonl" for s in selected_sources}
    if not overwrite and (existing := next(filter(Path.exists, output_paths.values()), None)):
        raise typer.BadParameter(f"{existing} exists. Delete it, or pass --overwrite")
    if Path(base_url).is_dir():
        base_url = Path(base_url).resolve().as_uri()

    parts: dict[str, list[Path]] = {}
    failed_sources = []
    for source in selected_sources:
        typer.echo(f"Extracting {source.name}", err=True)
        try:
            part = extract_source(source, base_url, cache_directory)
            parts.setdefault(source.output, []).append(part)
        except (InputError, OSError) as error:
            typer.echo(f"{source.name}: {error}", err=True)
            failed_sources.append(source.name)
    if failed_sources:
        typer.echo(
            f"Failed sources: {', '.join(failed_sources)}. {output_directory} is unchanged. "
            "Rerun the command to retry them, or omit each with --exclude NAME",
            err=True,
        )
        raise typer.Exit(1)
    for name, paths in parts.items():
        concatenate_files(paths, output_paths[name])
    typer.echo(f"Wrote {len(parts)} files to {output_directory}")


def extract_source(source: CorpusSource, base_url: str, cache_directory: Path) -> Path:
    """Return the cached JSONL file of `source`, creating it if necessary."""
    path = cache_directory / f"{source.name}-{source.compute_digest()}.jsonl"
    if path.exists():
        return path
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="\n") as stream,
    ):
        for repository, commit in source.commits.items():
            directory = cache_directory / source.name / repository
            url = f"{base_url.rstrip('/')}/{repository}"
            check_out_files(url, commit, source.files[repository], directory)
            for document in source.extract_documents(repository, directory):
                stream.write(json.dumps(document, ensure_ascii=False) + "\n")
    return path


def concatenate_files(paths: list[Path], output_path: Path) -> None:
    with write_atomically(output_path) as temporary_path, temporary_path.open("wb") as output:
        for path in paths:
            with path.open("rb") as stream:
                shutil.copyfileobj(stream, output)


if __name__ == "__main__":
    app()
