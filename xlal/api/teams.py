"""Calls on a project's team."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xlal.api.arguments import listed
from xlal.project import team as members
from xlal.project.folder import Project


def team(
    project: str | Path,
    *,
    add: str | Sequence[str] = (),
    revoke: str | Sequence[str] = (),
    overlap: float | None = None,
    url: str | None = None,
) -> dict[str, Any]:
    """Change the team, and report on it. `links` holds those just made, which cannot be shown again."""
    from xlal.project.teamwork import teamwork

    with Project.open(project) as opened:
        secrets = members.change(opened, listed(add), listed(revoke), overlap, url)
        address = members.Team.of(opened.history).url
        if secrets and not address:
            from xlal.annotation.serving import local_address

            address = local_address(opened)
        return teamwork(opened) | {"links": {name: f"{address}{secret}/" for name, secret in secrets.items()}}
