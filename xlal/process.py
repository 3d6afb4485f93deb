"""Settings for a process that is xlal's own. A program that imports xlal keeps its own."""

import atexit
import gc


def spare_the_collector() -> None:
    """Importing torch and transformers makes a million objects that live to the end.

    By default the collector walks them all several times as they load, and again at exit.
    """
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
