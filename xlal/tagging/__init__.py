"""Tagging a corpus of any size: a part at a time, resumably, here or on Ray."""
