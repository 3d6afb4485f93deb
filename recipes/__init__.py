"""The recipes that ship with xlal, installed as `xlal.recipes`."""
