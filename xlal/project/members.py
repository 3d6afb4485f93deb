"""A session for each member whose link is in use."""

from hmac import compare_digest

from xlal.project.folder import Project
from xlal.project.session import Session
from xlal.project.team import Team


class Members:
    def __init__(self, owner: Session, secret: str) -> None:
        self.owner, self._secret = owner, secret
        self._sessions: dict[str, Session] = {}

    def team(self) -> Team:
        """As it is now, so that a change made by another command holds from the next request."""
        self.owner.project.sync()
        return Team.of(self.owner.project.history)

    def admit(self, secret: str) -> Session | None:
        if compare_digest(secret.encode(errors="replace"), self._secret.encode()):
            return self.owner
        if (name := self.team().member_with(secret)) is None:
            return None
        if name not in self._sessions:
            self._sessions[name] = Session(Project(self.owner.project.folder, voter=name), name, self.owner)
        return self._sessions[name]

    def close(self) -> None:
        for session in self._sessions.values():
            session.project.store.close()
