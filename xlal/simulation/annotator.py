"""A stand-in for the linguist. It alone holds the pool's gold tags."""

from collections.abc import Sequence

from xlal.learning.answers import Answer
from xlal.query.beliefs import Question


class GoldAnnotator:
    def __init__(self, tags: Sequence[tuple[str, ...]]) -> None:
        self._tags = tags

    def answer(self, question: Question) -> Answer:
        """The tags of the words asked about, and of the rest of any entity that the question cuts."""
        tags, start, stop = self._tags[question.sentence], question.start, question.stop
        while start > 0 and tags[start].startswith("I-"):
            start -= 1
        while stop < len(tags) and tags[stop].startswith("I-"):
            stop += 1
        return Answer(question, start, tags[start:stop])
