"""The strategies that xlal has, with a line and a citation each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from xlal.query import committee, coverage, doubt, gradients, phrases, selection, sentences, words
from xlal.query.beliefs import Beliefs, Candidates, Question, Score, Strategy
from xlal.query.doubt import Doubt
from xlal.query.segments import segments
from xlal.query.stretches import stretches
from xlal.text.layout import Floats

OURS = "xlal, after Chaudhary et al. 2021"
SETTLES = "Settles and Craven 2008"
SENTENCE_NOISE = 0.3


@dataclass(frozen=True)
class Entry:
    """It asks for its best `score`s first, unless it has an `order` of its own. Modifiers need the score."""

    summary: str
    citation: str
    score: Score | None = None
    order: Strategy | None = None


def types(
    beliefs: Beliefs, rng: np.random.Generator, doubt: Doubt = doubt.least_confidence
) -> Iterator[Question]:
    """Single words where words are what is paid for, and the stretches round them where time is."""
    if beliefs.timed:
        return stretches(beliefs, rng, doubt)
    return selection.top(beliefs, words.types(beliefs, doubt), rng)


def _types_by(summary: str, doubt: Doubt) -> Entry:
    return Entry(summary, OURS, partial(words.types, doubt=doubt), partial(types, doubt=doubt))


def _of_words(doubt: Doubt, beliefs: Beliefs) -> Floats:
    return doubt(beliefs.marginals)


def _uncertain_sentences(beliefs: Beliefs, rng: np.random.Generator) -> Iterator[Question]:
    candidates = selection.candidates_of(beliefs, sentences.doubt_per_second(beliefs))
    return selection.weighted(beliefs, candidates, rng, SENTENCE_NOISE)


def _information_density(beliefs: Beliefs) -> Candidates:
    return selection.by_density(
        beliefs, selection.candidates_of(beliefs, sentences.sequence_entropy(beliefs))
    )


WORDS = {
    "types": _types_by(
        "Word types with most doubt; in minutes, the stretches round them", doubt.least_confidence
    ),
    "types-entropy": _types_by("As types, by the entropy of a word's tags", doubt.entropy),
    "types-margin": _types_by("As types, by how close its two likeliest tags are", doubt.margin),
    "types-words": Entry("As types, but single words whatever the budget", OURS, words.types),
    "types-uncertain": Entry(
        "As types-words, at the most doubtful occurrence", OURS, partial(words.types, typical=False)
    ),
    "cral": Entry(
        "Word types, at an occurrence typical of their confusion", "Chaudhary et al. 2021", words.cral
    ),
    "word-confidence": Entry(
        "1 - the top tag's probability", "Lewis and Gale 1994", partial(_of_words, doubt.least_confidence)
    ),
    "word-margin": Entry(
        "How close the top two tags are", "Scheffer et al. 2001", partial(_of_words, doubt.margin)
    ),
    "word-entropy": Entry("The entropy of a word's tags", "Shannon 1948", partial(_of_words, doubt.entropy)),
    "word-votes": Entry(
        "The entropy of a committee's votes", "Dagan and Engelson 1995", committee.vote_entropy
    ),
    "word-kl": Entry(
        "A committee's mean KL to its consensus", "McCallum and Nigam 1998", committee.divergence
    ),
    "word-bald": Entry(
        "Mutual information, which equals word-kl", "Houlsby et al. 2011", committee.divergence
    ),
    "badge": Entry("k-means++ over gradients", "Ash et al. 2020", order=coverage.badge),
    "clusters": Entry(
        "The centres of k-means clusters", "Nguyen and Smeulders 2004", order=coverage.clusters
    ),
    "core-set": Entry("The word furthest from any label", "Sener and Savarese 2018", order=coverage.core_set),
    "random-words": Entry("Words at random", "Baseline", lambda beliefs: np.ones(beliefs.pool.size)),
}
SPANS = {
    "etal": Entry("Phrases most in doubt of being a name", "Chaudhary et al. 2019", phrases.etal),
    "frequent": Entry(
        "Frequent phrases that no answer covers", "Bloodgood and Callison-Burch 2010", phrases.frequent
    ),
    "segments": Entry(
        "The cut that fixes most errors in a round's time", "Sperber et al. 2014", order=segments
    ),
}
SENTENCES = {
    "uncertain-sentences": Entry(
        "Most doubt a second, with a little noise",
        "Baseline",
        sentences.doubt_per_second,
        _uncertain_sentences,
    ),
    "sentence-lc": Entry(
        "1 - the best path's probability", "Culotta and McCallum 2005", sentences.least_confidence
    ),
    "sentence-margin": Entry("How close the best two paths are", "Scheffer et al. 2001", sentences.margin),
    "sentence-te": Entry("Mean entropy of the words' tags", SETTLES, sentences.token_entropy),
    "sentence-tte": Entry("Total entropy of the words' tags", SETTLES, sentences.total_token_entropy),
    "sentence-se": Entry("Entropy over all paths", SETTLES, sentences.sequence_entropy),
    "sentence-nse": Entry("Entropy over the 15 best paths", "Kim et al. 2006", sentences.best_paths_entropy),
    "sentence-ve": Entry("Mean of word-votes", "Dagan and Engelson 1995", committee.mean_vote_entropy),
    "sentence-tve": Entry("Total of word-votes", SETTLES, committee.total_vote_entropy),
    "sentence-kl": Entry("Mean of word-kl", "McCallum and Nigam 1998", committee.mean_divergence),
    "sentence-tkl": Entry("Total of word-kl", SETTLES, committee.total_divergence),
    "sentence-sve": Entry(
        "Entropy of a committee's consensus over paths", SETTLES, committee.sequence_vote_entropy
    ),
    "sentence-skl": Entry("A committee's mean KL over paths", SETTLES, committee.sequence_divergence),
    "sentence-egl": Entry("Expected gradient length", SETTLES, gradients.expected_gradient_length),
    "sentence-id": Entry("Information density: sentence-se+density", SETTLES, _information_density),
    "sentence-fir": Entry("Fisher information ratio", SETTLES, gradients.fisher_information_ratio),
    "sentence-mnlp": Entry(
        "Minus the best path's log-probability, a word",
        "Shen et al. 2018",
        sentences.mean_negative_log_probability,
    ),
    "longest-sentences": Entry("The longest first", "Baseline", sentences.lengths),
    "random-sentences": Entry(
        "Sentences at random", "Baseline", lambda beliefs: np.ones(len(beliefs.pool.sentences))
    ),
}
UNITS = {"word": WORDS, "span": SPANS, "sentence": SENTENCES}
STRATEGIES = WORDS | SPANS | SENTENCES

WEIGHTINGS: dict[str, selection.Weighting] = {"density": selection.by_density, "cost": selection.by_cost}
SELECTIONS: dict[str, selection.Selection] = {
    "top": selection.top,
    "weighted": selection.weighted,
    "stream": selection.stream,
}
MODIFIERS = {
    "density": Entry("Times the mean cosine to the pool", SETTLES),
    "cost": Entry("Over the expected words or seconds", "Haertel et al. 2008"),
    "top": Entry("The best scores first", "Baseline"),
    "weighted": Entry("Drawn in proportion to the score", "Kirsch et al. 2023"),
    "stream": Entry("In one pass, whatever tops a running quantile", "Žliobaitė et al. 2014"),
}
