"""The one error that users are meant to see, and what to tell them of the system's."""

import errno
import os
import re

NO_ROOM = errno.ENOSPC, errno.EDQUOT
_ROOM = "Make room on its disk, and run the command again."
_RIGHTS = "Check that you may use it and its folder, and that no other program has it open."
_REMEDIES = {
    **dict.fromkeys(NO_ROOM, _ROOM),
    **dict.fromkeys((errno.EACCES, errno.EPERM), _RIGHTS),
    errno.EROFS: "Use a folder that you may write in.",
    errno.EFBIG: "Use a disk that takes files of several gigabytes.",
}
# How safetensors, tokenizers and Hugging Face's downloader, and shutil.copytree, quote the system's error.
_QUOTED = re.compile(r"\(os error (?P<rust>\d+)\)|\[Errno (?P<python>\d+)\]")


class XlalError(Exception):
    """Something the user can mend. The message says where, what and how."""


def refusal(error: BaseException | None) -> OSError | None:
    """The system's own error, if this is one or quotes one."""
    if isinstance(error, OSError) and error.errno:
        return error
    if code := _QUOTED.search(str(error)):
        number = int(code["rust"] or code["python"])
        return OSError(number, os.strerror(number), None, number if code["rust"] else None)
    return None


def told(error: Exception) -> str:
    """Its message. A refusal by the system gets the file's name first, and a remedy."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    place = error.filename2 or error.filename
    remedy = _REMEDIES.get(error.errno or 0, "")
    return f"{f'{place}: ' if place else ''}{error.strerror}. {remedy}".strip()
