"""Calls that send questions away in a file, and take the answers back."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xlal.api.arguments import listed
from xlal.errors import XlalError
from xlal.progress import log
from xlal.project.folder import Project, check_not_a_projects, user_name
from xlal.storage import atomic

if TYPE_CHECKING:
    from xlal.packets.importing import Imported
    from xlal.packets.packet import Packet

MINUTES, HELD_OUT = 20, 10
MOST = {"--words": 2000, "--minutes": 180, "--held-out": 500}


def packet(
    project: str | Path,
    out: str | Path,
    *,
    name: str | None = None,
    words: int | None = None,
    minutes: float | None = None,
    held_out: int = HELD_OUT,
) -> "Packet":
    """Write questions for `name`, by default the login, as a page (.html) or a workbook (.xlsx)."""
    from xlal.packets import page, sheet
    from xlal.project.team import known_as
    from xlal.query.costs import Budget

    target = Path(out)
    write = {".html": page.write, ".htm": page.write, ".xlsx": sheet.write}.get(target.suffix.lower())
    if write is None:
        raise XlalError(f"{out}: end a packet's name in .html for a page, or in .xlsx for a workbook.")
    check_not_a_projects(target)
    if target.exists():
        raise XlalError(f"{out} is there already, and may be in use. Give the new packet another name.")
    if words is not None and minutes is not None:
        raise XlalError("Give a packet's size as --words or as --minutes, not both.")
    for (option, most), amount in zip(MOST.items(), (words, minutes, held_out), strict=True):
        if amount is not None and not 0 <= amount <= most:
            raise XlalError(f"{option} is from 0 to {most:,}. For more, make several packets.")
    budget = Budget(MINUTES if minutes is None else minutes, "m") if words is None else Budget(words, "w")
    with Project.open(project) as opened, atomic(target) as draft:
        who = known_as(opened, user_name() if name is None else name)
        # Faults that would otherwise show only after minutes of work.
        opened.guidelines()
        draft.touch()
        from xlal.packets.choosing import choose

        made = choose(opened, who, budget, held_out)
        if not made.items:
            raise XlalError(
                f"{project} has nothing to put in this packet that is not answered, or in another packet."
            )
        if opened.held_out and sum(item.held_out for item in made.items) < held_out:
            log.warning("There are no more held-out sentences to send.")
        write(opened, made, draft)
        made.log(opened)
    return made


def import_answers(project: str | Path, files: str | Path | Sequence[str | Path]) -> "list[Imported]":
    """Take in answers files and workbooks, and say what each added. If one is bad, none is taken."""
    from xlal.packets.importing import import_files

    with Project.open(project) as opened:
        return import_files(opened, [Path(file) for file in listed(files)])
