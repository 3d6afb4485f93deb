"""Who is in a project's team. The log holds a hash of each secret, so a copy of the project opens no link."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xlal.errors import XlalError
from xlal.project.folder import Project, user_name
from xlal.project.history import History, Kind
from xlal.text.spelling import composed

OVERLAP = 0.1
MOST_MEMBERS = 100
LONGEST_NAME = 60
URL = re.compile(r"https://([a-z0-9.-]+?)(?::443|(:\d{1,5}))?(/[\w.~/-]*?)?/*", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Team:
    """`hashes` are by name, and `None` once revoked. A share of answers, `overlap`, are second opinions."""

    hashes: dict[str, str | None]
    overlap: float
    url: str  # that of its proxy, if it has one

    @classmethod
    def of(cls, history: History) -> "Team":
        hashes = {entry["member"]: entry["hash"] for entry in history.team if "member" in entry}
        latest = {key: value for entry in history.team for key, value in entry.items()}
        return cls(hashes, latest.get("overlap", OVERLAP), latest.get("url", ""))

    @property
    def size(self) -> int:
        """The links that work."""
        return sum(map(bool, self.hashes.values()))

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


def change(
    project: Project, add: Sequence[str], revoke: Sequence[str], overlap: float | None, url: str | None
) -> dict[str, str]:
    """All of it or none. It gives a new secret for each name added, which ends any earlier one."""
    if overlap is not None and not 0 <= overlap <= 1:
        raise XlalError("--overlap is a share of the questions, from 0 to 1, such as 0.1.")
    settings = {"overlap": overlap, "url": url and _address(url)}
    if not (add or revoke or any(value is not None for value in settings.values())):
        return {}
    with project.writing():
        before = Team.of(project.history).hashes
        leaving = [known_as(project, typed) for typed in revoke]
        if strangers := [name for name in leaving if name not in before]:
            raise XlalError(f"{strangers[0]} is not in the team, which has: {', '.join(before) or 'no one'}.")
        joining = {name.casefold(): name for name in (known_as(project, typed) for typed in add)}
        given = {name: secrets.token_hex(16) for name in joining.values()}
        hashes = dict.fromkeys(leaving) | {name: _hashed(secret) for name, secret in given.items()}
        if sum(map(bool, (before | hashes).values())) > MOST_MEMBERS:
            raise XlalError(f"A team has at most {MOST_MEMBERS} links. Revoke some first.")
        for name, hash in hashes.items():
            project.append(Kind.TEAM, user_name(), member=name, hash=hash)
        for key, value in settings.items():
            if value is not None:
                project.append(Kind.TEAM, user_name(), **dict[str, Any]({key: value}))
    return given


def _address(typed: str) -> str:
    """As a browser would write it, ending in a slash."""
    if (match := URL.fullmatch(typed.strip())) is None:
        raise XlalError(
            f'"{typed}" is not an address like https://ner.example.org/. Secret links need https.'
        )
    return f"https://{match[1].lower()}{match[2] or ''}{(match[3] or '').rstrip('/')}/"


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
