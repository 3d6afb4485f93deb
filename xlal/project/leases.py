"""Who holds which question, so that no two people are given the same work."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from xlal.project.history import History
from xlal.query.beliefs import Question

# An open page asks for its state every few seconds, which renews its lease.
LEASE_SECONDS = 600
PACKET_LEASE = timedelta(days=14)


class Leases:
    """One question a person. The owner is `None`. They are not stored, as losing them loses no answer."""

    def __init__(self) -> None:
        self._held: dict[str | None, tuple[Question, float]] = {}

    def of(self, who: str | None) -> Question | None:
        question, until = self._held.get(who, (None, 0))
        return question if time.monotonic() < until else None

    def give(self, who: str | None, question: Question | None) -> Question | None:
        if question is None:
            self._held.pop(who, None)
        else:
            self._held[who] = question, time.monotonic() + LEASE_SECONDS
        return question

    def others(self, who: str | None) -> dict[str | None, int]:
        """The sentence that each other person is at work on."""
        return {each: question.sentence for each in self._held if each != who and (question := self.of(each))}


def in_packets(history: History) -> Iterator[Question]:
    """Those that were sent away lately, answered or not."""
    for packet in history.packets.values():
        if datetime.now(UTC) - datetime.fromisoformat(packet["at"]) < PACKET_LEASE:
            yield from (Question(*place) for place in packet["questions"])
