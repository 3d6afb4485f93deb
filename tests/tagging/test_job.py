import errno
import logging
import shutil
from dataclasses import replace

import pytest

import xlal
from xlal import XlalError
from xlal.api.taggers import tag_file
from xlal.formats import records
from xlal.formats.stream import Stream
from xlal.lists.entries import Entry, NameList
from xlal.lists.matching import Names
from xlal.model.tagger import Tagger
from xlal.tagging.identity import identity
from xlal.tagging.ledger import Ledger


@pytest.fixture
def asked(monkeypatch):
    """The parts that any tagger is given. It is interrupted after `asked.most`."""

    class Asked(list):
        most = None

    asked, predict = Asked(), Tagger.predict

    def counted(tagger, sentences):
        if len(asked) == asked.most:
            raise KeyboardInterrupt
        asked.append(sentences)
        return predict(tagger, sentences)

    monkeypatch.setattr(Tagger, "predict", counted)
    return asked


@pytest.fixture
def out(text, head, asked):
    """Where a job was interrupted after three parts."""
    asked.most = 3
    with pytest.raises(KeyboardInterrupt):
        tag_file(text, head, out := text.with_name("out [1].jsonl"))
    assert not out.exists()
    asked.most = None
    asked.clear()
    return out


def parts_in(text):
    return [part.sentences for part in Stream.read(text).parts]


def whole(text, tagger):
    xlal.write(tagger.predict(xlal.read(text).sentences).corpus(), path := text.with_name("whole.jsonl"))
    return path.read_bytes()


def test_an_interrupted_job_goes_on_and_leaves_only_its_output(text, head, out, asked):
    out.with_name(f".{out.name}.0123abcd.part").write_text("As a killed process leaves it.")
    written = tag_file(text, head, out)
    assert asked == parts_in(text)[3:] != []
    assert set(text.parent.iterdir()) == {text, out}
    assert out.read_bytes() == whole(text, head)
    assert written.types == xlal.read(out).types != ()


def test_the_call_that_gives_a_corpus_goes_on_too(text, head, out, asked):
    assert xlal.tag(text, head, out).tags == xlal.read(out).tags
    assert asked == parts_in(text)[3:]


def test_only_changed_parts_are_tagged_again(text, head, out, asked):
    text.write_text("Amina " + text.read_text("utf-8").partition(" ")[2], "utf-8")
    tag_file(text, head, out)
    assert asked == [parts_in(text)[0], *parts_in(text)[3:]]
    assert out.read_bytes() == whole(text, head)


def test_another_models_work_is_not_used(text, head, out, asked):
    tag_file(text, Tagger(head.network, head.tagset), out)
    assert asked == parts_in(text)


def test_damaged_work_is_not_used(text, head, out, asked):
    for path in out.with_name(f".{out.name}.progress").iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    tag_file(text, head, out)
    assert asked == parts_in(text)


def test_a_full_disk_keeps_the_old_output_and_the_work(text, head, asked, monkeypatch):
    def full_at_last(part, records_of=records.records_of):
        if part.sentences == parts_in(text)[-1]:
            raise OSError(errno.ENOSPC, "No space left on device")
        return records_of(part)

    (out := text.with_name("out.jsonl")).write_text("old")
    with monkeypatch.context() as patch:
        patch.setattr(records, "records_of", full_at_last)
        with pytest.raises(XlalError, match="Make room"):
            tag_file(text, head, out)
    assert out.read_text() == "old"
    tag_file(text, head, out)
    assert asked == parts_in(text)


def test_two_jobs_do_not_share_an_output(text, head, out):
    with Ledger.beside(out, "another") as ledger:
        with pytest.raises(XlalError, match="Another xlal"):
            tag_file(text, head, out)
        assert len(list(ledger.folder.glob("?" * 16))) == 3


def test_bad_input_is_refused_before_the_model_is_looked_for(text):
    text.write_bytes(text.read_bytes() + b"\xff")
    with pytest.raises(XlalError, match=r"news\.txt:51: .*UTF-8"):
        tag_file(text, text.with_name("no-model"), text.with_name("out.jsonl"))
    assert list(text.parent.iterdir()) == [text]


def test_one_bar_follows_the_whole_job(text, head, monkeypatch, caplog):
    monkeypatch.setattr("xlal.progress.SECONDS_BETWEEN_LINES", -1)
    with caplog.at_level(logging.INFO, "xlal"):
        tag_file(text, head, text.with_name("out.conll"))
    shares = [record.args[1] for record in caplog.records if "left" in record.msg]
    assert len(shares) == len(parts_in(text))
    assert (sorted(shares), shares[-1]) == (shares, 100)


def test_whatever_decides_the_tags_tells_taggers_apart(head, tiny_source, tmp_path):
    source, names = xlal.load(tiny_source), Names((NameList("places", (Entry("Kano", "LOC"),)),))
    weights = {key: array + 1 for key, array in vars(head.head).items()}
    taggers = [
        *(source, source.only(["PER"]), replace(source, hints=names)),
        replace(source, network=source.network.relabelled(head.tagset)),
        *(head, replace(head, head=replace(head.head, **weights))),
        replace(head, featuriser=replace(head.featuriser, names=names)),
    ]
    assert len(set(map(identity, taggers))) == len(taggers)
    head.save(tmp_path / "head")
    assert identity(xlal.load(tmp_path / "head")) == identity(
        xlal.load(shutil.copytree(tmp_path / "head", tmp_path / "copy"))
    )
