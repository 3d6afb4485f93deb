"""Changes that came back, into the log. A change's id there holds its packet, and when it was made."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from xlal.errors import XlalError
from xlal.learning.answers import Answer
from xlal.packets import answers, sheet_reading
from xlal.packets.conflicts import Conflict, conflicts
from xlal.packets.packet import Packet, Reply, Returned, Undoing
from xlal.project.folder import TYPES, Project
from xlal.project.history import Action, History, Kind, label_record, whole_tags
from xlal.text.tags import UNTYPED, types_in

MOST_BYTES = 10_000_000
_LOGGED = re.compile(r"packet/\w+/(\d{1,15})/\w+")


@dataclass(frozen=True)
class Imported:
    """What a file added. `known` changes were imported before, and `outdated` ones had later answers."""

    path: Path
    who: str
    answered: int  # of the packet's questions, by all its files so far
    questions: int
    new: int = 0
    corrected: int = 0
    undone: int = 0
    restored: int = 0
    known: int = 0
    outdated: int = 0
    conflicts: list[Conflict] = field(default_factory=list)
    notices: tuple[str, ...] = ()


def import_files(project: Project, paths: Sequence[Path]) -> list[Imported]:
    """Every file is checked before any is taken."""
    files = [_read(project, path) for path in paths]
    for file in files:
        _check(project, file)
    return [_take(project, file) for file in files]


def _read(project: Project, path: Path) -> Returned:
    if not path.is_file():
        raise XlalError(f"{path} is not a file. Name the answers file or workbook that came back.")
    if not path.stat().st_size:
        raise XlalError(f"{path} is empty. Download it again, or ask for it to be sent again.")
    if path.stat().st_size > MOST_BYTES:
        raise XlalError(
            f"{path} is over the limit of {MOST_BYTES // 10**6} MB, so it is not a packet's answers."
        )
    with path.open("rb") as file:
        zipped = file.read(2) == b"PK"
    return (sheet_reading if zipped else answers).read(project, path)


def _check(project: Project, file: Returned) -> None:
    packet, names, ids, replies = file.packet, file.packet.names_now(project.history), set(), set()
    for count, change in enumerate(file.changes, 1):
        damaged = f"{file.path} is damaged at change {count}. Ask for it to be saved and sent again."
        if change.id in ids or (isinstance(change, Undoing) and change.target not in replies):
            raise XlalError(damaged)
        ids.add(change.id)
        if isinstance(change, Undoing):
            continue
        replies.add(change.id)
        used = set(types_in([change.tags])) - {UNTYPED}
        if change.question >= len(packet.items) or not used <= names.keys():
            raise XlalError(damaged)
        for name in used:
            if names[name] not in project.history.names:
                raise XlalError(
                    f"{file.path} uses the type {names[name]}, which is gone from {project.folder / TYPES}. "
                    "Put it back and import again. It can then be renamed, or merged into another."
                )
        answer = _answer(project, packet, change)
        try:
            answer.check_against(project.store.entry(answer.question.sentence).sentence, project.tagset)
        except XlalError as error:
            raise XlalError(damaged) from error


def _answer(project: Project, packet: Packet, reply: Reply) -> Answer:
    tags = () if reply.bad_text else packet.respelt(reply.tags, project.history)
    return Answer(packet.items[reply.question].question, reply.start, tags)


def _take(project: Project, file: Returned) -> Imported:
    """In one transaction."""
    packet, before = file.packet, project.history.through
    with Project(project.folder, voter=packet.who) as own, own.writing():
        counts = Counter(_apply(own, file))
    project.sync()
    standing = [
        action
        for action in project.history.live(Kind.ANSWER, held_out=None)
        if action.id.startswith(packet.prefix)
    ]
    found = [
        each for action in standing[::-1] if action.number > before for each in conflicts(project, action)
    ]
    sizes = len(standing), len(packet.items)
    return Imported(file.path, packet.who, *sizes, **counts, conflicts=found, notices=file.notices)


def _apply(own: Project, file: Returned) -> Iterator[str]:
    """Append each change that is due, and say what became of it."""
    packet, history = file.packet, own.history
    ids = {change.id: f"{packet.prefix}{change.at}/{change.id}" for change in file.changes}
    newest, before = (
        max((_made_at(id) for id in history.ids if id.startswith(packet.prefix)), default=0),
        history.through,
    )
    for change in file.changes:
        if ids[change.id] in history.ids:
            yield "known"
        elif (
            file.saved and isinstance(change, Reply) and (fate := _stale_row(history, packet, change, newest))
        ):
            yield fate
        elif isinstance(change, Reply):
            yield _vote(own, packet, change, ids[change.id])
        elif target := history.ids.get(ids[change.target]):
            own.append(Kind(change.kind), packet.who, id=ids[change.id], target=target)
            yield "undone" if change.kind == "undo" else "restored"
        else:
            yield "outdated"
        own.sync()
    if (file.saved or 0) > newest and history.through == before:
        _note_time(own, file)


def _stale_row(history: History, packet: Packet, reply: Reply, newest: int) -> str | None:
    """A workbook corrects an answer only if it differs there, and no newer one has been imported."""
    earlier = history.answers_to(packet.items[reply.question].question)
    if not (ids := [action.id for action in earlier if action.id.startswith(packet.prefix)]):
        return None
    return "known" if ids[-1].endswith(reply.id) else "outdated" if reply.at < newest else None


def _note_time(own: Project, file: Returned) -> None:
    """Restoring an answer that stands changes nothing, but stops an older workbook overruling this one."""
    standing = (each for each in own.history.live(held_out=None) if each.id.startswith(file.packet.prefix))
    if action := next(standing, None):
        own.append(
            Kind.RESTORE, action.who, id=f"{file.packet.prefix}{file.saved}/saved", target=action.number
        )


def _vote(own: Project, packet: Packet, reply: Reply, id: str) -> str:
    history, answer = own.history, _answer(own, packet, reply)
    earlier = history.answers_to(answer.question)
    standing = [action for action in earlier if history.state(action.number) == "live"]
    if any(_given_at(action) > reply.at for action in standing):
        return "outdated"
    length = len(own.store.entry(answer.question.sentence).sentence)
    own.append(
        Kind.ANSWER,
        packet.who,
        id=id,
        seconds=reply.seconds,
        labels=[label_record(answer.question, whole_tags(answer, length))],
        checked=sorted(set(packet.names_now(history).values())),
        held_out=packet.items[reply.question].held_out,
        bad_text=reply.bad_text,
        note=reply.note.strip(),
        replaces=earlier[-1].number if earlier else None,
    )
    return "corrected" if standing else "new"


def _given_at(action: Action) -> float:
    return _made_at(action.id) or datetime.fromisoformat(action.at).timestamp() * 1000


def _made_at(id: str) -> int:
    """0 for an entry that came from no packet."""
    return int(logged[1]) if (logged := _LOGGED.fullmatch(id)) else 0
