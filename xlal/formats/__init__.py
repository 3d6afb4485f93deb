"""Corpora in files: `read` takes the forms that users bring, and what `write` writes reads back the same."""

from xlal.formats.sources import READ_FORMATS, may_hold_text, read
from xlal.formats.writing import WRITE_FORMATS, check_writable, write

__all__ = ["READ_FORMATS", "WRITE_FORMATS", "check_writable", "may_hold_text", "read", "write"]
