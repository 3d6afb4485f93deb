"""The answers file that a packet's page saves."""

import json
import re
from pathlib import Path

from pydantic import Field, ValidationError

from xlal.errors import XlalError
from xlal.packets.packet import Change, Packet, Returned, Strict, check_format
from xlal.project.folder import Project

FORMAT = 1
MOST_CHANGES = 20_000
# Pasted from a message, it may have a greeting before it and a signature after.
_OPENING = re.compile(r'\{\s*"xlal"\s*:\s*"answers"')
_AGAIN = "Ask for it to be saved and sent again, with Send answers in the packet."


class AnswersFile(Strict):
    xlal: str
    format: int
    project: str
    packet: str
    changes: list[Change] = Field(max_length=MOST_CHANGES)


def read(project: Project, path: Path) -> Returned:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError as error:
        raise XlalError(f"{path} is not an .xlsx workbook or UTF-8 text. Save it as one of those.") from error
    if 'id="packet"' in text and text.startswith("<"):
        raise XlalError(
            f"{path} is the packet itself, which holds no answers. Ask for the file that Send answers saves."
        )
    opening = _OPENING.search(text)
    start = opening.start() if opening else max(text.find("{"), 0)
    try:
        content, stop = json.JSONDecoder().raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        place = f"{path}:{getattr(error, 'lineno', 1)}"
        why = f"{place}: this is cut short, or is not a packet's answers. {_AGAIN}"
        raise XlalError(why if opening else f"{why} A workbook must come back as .xlsx.") from error
    if not isinstance(content, dict) or content.get("xlal") != "answers":
        raise XlalError(f"{path} is not a packet's answers. For labelled text, see xlal init --labels.")
    if _OPENING.search(text, stop):
        raise XlalError(f"{path} holds more than one set of answers. Put each in a file of its own.")
    if isinstance(content.get("format"), int):
        check_format(path, content["format"], FORMAT)
    try:
        file = AnswersFile.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise XlalError(f"{path} is damaged at {where}: {problem['msg']}. {_AGAIN}") from error
    return Returned(path, Packet.named(project, path, file.project, file.packet), list(file.changes))
