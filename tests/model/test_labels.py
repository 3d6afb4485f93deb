import numpy as np
import pytest

import xlal
from xlal.chain import Chain
from xlal.model import labels
from xlal.model.network import Network
from xlal.text.layout import bounds_of
from xlal.text.tags import TagSet

TASK = TagSet(("DATE", "LOC", "PER"))


def decoded(names, *sentences):
    """The task's tags for a checkpoint that is sure of these labels."""
    logits = 12 * np.eye(len(names), dtype=np.float32)[[names.index(n) for s in sentences for n in s.split()]]
    bounds = bounds_of([len(sentence.split()) for sentence in sentences])
    path = Chain.bio(labels.log_probabilities(logits, bounds, names, TASK), bounds).best_path()
    return " ".join(TASK.tags[tag] for tag in path)


def test_tags_map_by_name_not_by_place():
    names = ["I-person", "B-MISC", "B-Location", "O", "B-person", "I-Location", "I-MISC"]
    assert decoded(names, "B-person I-person B-MISC I-MISC B-Location") == "B-PER I-PER O O B-LOC"


def test_other_schemes():
    assert decoded(["O", "B-PER", "I-PER", "E-PER", "S-PER"], "S-PER B-PER E-PER") == "B-PER B-PER I-PER"
    assert decoded(["O", "PER", "LOC"], "PER PER LOC", "LOC O") == "B-PER I-PER B-LOC B-LOC O"
    assert decoded(["B-LOC", "I-LOC", "I-PER", "O"], "I-LOC I-LOC B-LOC I-PER") == "B-LOC I-LOC B-LOC B-PER"


def test_a_type_that_the_source_lacks_starts_below_o():
    scores = labels.log_probabilities(
        np.zeros((1, 4), np.float32), bounds_of([1]), ["O", "B-X", "B-PER", "I-PER"], TASK
    )
    assert scores[0, 0] == pytest.approx(np.log(0.5))
    assert scores[0, 1:5] == pytest.approx([np.log(0.5) - labels.UNSEEN_TYPE_GAP] * 4)


def test_iob1_is_understood_even_when_every_label_is_there():
    names = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
    assert decoded(names, "I-PER I-PER O I-LOC") == "B-PER I-PER O B-LOC"


def test_unusual_spellings_of_labels():
    names = ["o", "b-per", "M-PER", "LOC-B", "[PAD]", "X"]
    assert decoded(names, "b-per M-PER LOC-B [PAD] X") == "B-PER I-PER B-LOC O O"
    assert labels.own_tags(names, "model").types == ("LOC", "PER")


def test_relabelling_keeps_the_rows_of_shared_types(make_checkpoint):
    source = Network.load(make_checkpoint(["B-MISC", "I-PER", "O", "B-PER", "LOC", "GPE"]))
    rows = source.weights["classifier.weight"].clone()
    network = source.relabelled(TASK)
    assert (network.labels, len(source.labels)) == (list(TASK.tags), 6)
    place = (rows[4] + rows[5]) / 2
    expected = np.stack([rows[2], rows[2], rows[2], place, place, rows[3], rows[1]])
    np.testing.assert_allclose(network.weights["classifier.weight"], expected, atol=1e-7)
    assert (network.weights["classifier.bias"] < 0).tolist() == [False, True, True] + [False] * 4


def test_a_real_checkpoint_as_the_source(from_hub, pool, held_out, tmp_path):
    name = from_hub("dslim/bert-base-NER")
    words = ("Wangari", "Maathai", "was", "a", "Kenyan", "from", "Nyeri", ".")
    tagger, text = xlal.load(name), xlal.Corpus([xlal.Sentence(words)])
    assert xlal.tag(text, tagger).tags == [("B-PER", "I-PER", "O", "O", "B-MISC", "O", "B-LOC", "O")]
    assert xlal.tag(text, tagger, types=["per", "LOC"]).types == ("LOC", "PER")

    results = xlal.simulate(
        pool=pool, test=held_out, source=name, budget="300w", consolidate=False, out=tmp_path
    )
    (run,) = results["runs"]
    assert xlal.read(tmp_path / run["folder"] / "predictions.conll").types == ("DATE", "LOC", "ORG", "PER")
    assert run["types"]["DATE"]["f1"] > 20
    assert run["final"]["f1"] > run["curve"][0]["f1"] + 10
