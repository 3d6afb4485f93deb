"""A packet, as the project's log has it, and the changes that come back for it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from xlal.errors import XlalError
from xlal.project.folder import Project
from xlal.project.history import History, Kind, respelt
from xlal.query.beliefs import Question
from xlal.text.tags import Tags

FORMAT = 1

Id = Annotated[str, Field(pattern=r"^[0-9a-z]{1,40}$")]
Moment = Annotated[int, Field(ge=0, lt=10**15)]  # Milliseconds since 1970, by the linguist's clock.


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Reply(Strict):
    """An answer to the packet's `question` of that number, with tags from word `start` on."""

    kind: Literal["answer"] = "answer"
    id: Id
    at: Moment
    question: int = Field(ge=0)
    start: int = Field(ge=0)
    tags: tuple[Annotated[str, Field(pattern=r"^(O|[BI]-\S{1,40})$")] | None, ...]
    seconds: float = Field(default=0, ge=0, le=10**7)
    bad_text: bool = False
    note: str = Field(default="", max_length=10_000)


class Undoing(Strict):
    kind: Literal["undo", "restore"]
    id: Id
    at: Moment
    target: Id


Change = Annotated[Reply | Undoing, Field(discriminator="kind")]


@dataclass(frozen=True)
class Item:
    """A question, and the model's tags from word `start` on. A held-out sentence has none."""

    question: Question
    start: int = 0
    guess: tuple[str, ...] = ()

    @property
    def held_out(self) -> bool:
        return not self.guess


@dataclass(frozen=True)
class Packet:
    """One question to a sentence. Its `types` are named as they were after entry `through` of the log."""

    id: str
    who: str
    items: tuple[Item, ...]
    types: tuple[str, ...]
    through: int

    @classmethod
    def of(cls, entry: dict[str, Any]) -> Self:
        pairs = zip(entry["questions"], entry["guesses"], strict=True)
        items = tuple(Item(Question(*place), start, tuple(guess)) for place, (start, *guess) in pairs)
        return cls(entry["id"], entry["who"], items, tuple(entry["types"]), entry["through"])

    @classmethod
    def named(cls, project: Project, path: Path, project_id: str, id: str) -> Self:
        """The one that a file says it answers."""
        if project_id != project.store.settings["id"]:
            raise XlalError(
                f"{path} belongs to another project, not {project.folder}. Import it into its own."
            )
        if id not in project.history.packets:
            raise XlalError(
                f"{path} answers a packet that {project.folder} has no record of. "
                "Import it into the copy of the project that made the packet."
            )
        return cls.of(project.history.packets[id])

    @property
    def prefix(self) -> str:
        """Of its changes' ids in the log."""
        return f"packet/{self.id}/"

    def log(self, project: Project) -> None:
        questions = [[each.question.sentence, each.question.start, each.question.stop] for each in self.items]
        guesses = [[each.start, *each.guess] for each in self.items]
        body: dict[str, Any] = {"guesses": guesses, "types": self.types, "through": self.through}
        with project.writing():
            project.append(Kind.PACKET, self.who, id=self.id, questions=questions, **body)

    def names_now(self, history: History) -> dict[str, str]:
        return {name: history.name_now(name, self.through) for name in self.types}

    def respelt(self, tags: Tags, history: History) -> tuple[str | None, ...]:
        return respelt(tags, self.names_now(history))


@dataclass(frozen=True)
class Returned:
    """What a file holds: changes, earliest first, and anything that the organiser should know of it.

    A workbook has no time for each answer, only the one at which it was `saved`.
    """

    path: Path
    packet: Packet
    changes: list[Reply | Undoing]
    notices: tuple[str, ...] = ()
    saved: int | None = None


def check_format(path: Path, format: int, newest: int) -> None:
    if format > newest:
        raise XlalError(f"{path} is from a newer xlal. Upgrade xlal to import it.")
