"""Each method beside its definition, written out with loops and every path enumerated."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

from xlal.aggregation import confusion, hmm, independent
from xlal.aggregation.methods import METHODS, decoded
from xlal.aggregation.votes import Votes
from xlal.text.sentence import Sentence
from xlal.text.spelling import folded, shape

TAGS = ("O", "B-LOC", "I-LOC", "B-PER", "I-PER")
WORDS = [("Ada", "Obi", "left", "Eko"), ("eko", "Obi", "Ada"), ("Kada",)]


def tags(text):
    return tuple(None if tag == "_" else tag for tag in text.split())


LABELS = [
    {"a": tags("B-PER I-PER O B-LOC"), "b": tags("B-PER O _ B-PER"), "c": tags("_ B-LOC O _")},
    {"a": tags("B-LOC _ O"), "c": tags("O _ O")},
    {"b": tags("B-PER")},
]
VOTES = Votes.of(list(map(Sentence, WORDS)), LABELS)
PLACES = [(sentence, word) for sentence, words in enumerate(WORDS) for word in range(len(words))]


def cast(place, in_context=False):
    """Each vote's matrix, and its label."""
    sentence, word = place
    return [
        ((name, in_context and ((word and given[word - 1]) or "O")), given[word])
        for name, given in LABELS[sentence].items()
        if given[word]
    ]


VOTED = [place for place in PLACES if cast(place)]


def counted():
    return {
        place: {tag: np.mean([label == tag for _, label in cast(place)] or [1 / len(TAGS)]) for tag in TAGS}
        for place in PLACES
    }


def likelihood(place, tag, beliefs, in_context=False):
    total = 1.0
    for matrix, label in cast(place, in_context):
        counts = {each: confusion.ANY + confusion.RIGHT * (each == tag) for each in TAGS}
        for other in PLACES:
            for their_matrix, their_label in cast(other, in_context):
                counts[their_label] += beliefs[other][tag] * (their_matrix == matrix)
        total *= share(counts, label)
    return total


def share(counts, key):
    return counts[key] / sum(counts.values())


def table(beliefs):
    return [[share(beliefs[place], tag) for tag in TAGS] for place in PLACES]


def test_majority():
    np.testing.assert_allclose(independent.majority(VOTES), table(counted()))


def test_dawid_skene():
    beliefs = counted()
    for _ in range(3):
        usual = {tag: 1 + sum(beliefs[place][tag] for place in VOTED) for tag in TAGS}
        joint = {
            place: {tag: usual[tag] * likelihood(place, tag, beliefs) for tag in TAGS} for place in PLACES
        }
        beliefs = {place: {tag: share(joint[place], tag) for tag in TAGS} for place in PLACES}
    np.testing.assert_allclose(independent.dawid_skene(VOTES, 3), table(beliefs))


def test_two_coin_with_a_belief_and_a_vague_label():
    meanings = np.vstack([VOTES.meanings, [tag[0] == "B" for tag in TAGS]])
    votes = replace(VOTES, meanings=meanings, label=np.r_[len(TAGS), VOTES.label[1:]])
    belief = np.random.default_rng(0).dirichlet(np.ones(len(TAGS)), len(PLACES))
    belief[-1] = 1  # So this word's one vote cannot be checked.
    rows = list(zip(votes.who, votes.word, meanings[votes.label], strict=True))
    accuracy = defaultdict(lambda: independent.USUAL_ACCURACY)
    for _ in range(3):
        posterior = belief.copy()
        for (who, word, allows), tag in product(rows, range(len(TAGS))):
            chance = accuracy[who, tag > 0]
            posterior[word, tag] *= chance if allows[tag] else (1 - chance) / 2
        posterior /= posterior.sum(axis=1, keepdims=True)
        seen = defaultdict(lambda: independent.PRIOR_WORDS)
        right = defaultdict(lambda: independent.PRIOR_WORDS * independent.USUAL_ACCURACY)
        for (who, word, allows), tag in product(rows, range(len(TAGS))):
            if word < len(PLACES) - 1:
                seen[who, tag > 0] += posterior[word, tag]
                right[who, tag > 0] += posterior[word, tag] * allows[tag]
        accuracy = {coin: right[coin] / seen[coin] for coin in seen}
    np.testing.assert_allclose(independent.two_coin(votes, belief, 3), posterior)


def emission(place, tag, beliefs, form):
    if place not in VOTED:
        return 1.0
    counts = defaultdict(lambda: hmm.EMISSION_PRIOR)
    for sentence, word in VOTED:
        counts[form(WORDS[sentence], word)] += beliefs[sentence, word][tag]
    return share(counts, form(WORDS[place[0]], place[1]))


def legal(length):
    for path in product(TAGS, repeat=length):
        if all(after[0] != "I" or before[2:] == after[2:] for before, after in pairwise(("O", *path))):
            yield path


@pytest.mark.parametrize(
    ("method", "in_context", "forms"),
    [
        (hmm.hmm_crowd, False, [lambda words, at: words[at]]),
        (
            hmm.hmm_context,
            True,
            [
                lambda words, at: folded(words[at]),
                lambda words, at: folded(words[at])[-3:],
                lambda words, at: (shape(words[at]), at == 0, any(map(str.islower, words))),
                lambda words, at: at and folded(words[at - 1]),
            ],
        ),
    ],
)
def test_hidden_chains(method, in_context, forms):
    beliefs = counted()
    moves = {one: dict.fromkeys(TAGS, hmm.MOVE_PRIOR) for one in TAGS}
    for (sentence, word), one, other in product(VOTED, TAGS, TAGS):
        if (sentence, word + 1) in VOTED:
            moves[one][other] += beliefs[sentence, word][one] * beliefs[sentence, word + 1][other]
    for _ in range(3):
        starts = {tag: hmm.MOVE_PRIOR + sum(beliefs[at][tag] for at in VOTED if at[1] == 0) for tag in TAGS}
        local = {
            (place, tag): likelihood(place, tag, beliefs, in_context)
            * np.prod([emission(place, tag, beliefs, form) for form in forms])
            for place, tag in product(PLACES, TAGS)
        }
        beliefs = {place: dict.fromkeys(TAGS, 0.0) for place in PLACES}
        expected = {one: dict.fromkeys(TAGS, hmm.MOVE_PRIOR) for one in TAGS}
        for sentence, words in enumerate(WORDS):
            weights = {
                path: share(starts, path[0])
                * np.prod([share(moves[one], other) for one, other in pairwise(path)])
                * np.prod([local[(sentence, word), tag] for word, tag in enumerate(path)])
                for path in legal(len(words))
            }
            for path in weights:
                for word, tag in enumerate(path):
                    beliefs[sentence, word][tag] += share(weights, path)
                for one, other in pairwise(path):
                    expected[one][other] += share(weights, path)
        moves = expected
    np.testing.assert_allclose(method(VOTES, 3), table(beliefs), atol=1e-12)


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_agreed_words_keep_their_tags_and_unlabelled_ones_stay_unknown(method):
    first, second, third = decoded(VOTES, method(VOTES))
    assert (first[0], first[2], second[1:], third) == ("B-PER", "O", (None, "O"), ("B-PER",))


def test_decoding_never_continues_nothing():
    given = ["B-PER I-PER", "B-PER I-PER", "O O", "O B-LOC", "O B-PER"]
    votes = Votes.of([Sentence(("a", "b"))], [{str(n): tags(each) for n, each in enumerate(given)}])
    assert decoded(votes, independent.majority(votes)) == [("B-PER", "I-PER")]


@pytest.mark.parametrize("name", ["dawid-skene", "hmm-crowd", "hmm-context"])
def test_one_careful_person_outweighs_two_who_miss_names(name):
    rng = np.random.default_rng(0)
    sentences = [Sentence(("the", f"Name{n}", "left")) for n in range(400)]
    found, missed = tags("O B-PER O"), tags("O O O")
    labels = [
        {"careful": found} | {who: missed if rng.random() < 0.5 else found for who in "ab"} for _ in sentences
    ]
    votes = Votes.of(sentences, labels)
    assert decoded(votes, independent.majority(votes)).count(found) < 320
    assert decoded(votes, METHODS[name](votes)).count(found) > 390
