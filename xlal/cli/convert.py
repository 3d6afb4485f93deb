"""`xlal convert`."""

from pathlib import Path
from typing import Annotated

import typer

from xlal import formats
from xlal.api.taggers import convert_file
from xlal.cli.reading import Column, Encoding, Format, TagNames, reading
from xlal.formats.writing import Written
from xlal.text.sentence import Corpus

Input = Annotated[
    str,
    typer.Argument(metavar="INPUT", help="A file, a folder, or owner/name:config:split on the Hub."),
]
To = Annotated[
    str | None, typer.Option(metavar="NAME", help=f"The output's format: {', '.join(formats.WRITE_FORMATS)}.")
]


def convert(
    source: Input,
    output: Annotated[
        Path,
        typer.Argument(
            metavar="OUTPUT",
            help="A .conll, .jsonl, .json, .csv, .tsv, .parquet, .ann or .spacy file, or a folder.",
        ),
    ],
    to: To = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    tag_names: TagNames = None,
    column: Column = None,
) -> None:
    """Write a corpus or a text in another format, with clean IOB2 tags."""
    report_written(
        convert_file(source, output, to=to, **reading(format, encoding, tag_names, column)), output
    )


def report_written(held: Corpus | Written, output: Path) -> None:
    written = Written().add(held) if isinstance(held, Corpus) else held
    tags = "no tags" if written.types is None else f"types: {', '.join(written.types) or 'none'}"
    typer.echo(f"Wrote {output} (sentences: {written.sentences:,}; words: {written.words:,}; {tags}).")
