"""The one error that users are meant to see, and what to tell them of the system's."""

import errno

_ROOM = "Make room on its disk, and run the command again."
_RIGHTS = "Check that you may use it and its folder, and that no other program has it open."
_REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), _ROOM),
    **dict.fromkeys((errno.EACCES, errno.EPERM), _RIGHTS),
    errno.EROFS: "Use a folder that you may write in.",
    errno.EFBIG: "Use a disk that takes files of several gigabytes.",
}


class XlalError(Exception):
    """Something the user can mend. The message says where, what and how."""


def told(error: Exception) -> str:
    """Its message. A refusal by the system gets the file's name first, and a remedy."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    place = error.filename2 or error.filename
    remedy = _REMEDIES.get(error.errno or 0, "")
    return f"{f'{place}: ' if place else ''}{error.strerror}. {remedy}".strip()
