import random
from itertools import combinations, product

import pytest

from xlal import Sentence, XlalError
from xlal.lists import patterns
from xlal.lists.coverage import Coverage, tags_beside
from xlal.lists.entries import Entry, NameList
from xlal.lists.matching import Kind, Names
from xlal.text.layout import Layout
from xlal.text.spelling import folded


def laid(*sentences):
    return Layout([Sentence(tuple(each.split())) for each in sentences])


def listing(*entries):
    return Names((NameList("list", tuple(Entry(*each.split("=")) for each in entries)),))


def found(entry, sentence):
    words = sentence.split()
    return [
        (" ".join(words[start:stop]), min(claims).kind.name)
        for start, stop, claims in listing(entry).matches(laid(sentence))
    ]


@pytest.mark.parametrize(
    ("entry", "words", "kind"),
    [
        ("Ọ̀yọ́", "OYO", "SAME"),
        ("oyo", "Ọ̀yọ́", "SAME"),
        ("ＵＮ", "UN", "SAME"),
        ("Ndila", "uNdila", "SAME"),
        ("Ndila", "UNdila", "SAME"),
        ("uNdila", "ngokukaNdila", "SAME"),
        ("Goli", "e-Goli", "SAME"),
        ("New York", "eNew York's", "SAME"),
        ("Ng'ang'a", "Ng’ang’a", "SAME"),
        ("Jean-Pierre", "Jean - Pierre", "SAME"),
        ("U.S.", "U.S .", "SAME"),
        ("አዲስ፡አበባ", "በአዲስ አበባ", "AFFIXED"),
        ("Uganda", "Ugandan", "AFFIXED"),
        ("Yoweri Museveni", "Museveni", "PART"),
        ("Bola", "bọ̀lá", "LOWER"),
        ("jana", "jana", "SMALL"),
        ("Bola", "abola", None),
        ("Ali", "Alice", None),
        ("Kamp", "Kampalans", None),
    ],
)
def test_the_ways_to_match(entry, words, kind):
    assert found(entry, f"So {words} said") == ([(words, kind)] if kind else [])


def test_small_letters_say_nothing_in_a_sentence_with_no_capital():
    assert found("Kampala", "in kampala now") == [("kampala", "SAME")]


def is_same(entry, words):
    """Each word equal when folded, but for a small prefix before the first one's capital."""
    words = [words[0].removeprefix("u"), *words[1:]]
    return list(map(folded, words)) == folded(entry).split()


@pytest.mark.parametrize("seed", range(30))
def test_names_against_brute_force(seed):
    rng = random.Random(seed)
    entries = {
        Entry(" ".join(rng.choices(["Ba", "Ké", "DO"], k=rng.randint(1, 4))), rng.choice(["A", "B", None]))
        for _ in range(6)
    }
    vocabulary = ["BA", "Bà", "Ke", "Do", "uKé", "uDo", ","]
    layout = laid(*(" ".join(rng.choices(vocabulary, k=rng.randint(0, 12))) for _ in range(6)))
    expected = []
    for sentence, first in zip(layout.sentences, layout.bounds, strict=False):
        free = set(range(len(sentence)))
        for start, stop in sorted(combinations(range(len(sentence) + 1), 2), key=lambda s: s[0] - s[1]):
            types = {type for text, type in entries if is_same(text, sentence.words[start:stop])}
            if types and free >= {*range(start, stop)}:
                free -= {*range(start, stop)}
                expected.append((first + start, first + stop, types))
    matches = Names((NameList("list", tuple(entries)),)).matches(layout)
    same = [(m.start, m.stop, {c.type for c in m.claims if c.kind == Kind.SAME}) for m in matches]
    assert [each for each in same if each[2]] == sorted(expected)


MEANINGS = {
    "ba": {"Ba", "bà"},
    "ba|7": {"Ba", "bà", "7"},
    "<Capital>": {"Ba", "Kilo"},
    "k*o": {"Kilo"},
    "<number>": {"7"},
}
COUNTS = {"": [1], "?": [0, 1], "+": [1, 2, 3, 4]}


@pytest.mark.parametrize("seed", range(40))
def test_patterns_against_brute_force(seed):
    rng = random.Random(seed)
    before, name, after = (
        [(rng.choice(list(MEANINGS)), rng.choice(list(COUNTS))) for _ in range(rng.randint(0, most))]
        for most in (2, 1, 1)
    )
    name.insert(rng.randint(0, len(name)), (rng.choice(list(MEANINGS)), rng.choice(["", "+"])))
    text = "{} [{}] {}".format(*(" ".join(map("".join, part)) for part in (before, name, after)))
    layout = laid(*(" ".join(rng.choices(["Ba", "bà", "Kilo", "7"], k=rng.randint(0, 14))) for _ in range(8)))
    items, expected = before + name + after, set()
    for counts in product(*(COUNTS[repeat] for _, repeat in items)):
        wanted = [
            MEANINGS[word] for (word, _), count in zip(items, counts, strict=True) for _ in range(count)
        ]
        start, stop = sum(counts[: len(before)]), sum(counts[: len(before + name)])
        for sentence, first in zip(layout.sentences, layout.bounds, strict=False):
            for at in range(len(sentence) - len(wanted) + 1):
                if all(word in fitting for word, fitting in zip(sentence.words[at:], wanted, strict=False)):
                    expected.add((first + at + start, first + at + stop))
    assert set(patterns.Finder(layout).spans(patterns.parse(text))) == expected


def test_the_patterns_of_the_docs():
    assert found("Dr|Prof .? [<Capital>+]", "Dr. Ada Obi na Prof . uJuma") == [
        ("Ada Obi", "PATTERN"),
        ("uJuma", "PATTERN"),
    ]
    assert found("[<number>? Januari|Februari <year>?]", "3 Januari 2020 si Februari 12") == [
        ("3 Januari 2020", "PATTERN"),
        ("Februari", "PATTERN"),
    ]
    assert found("<CAPS> <lower> <word>", "UN na Ada A na Ada") == [("UN na Ada", "PATTERN")]


def test_a_pattern_that_would_make_a_regex_explode_ends():
    assert not found(" ".join(["<word>+"] * 11) + " end", "a " * 300)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[a] [b]", "one pair of square brackets"),
        ("Dr [<Capital>+", "one pair of square brackets"),
        ("Dr [a?]", "could be empty"),
        ("<Capitals>", "not a kind of word"),
        ("[(a+)+]", "not a word of a pattern"),
        ("[a||b]", "not a word of a pattern"),
        ("<word> " * 13, "limit of 12 words"),
    ],
)
def test_a_bad_pattern_is_explained(text, message):
    with pytest.raises(XlalError, match=message):
        patterns.parse(text)


def test_coverage_and_own_tags_count_only_firm_matches():
    names = listing("Amina Juma=PER", "Jordan=LOC", "Jordan=PER", "Ngo", "Mbale=LOC", "Gulu=LOC")
    layout = laid("Amina Juma na Jordan", "Juma wa Ngo , Mbale")
    assert Coverage.of(names, layout) == Coverage(entries=5, found=4, matches=4, words=5)
    gold = [("B-PER", "I-PER", "O", "B-PER"), ("B-PER", "O", "B-ORG", "O", "B-ORG")]
    assert tags_beside(names, layout, gold, ["LOC", "ORG", "PER"]) == [
        gold[0],
        ("O", "O", "B-ORG", "O", "B-LOC"),
    ]
