"""Several people's labels for one text, made into one corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xlal import formats
from xlal.api.arguments import check_output

if TYPE_CHECKING:
    from xlal.aggregation.summary import Aggregation


def aggregate(
    input: str | Path,
    out: str | Path | None = None,
    *,
    method: str | None = None,
    to: str | None = None,
    encoding: str = "utf-8",
    tag_names: Sequence[str] | None = None,
) -> "Aggregation":
    """The aggregated corpus, the annotators' agreement and their accuracies. With `out`, write the corpus."""
    from xlal.aggregation import methods
    from xlal.aggregation.reading import read_crowd
    from xlal.aggregation.summary import Aggregation

    methods.method_named(method := method or methods.DEFAULT)
    if out is not None:
        check_output(input, out, to)
    found = Aggregation.of(read_crowd(input, encoding=encoding, tag_names=tag_names), method)
    if out is not None:
        formats.write(found.corpus, out, format=to)
    return found
