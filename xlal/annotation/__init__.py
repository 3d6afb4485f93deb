"""Labelling: in a browser, a terminal or a notebook."""

from pathlib import Path

PAGE = Path(__file__).with_name("page")
