"""An answer in the making: the tags given so far, and the selected words.

page/draft.js is its twin for the browser, and one table of cases tests both.
"""

from xlal.project.views import View
from xlal.text.tags import OUTSIDE, Span, Tags, completed, tags_for


def span_at(tags: Tags | None, word: int) -> tuple[int, int] | None:
    """The name, or the one plain word, that `word` is in."""
    return completed(tags, word, word + 1) if tags and tags[word] else None


class Draft:
    def __init__(self, question: View) -> None:
        self.question = question
        self.whole: bool = question["whole"]
        self.asked: tuple[int, int] = question["start"], question["stop"]
        self.tags = list(question["known" if self.whole and not any(question["tags"]) else "tags"])
        guess = question["guess"] and question["guess"][question["start"]]
        self.guess: str | None = guess and (guess[2:] or guess)
        self.past: list[list[str | None]] = []
        self.go_home()

    @property
    def on_asked(self) -> bool:
        return self.start < self.asked[1] and self.stop > self.asked[0]

    def go_home(self) -> None:
        start, stop = self.asked
        spans = (span_at(tags, start) for tags in (self.tags, self.question["guess"], self.question["known"]))
        self.start, self.stop = next(filter(None, spans), (start, start + 1 if self.whole else stop))
        self.moved = False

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
        self.select(word, word + 1)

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
        only_asked = label == OUTSIDE and not (self.moved or self.whole)
        start, stop = self.asked if only_asked else (self.start, self.stop)
        self.clear((start, stop))
        self.tags[start:stop] = tags_for(
            [] if label == OUTSIDE else [Span(0, stop - start, label)], stop - start
        )
        if self.whole:
            self.select(min(stop, len(self.tags) - 1), min(stop + 1, len(self.tags)))
            self.moved = False
            return False
        if self.on_asked:
            return True
        self.go_home()
        return False

    @property
    def accepting(self) -> str | None:
        """What Enter would do: `finish`, `keep`, `guess`, `return`, or nothing."""
        if self.whole or not self.on_asked:
            return "finish" if self.whole else "return"
        if self.tags[self.asked[0]]:
            return None if self.moved else "keep"
        return "guess" if self.guess and not (self.guess == OUTSIDE and self.moved) else None

    def accept(self) -> bool:
        action = self.accepting
        if action == "finish":
            self.past.append(self.tags)
            self.tags = [tag or OUTSIDE for tag in self.tags]
        if action == "return":
            self.go_home()
        return self.label(str(self.guess)) if action == "guess" else action in ("finish", "keep")

    def unsure(self) -> None:
        """Take back what was said of the asked words. Labels on their neighbours stay."""
        if self.whole:
            self.tags = [None if tag == OUTSIDE else tag for tag in self.tags]
        else:
            self.clear(self.asked)
