"""Tags as spans, for tools that take every word outside a span for O."""

from collections.abc import Iterator, Sequence

from xlal.formats.passages import NOT_LABELLED
from xlal.formats.records import locate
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


def character_spans(tags: Tags, offsets: Sequence[tuple[int, int]]) -> list[Span]:
    return [Span(offsets[span.start][0], offsets[span.stop - 1][1], span.type) for span in word_spans(tags)]


def rows(corpus: Corpus) -> Iterator[tuple[Sentence, Tags]]:
    """Each sentence and its tags, which are unknown in a corpus that has none."""
    tags = corpus.tags or [(None,) * len(sentence) for sentence in corpus.sentences]
    return zip(corpus.sentences, tags, strict=True)
