"""`xlal convert`."""

from pathlib import Path
from typing import Annotated

import typer

from xlal import api, formats
from xlal.cli.reading import Column, Encoding, Format, TagNames, reading
from xlal.text.sentence import Corpus

Input = Annotated[
    str,
    typer.Argument(
        metavar="INPUT", help="A file, a datasets or brat folder, or owner/name:config:split on the Hub."
    ),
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
    report_written(api.convert(source, output, to=to, **reading(format, encoding, tag_names, column)), output)


def report_written(corpus: Corpus, output: Path) -> None:
    tags = "no tags" if corpus.tags is None else f"types: {', '.join(corpus.types) or 'none'}"
    typer.echo(
        f"Wrote {output} (sentences: {len(corpus):,}; words: {sum(map(len, corpus.sentences)):,}; {tags})."
    )
