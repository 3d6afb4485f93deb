"""A name for all that decides a tagger's tags."""

import hashlib
from dataclasses import fields, is_dataclass
from importlib import metadata

import numpy as np

from xlal.model.network import Network
from xlal.model.tagger import Tagger
from xlal.storage import digest


def identity(tagger: Tagger) -> str:
    """It goes through every field, so that a new kind of tagger needs no line here."""
    return digest(metadata.version("xlal"), _described(tagger))


def _described(value: object) -> object:
    if isinstance(value, Network):
        return value.fingerprint(), value.scheme, value.precision
    if isinstance(value, np.ndarray):
        return hashlib.sha256(value.tobytes()).hexdigest()
    if is_dataclass(value):
        # A description may be just the path that the model was opened by.
        names = [field.name for field in fields(value) if field.name != "description"]
        return type(value).__name__, [_described(getattr(value, name)) for name in names]
    return repr(value)
