"""An answer in the making: the tags given so far, and the selected words.

page/draft.js is its twin for the browser, and one table of cases tests both.
"""

from xlal.project.views import View
from xlal.text.tags import OUTSIDE, Span, Tags, completed, spans_in, tags_for


def span_at(tags: Tags | None, word: int) -> tuple[int, int] | None:
    """The name, or the one plain word, that `word` is in."""
    return completed(tags, word, word + 1) if tags and tags[word] else None


class Draft:
    def __init__(self, question: View) -> None:
        self.question = question
        self.whole: bool = question["whole"]
        self.asked: tuple[int, int] = question["start"], question["stop"]
        self.several: bool = question["several"]  # Then the answer waits for Enter.
        self.tags = list(question["known" if self.whole and not any(question["tags"]) else "tags"])
        guess = question["guess"] and question["guess"][question["start"]]
        self.guess: str | None = guess and (guess[2:] or guess)
        self.past: list[list[str | None]] = []
        self.go_home()

    @property
    def on_asked(self) -> bool:
        return self.start < self.asked[1] and self.stop > self.asked[0]

    @property
    def suggested(self) -> list[str | None]:
        """The guessed names that no label overlaps."""
        tags: list[str | None] = [None] * len(self.tags)
        for span in spans_in(guess := self.question["guess"] or ()):
            words = slice(span.start, span.stop)
            if not any([*self.tags[words], *self.question["known"][words]]):
                tags[words] = guess[words]
        return tags

    def go_home(self) -> None:
        start, stop = self.asked
        # Words from a search, with no guess or answer, are likely to be one name.
        if self.whole or (self.several and (self.question["guess"] or any(self.tags))):
            self._rest_from(start)
            return
        spans = (span_at(tags, start) for tags in (self.tags, self.question["guess"], self.question["known"]))
        self.start, self.stop = next(filter(None, spans), (start, stop))
        self.moved = False

    def _rest_from(self, word: int) -> None:
        """On the next guessed name, or else on this word."""
        suggested = self.suggested
        word = next((at for at in range(word, len(suggested)) if suggested[at]), min(word, self.asked[1] - 1))
        self.start, self.stop = self._name_at(word)
        self.moved = False

    def _name_at(self, word: int) -> tuple[int, int]:
        """Among several words, a name is selected whole, except in a held-out or imported sentence."""
        by_names = self.question["guess"] if self.whole else True
        spans = (span_at(tags, word) for tags in (self.tags, self.suggested) if self.several and by_names)
        return next(filter(None, spans), (word, word + 1))

    def select(self, start: int, stop: int) -> None:
        if 0 <= start < stop <= len(self.tags):
            self.start, self.stop, self.moved = start, stop, True

    def move_edge(self, side: str, by: int) -> None:
        """Move the left or right edge by a word, outwards (1) or inwards (-1), as they are on the screen."""
        if (side == "left") != self.question["rtl"]:
            self.select(self.start - by, self.stop)
        else:
            self.select(self.start, self.stop + by)

    def step(self, by: int) -> None:
        word = self.stop if by > 0 else self.start - 1
        if 0 <= word < len(self.tags):
            self.select(*self._name_at(word))

    def back(self) -> None:
        """Take back the last change to the tags."""
        self.tags = self.past.pop() if self.past else self.tags

    def clear(self, words: tuple[int, int] | None = None) -> None:
        self.past.append(list(self.tags))
        for word in range(*words or (self.start, self.stop)):
            if span := span_at(self.tags, word):
                self.tags[slice(*span)] = [None] * (span[1] - span[0])

    def label(self, label: str) -> bool:
        """Label the selection, and say whether that answers the question.

        Until the selection is moved it is only the guess, and "not a name" speaks of the asked words alone.
        """
        only_asked = label == OUTSIDE and not (self.moved or self.several)
        start, stop = self.asked if only_asked else (self.start, self.stop)
        self.clear((start, stop))
        self.tags[start:stop] = tags_for(
            [] if label == OUTSIDE else [Span(0, stop - start, label)], stop - start
        )
        if self.several:
            self._rest_from(stop)
            return False
        if self.on_asked:
            return True
        self.go_home()
        return False

    @property
    def accepting(self) -> str | None:
        """What Enter would do: `finish`, `keep`, `guess`, `return`, or nothing."""
        if self.several or not self.on_asked:
            return "finish" if self.several else "return"
        if self.tags[self.asked[0]]:
            return None if self.moved else "keep"
        return "guess" if self.guess and not (self.guess == OUTSIDE and self.moved) else None

    def accept(self) -> bool:
        action = self.accepting
        if action == "finish":
            self.past.append(self.tags)
            self.tags = [own or guessed for own, guessed in zip(self.tags, self.suggested, strict=True)]
            for word in range(*self.asked):
                if not self.tags[word] and (self.whole or not self.question["known"][word]):
                    self.tags[word] = OUTSIDE
        if action == "return":
            self.go_home()
        return self.label(str(self.guess)) if action == "guess" else action in ("finish", "keep")

    def unsure(self) -> None:
        """Take back what was said of the asked words. Neighbours' labels stay, as do names among several."""
        if self.several:
            self.tags = [None if tag == OUTSIDE else tag for tag in self.tags]
        else:
            self.clear(self.asked)
