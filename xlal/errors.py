"""The one error that users are meant to see."""


class XlalError(Exception):
    """Something the user can mend. The message says where, what and how."""
