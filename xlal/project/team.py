"""Who is in a project's team. The log holds a hash of each secret, so a copy of the project opens no link."""

import hashlib
import secrets
from dataclasses import dataclass

from xlal.errors import XlalError
from xlal.project.folder import Project, user_name
from xlal.project.history import History, Kind
from xlal.text.spelling import composed

OVERLAP = 0.1
MOST_MEMBERS = 100
LONGEST_NAME = 60


@dataclass(frozen=True)
class Team:
    """`hashes` are by name, and `None` once revoked. A share of answers, `overlap`, are second opinions."""

    hashes: dict[str, str | None]
    overlap: float

    @classmethod
    def of(cls, history: History) -> "Team":
        hashes = {entry["member"]: entry["hash"] for entry in history.team if "member" in entry}
        return cls(hashes, [OVERLAP, *(entry["overlap"] for entry in history.team if "overlap" in entry)][-1])

    def member_with(self, secret: str) -> str | None:
        wanted = _hashed(secret)
        return next((name for name, hash in self.hashes.items() if hash == wanted), None)


def known_as(project: Project, typed: str) -> str:
    """A person's name as the project has it, whatever its case and spacing here, or else as typed."""
    name = composed(" ".join(typed.split()))
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise XlalError(
            f"A person's name has 1 to {LONGEST_NAME} printable characters, and {typed!r} does not."
        )
    known = [
        *Team.of(project.history).hashes,
        *(packet["who"] for packet in project.history.packets.values()),
    ]
    return next((each for each in known if each.casefold() == name.casefold()), name)


def invite(project: Project, typed: str) -> tuple[str, str]:
    """The member's name and a new secret, which replaces any earlier one."""
    with project.writing():
        name, secret, members = (
            known_as(project, typed),
            secrets.token_hex(16),
            Team.of(project.history).hashes,
        )
        if name not in members and sum(map(bool, members.values())) >= MOST_MEMBERS:
            raise XlalError(f"A team has at most {MOST_MEMBERS} links. Revoke one first.")
        project.append(Kind.TEAM, user_name(), member=name, hash=_hashed(secret))
    return name, secret


def revoke(project: Project, typed: str) -> None:
    """Their answers stay."""
    with project.writing():
        name, members = known_as(project, typed), Team.of(project.history).hashes
        if name not in members:
            raise XlalError(f"{name} is not in the team, which has: {', '.join(members) or 'no one'}.")
        project.append(Kind.TEAM, user_name(), member=name, hash=None)


def set_overlap(project: Project, share: float) -> None:
    if not 0 <= share <= 1:
        raise XlalError("--overlap is a share of the answers, from 0 to 1, such as 0.1.")
    with project.writing():
        project.append(Kind.TEAM, user_name(), overlap=share)


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
