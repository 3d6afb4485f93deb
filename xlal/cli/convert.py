"""`xlal convert`."""

from pathlib import Path
from typing import Annotated

import typer

from xlal import formats
from xlal.cli.reading import Column, Encoding, Format, TagNames, split_names


def convert(
    source: Annotated[
        str,
        typer.Argument(
            metavar="INPUT", help="A file, a datasets folder, or owner/name:config:split on the Hub."
        ),
    ],
    output: Annotated[
        Path,
        typer.Argument(
            metavar="OUTPUT",
            help="A .conll, .jsonl, .json, .csv, .tsv or .parquet file, or a folder for datasets.",
        ),
    ],
    to: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"The output's format: {', '.join(formats.WRITE_FORMATS)}."),
    ] = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    tag_names: TagNames = None,
    column: Column = None,
) -> None:
    """Write a corpus or a text in another format, with clean IOB2 tags."""
    formats.check_writable(output, to)
    corpus = formats.read(
        source, format=format, encoding=encoding, tag_names=split_names(tag_names), column=column
    )
    formats.write(corpus, output, format=to)
    tags = "no tags" if corpus.tags is None else f"types: {', '.join(corpus.types) or 'none'}"
    typer.echo(
        f"Wrote {output} (sentences: {len(corpus):,}; words: {sum(map(len, corpus.sentences)):,}; {tags})."
    )
