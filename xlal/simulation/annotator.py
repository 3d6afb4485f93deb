"""A stand-in for the linguist. It alone holds the pool's gold tags."""

from collections.abc import Sequence

from xlal.learning.answers import Answer
from xlal.query.beliefs import Question
from xlal.text.tags import completed


class GoldAnnotator:
    def __init__(self, tags: Sequence[tuple[str, ...]]) -> None:
        self._tags = tags

    def answer(self, question: Question) -> Answer:
        """The tags of the words asked about, and of the rest of any entity that the question cuts."""
        tags = self._tags[question.sentence]
        start, stop = completed(tags, question.start, question.stop)
        return Answer(question, start, tags[start:stop])
