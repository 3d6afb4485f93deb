from itertools import product

from xlal.evaluation.mistakes import find_mistakes
from xlal.text.sentence import Sentence
from xlal.text.tags import spans_in, tags_for


def words_of(span):
    return set(range(span.start, span.stop))


def brute_force(gold, predicted):
    """Grow a group from every wrong entity, by adding whatever shares a word with it."""
    wrong = gold ^ predicted
    expected = set()
    for seed in wrong:
        group = {seed}
        for _ in wrong:
            group = {span for span in wrong if any(words_of(span) & words_of(member) for member in group)}
        if len(group) == 1:
            kind = "missed" if seed in gold else "spurious"
        else:
            kind = "type" if all(words_of(span) == words_of(seed) for span in group) else "boundary"
        expected.add((kind, tuple(sorted(group & gold)), tuple(sorted(group & predicted))))
    return sorted(expected)


def test_every_pair_of_taggings_of_four_words_matches_brute_force():
    taggings = product(["O", "B-A", "I-A", "B-B", "I-B"], repeat=4)
    legal = [tags for tags in taggings if tags_for(spans_in(tags), 4) == tags]
    for gold, predicted in product(legal, repeat=2):
        mistakes = find_mistakes([Sentence(tuple("abcd"))], [gold], [predicted])
        found = sorted((each.kind, each.gold.entities, each.predicted.entities) for each in mistakes)
        assert found == brute_force(set(spans_in(gold)), set(spans_in(predicted)))


def test_a_split_name_is_one_mistake_shown_in_its_place(corpus):
    gold = corpus("gold", "x", "1 2 3 4 5 6 Dar/B-LOC es/I-LOC Salaam/I-LOC 1 2 3 4 5 6")
    ours = corpus("ours", "x", "1 2 3 4 5 6 Dar/B-LOC es Salaam/B-PER 1 2 3 4 5 6")
    [mistake] = find_mistakes(gold.sentences, gold.full_tags(), ours.full_tags())
    assert (mistake.kind, mistake.place, mistake.sentence) == ("boundary", "gold:9", 1)
    assert mistake.gold.context == "... 2 3 4 5 6 [LOC Dar es Salaam] 1 2 3 4 5 ..."
    assert mistake.predicted.context == "... 2 3 4 5 6 [LOC Dar] es [PER Salaam] 1 2 3 4 5 ..."
