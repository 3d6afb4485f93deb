from unicodedata import normalize

import pytest

from xlal.errors import XlalError
from xlal.evaluation.alignment import check_alignment
from xlal.evaluation.summary import evaluate
from xlal.text.sentence import Corpus, Sentence


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        (["a b", "c x"], 'ours:5: the word is "x", but gold:5 has "d".'),
        (["a b\u200b", "c x"], 'ours:2: the word is "b\\u200b", but gold:2 has "b".'),
        (["c d"], 'ours:1: the word is "c", but gold:1 has "a".'),
        (["a b c d"], 'ours:3: "c" continues a sentence, but starts one in gold:4.'),
        (["a", "b", "c d"], 'ours:3: "b" starts a sentence, but continues one in gold:2.'),
        (["a b"], 'gold:4: "c" has no prediction, as ours:2 is the last word there.'),
        (["a b", "c d", "e"], 'ours:7: "e" is not in the gold, as gold:5 is the last word there.'),
        ([], 'gold:1: "a" has no prediction, as ours is empty.'),
    ],
)
def test_the_first_difference_is_named_in_both_files(corpus, sentences, message):
    with pytest.raises(XlalError) as raised:
        check_alignment(corpus("gold", "a b", "c d"), corpus("ours", *sentences))
    assert str(raised.value).startswith(message)


def test_sentences_from_no_file_are_placed_by_their_words(corpus):
    with pytest.raises(XlalError, match='ours at "a x": the word is "x"'):
        check_alignment(corpus("gold", "a b"), Corpus([Sentence(("a", "x"))], name="ours"))


def test_composed_and_decomposed_spellings_are_the_same_word(corpus):
    composed, decomposed = (corpus(form, normalize(form, "ní Ọ̀yọ́/B-LOC")) for form in ("NFC", "NFD"))
    assert composed.sentences != decomposed.sentences
    assert evaluate(composed, decomposed).f1 == 100
