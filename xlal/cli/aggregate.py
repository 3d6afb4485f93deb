"""`xlal aggregate`."""

from pathlib import Path
from typing import Annotated

import typer

from xlal import api
from xlal.cli.convert import To, report_written
from xlal.cli.reading import Encoding, TagNames, split_names
from xlal.text.spelling import printable


def aggregate(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT",
            help="JSON lines with tokens and each of the workers' tags, or a word and several tags a line.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Its extension names the format.")],
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="hmm-context (the default), hmm-crowd, dawid-skene, two-coin or majority."
        ),
    ] = None,
    to: To = None,
    encoding: Encoding = "utf-8",
    tag_names: TagNames = None,
) -> None:
    """Make one set of tags from several people's, and estimate how accurate each of them is."""
    found = api.aggregate(
        source, out, method=method, to=to, encoding=encoding, tag_names=split_names(tag_names)
    )
    agreement = found.agreement
    typer.echo(
        f"Agreement on the {agreement.words:,} words with two labels or more: "
        f"span F1 {_shown(agreement.f1, '.1f')}, Krippendorff's alpha {_shown(agreement.alpha, '.3f')}."
    )
    width = max(map(len, ["Annotator", *found.annotators]))
    typer.echo(f"{'Annotator':{width}}      Words  Estimated accuracy  Span F1 against the result")
    for name, each in found.annotators.items():
        accuracy, f1 = _shown(each.accuracy, ".1%"), _shown(each.f1, ".1f")
        typer.echo(f"{printable(name):{width}} {each.words:10,} {accuracy:>19} {f1:>27}")
    report_written(found.corpus, out)


def _shown(value: float | None, style: str) -> str:
    return "undefined" if value is None else f"{value:{style}}"
