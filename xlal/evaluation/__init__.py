"""Scores, reliability and reports."""
