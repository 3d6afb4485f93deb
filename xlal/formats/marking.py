"""Tags as spans, for tools that take every word outside a span for O."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from xlal.formats.passages import NOT_LABELLED
from xlal.formats.records import locate
from xlal.progress import log
from xlal.text.sentence import Corpus, Sentence
from xlal.text.tags import Span, Tags, spans_in


def with_text(sentence: Sentence) -> tuple[str, Sequence[tuple[int, int]]]:
    """Its text and its words' offsets. Words that came without a text are joined by spaces."""
    if sentence.text is not None and sentence.offsets is not None:
        return sentence.text, sentence.offsets
    text = " ".join(sentence.words)
    return text, locate(sentence.words, text) or []


def word_spans(tags: Tags) -> list[Span]:
    """The entities, and a NOT_LABELLED span over each run of unknown words."""
    filled: list[str] = []
    for tag in tags:
        # The tail of a name whose start is unknown would be taken for a whole one.
        is_tail = tag is not None and tag[0] == "I" and filled[-1:] == [f"I-{NOT_LABELLED}"]
        filled.append(f"I-{NOT_LABELLED}" if tag is None or is_tail else tag)
    return spans_in(filled)


def in_characters(span: Span, offsets: Sequence[tuple[int, int]]) -> Span:
    return replace(span, start=offsets[span.start][0], stop=offsets[span.stop - 1][1])


def rows(corpus: Corpus) -> Iterator[tuple[Sentence, Tags]]:
    """Each sentence and its tags, which are unknown in a corpus that has none."""
    tags = corpus.tags or [(None,) * len(sentence) for sentence in corpus.sentences]
    return zip(corpus.sentences, tags, strict=True)


def warn_of_gaps(written: Sequence[Tags], tool: str) -> None:
    """Say what became of unknown words."""
    if partial := sum(None in tags for tags in written):
        log.warning(
            "%s has no tag for unknown, so unlabelled words are under spans labelled %s (sentences: %s). "
            "Delete such a span once its words are checked. xlal reads it as unknown; other programs will "
            "take it for a type.",
            *(tool, NOT_LABELLED, f"{partial:,}"),
        )


def warn_of_layers(corpus: Corpus, tool: str, held: Collection[str] = ()) -> None:
    if lost := [name for name in corpus.layers if name not in held]:
        log.warning(
            "%s output has no place for the %s tags. To keep them, write CoNLL, JSON or CSV.",
            *(tool, " and ".join(lost)),
        )
