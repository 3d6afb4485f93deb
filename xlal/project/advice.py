"""Whether another hour of questions is worth it. docs/results.md has the evidence for these figures."""

from xlal.project.cached import Scores

FEWEST_WORDS = 300
FEWEST_NAMES = 100
SMALL_GAIN = 2.0
STEADY = 92.0


def advice(
    scores: Scores | None, words: int, missing: list[str], *, complete: bool = False
) -> dict[str, str]:
    """A `verdict` (`go on` or `enough`), what it rests on, and why.

    `words` are those answered, not imported, and `missing` types have no names yet.
    """

    def said(verdict: str, basis: str, reason: str) -> dict[str, str]:
        return {"verdict": verdict, "basis": basis, "reason": reason}

    if complete:
        return said("enough", "text", "Every word of the text is labelled.")
    if scores is None or scores.stability is None or min(words, scores.curve[-1].words) < FEWEST_WORDS:
        return said("go on", "too early", f"The first {FEWEST_WORDS} answered words teach the most.")
    if missing:
        reason = (
            f"No name is labelled {', '.join(missing)} yet. Search the text for one, or add examples to "
            "types.toml. If the text has none, take the type out."
        )
        return said("go on", "types", reason)
    held_out, steady = scores.held_out, scores.stability >= STEADY
    scored = held_out is not None and held_out.names >= FEWEST_NAMES
    if held_out and scored:
        reason = f"The second half of the answers changed held-out F1 by {held_out.recent_gain:+}."
        if held_out.recent_gain.value > SMALL_GAIN:
            return said("go on", "held-out", reason)
        # Gains come in steps, so a flat stretch of the curve is no end while the predictions still change.
        if steady:
            return said("enough", "held-out", f"{reason} As many again would add little.")
    reason = f"The model's names agree {scores.stability:.0f}% with those that it found half way."
    reason += (
        " It has settled, so as many answers again would add little." if steady else " It is still learning."
    )
    if not scored:
        reason += f" For a score to rely on, label held-out sentences until they hold {FEWEST_NAMES} names."
    return said("enough" if steady else "go on", "stability", reason)
