"""Whether another hour of questions is worth it. docs/method.md has the evidence for these figures."""

from xlal.project.cached import Scores

FEWEST_WORDS = 300
FEWEST_NAMES = 100
SMALL_GAIN = 2.0
STEADY = 88.0


def advice(scores: Scores | None, missing: list[str]) -> dict[str, str]:
    """A `verdict` (`go on` or `enough`), what it rests on, and why. `missing` types have no names yet."""

    def said(verdict: str, basis: str, reason: str) -> dict[str, str]:
        return {"verdict": verdict, "basis": basis, "reason": reason}

    if scores is None or scores.stability is None or scores.curve[-1].words < FEWEST_WORDS:
        return said("go on", "too early", f"The first {FEWEST_WORDS} labelled words teach the most.")
    if missing:
        reason = (
            f"No name is labelled {', '.join(missing)} yet. Search the text for one, or add examples to "
            "types.toml. If the text has none, take the type out."
        )
        return said("go on", "types", reason)
    held_out, steady = scores.held_out, scores.stability >= STEADY
    if held_out and held_out.names >= FEWEST_NAMES:
        gain = held_out.recent_gain
        reason = f"The second half of the answers changed held-out F1 by {gain:+}."
        if gain.interval[0] > 0 and gain.value > SMALL_GAIN:
            return said("go on", "held-out", reason)
        if gain.interval[1] < 2 * SMALL_GAIN and gain.value <= SMALL_GAIN:
            return said("enough", "held-out", f"{reason} As many again would add little.")
    reason = f"The model's names agree {scores.stability:.0f}% with those that it found half way."
    reason += (
        " It has settled, so as many answers again would add little." if steady else " It is still learning."
    )
    if not held_out or held_out.names < FEWEST_NAMES:
        reason += f" For a score to rely on, label held-out sentences until they hold {FEWEST_NAMES} names."
    return said("enough" if steady else "go on", "stability", reason)
