import json
import shutil

import numpy as np
import pytest

import xlal
from xlal import Corpus, XlalError
from xlal.evaluation.scores import score
from xlal.learning.anchors import anchored
from xlal.lists.entries import Entry, NameList
from xlal.lists.matching import Names
from xlal.project.pupil import Pupil
from xlal.query.beliefs import Question
from xlal.text.tags import spans_in


def entries_of(corpus):
    pairs = zip(corpus.sentences, corpus.tags, strict=True)
    return sorted({Entry(s.phrase(e.start, e.stop), e.type) for s, tags in pairs for e in spans_in(tags)})


def saved_as(path, entries):
    path.write_text("".join(f"{text}\t{type}\n" for text, type in entries), "utf-8")
    return path


@pytest.fixture(scope="module")
def small(pool):
    return Corpus(pool.sentences[:60], pool.tags[:60], "small")


@pytest.fixture(scope="module")
def loop_with(task, small):
    def loop_with(answered=0, types=small.types, **lists):
        names = Names(tuple(NameList(name, tuple(entries)) for name, entries in lists.items()))
        answers = [xlal.Answer(Question(n, 0, len(t)), 0, t) for n, t in enumerate(small.tags[:answered])]
        return xlal.Loop(xlal.Task(task.source, small.sentences, types, names=names), answers=answers)

    return loop_with


def test_a_list_informs_the_zero_shot_and_the_questions_but_is_no_answer(loop_with, small):
    plain, listed = loop_with(), loop_with(good=entries_of(small))
    before, after = (loop.predict(loop.task.pool).tags for loop in (plain, listed))
    assert score(small.tags, after).f1 > score(small.tags, before).f1 + 20
    assert listed.fit.tagger.predict(small.sentences).tags == after
    assert list(listed.propose())[:10] != list(plain.propose())[:10]
    assert listed.evidence.allowed.all()
    assert listed.open.all()
    # Anchors are words whose score is high, and a list raises none.
    assert (listed.task.pool.source <= plain.task.pool.source).all()
    sure = plain.task.pool.source[:, 1::2].max(axis=1) > np.log(0.9)
    assert sure[anchored(listed.task.pool, listed.evidence)[1]].all()


def test_a_list_gives_a_type_that_the_source_lacks(loop_with, small):
    loop = loop_with(types=[*small.types, "CLAN"], clans=[Entry("[na]", "CLAN")])
    assert "B-CLAN" in {tag for tags in loop.predict(loop.task.pool).tags for tag in tags}


def test_the_answers_learn_to_distrust_a_bad_list_on_words_that_they_never_saw(loop_with, small):
    pairs = zip(small.sentences, small.tags, strict=True)
    common = sorted(
        {word for s, tags in pairs for word, tag in zip(s.words, tags, strict=True) if tag == "O"}
    )
    bad = [Entry(f"[{word}]", "ORG") for word in common[::3] if word.isalpha()]

    def believed(answered):
        loop, seen = loop_with(answered, bad=bad), {w for s in small.sentences[:20] for w in s.words}
        tagged = zip(small.sentences, loop.predict(loop.task.pool).tags, strict=True)
        pairs = [pair for s, tags in tagged for pair in zip(s.words, tags, strict=True)]
        return np.mean(
            [tag != "O" for word, tag in pairs if word not in seen and (f"[{word}]", "ORG") in bad]
        )

    assert believed(0) > 0.7
    assert believed(20) < 0.15


def test_each_list_is_trusted_apart_and_one_that_matches_nothing_changes_nothing(loop_with, small):
    plain, idle = loop_with(10), loop_with(10, idle=[Entry("Qqqqqq", "PER")])
    np.testing.assert_array_equal(plain.marginals, idle.marginals)
    one, other = (set(loop_with(**{name: entries_of(small)}).task.pool.keys) for name in "ab")
    assert one > set(plain.task.pool.keys) < other != one


def test_saved_models_carry_their_lists(loop_with, small, held_out, tmp_path):
    loop, text = loop_with(10, good=entries_of(small) + entries_of(held_out)), held_out.sentences[:20]
    models = {"zero": loop_with(good=entries_of(held_out)).fit.tagger, "head": loop.fit.tagger}
    for name, model in (models | {"joint": xlal.consolidate(loop)}).items():
        model.save(tmp_path / name)
        opened = xlal.load(tmp_path / name)
        assert opened.names == model.names != Names()
        np.testing.assert_array_equal(opened.predict(text).probabilities, model.predict(text).probabilities)
        assert json.loads((tmp_path / name / "xlal.json").read_bytes())["format"] == 2
    assert not opened.alone().names
    (tmp_path / "joint/names.json").unlink()
    with pytest.raises(XlalError, match=r"names\.json is missing or changed"):
        xlal.load(tmp_path / "joint")
    loop_with(10).fit.tagger.save(tmp_path / "plain")
    assert json.loads((tmp_path / "plain/xlal.json").read_bytes())["format"] == 1


def test_a_simulation_with_names_is_its_own_row(run, small, held_out, tiny_source, tmp_path):
    test = Corpus(held_out.sentences[:30], held_out.tags[:30])
    for name, corpus in (("pool", small), ("test", test)):
        xlal.write(corpus, tmp_path / f"{name}.conll")
    file = saved_as(tmp_path / "list.tsv", entries_of(test))
    (recipe := tmp_path / "own.toml").write_text('pool = "pool.conll"\ntest = "test.conll"\n')
    command = ["simulate", recipe, "--source", tiny_source, "--no-adapt", "--no-consolidate"]
    command += ["--budget", "20w", "--out", tmp_path / "out"]
    run(*command)
    run(*command, "--names", file)
    listed, plain = json.loads((tmp_path / "out/results.json").read_bytes())["runs"]
    assert (listed["recipe"], plain["recipe"]) == ("own + names", "own")
    assert listed["curve"][0]["f1"] > plain["curve"][0]["f1"] + 20
    assert xlal.evaluate(test, model=tmp_path / "out" / listed["folder"]).f1 == listed["final"]["f1"]
    saved_as(file, entries_of(test)[1:])
    assert "differs from this one in: name lists" in run(*command, "--names", file, status=1)
    recipe.write_text(recipe.read_text() + 'names = ["list.tsv"]\n')
    assert "differs from this one in: name lists" in run(*command, status=1)
    assert "Only the head" in run(*command, "--learner", "finetune", status=1)


@pytest.fixture
def small_session(make_project, open_session, small):
    return open_session(make_project(Corpus(small.sentences), held_out=0.2))


def label(session, ids, corpus):
    gold = {sentence.words: tags for sentence, tags in zip(corpus.sentences, corpus.tags, strict=True)}
    for entry in session.project.store.entries(ids):
        session.answer(None, Question(entry.id, 0, len(entry.sentence)), gold[entry.sentence.words])


def test_a_project_keeps_scores_and_drops_lists(run, small_session, small, tmp_path):
    folder, file = small_session.project.folder, saved_as(tmp_path / "all.tsv", entries_of(small))
    assert "has no name lists" in run("names", folder)
    (other := tmp_path / "PER.txt").write_bytes("Lomé\n".encode("cp1252"))
    assert "--encoding" in run("names", folder, file, other, status=1)
    assert not (folder / "names").exists()
    assert "label some held-out" in run("names", folder, file)
    label(small_session, small_session.project.held_out, small)
    head = xlal.status(folder, refresh=True)["scores"]["held_out"]["f1"]["value"]
    report = xlal.names(folder, other, encoding="cp1252")
    absent, whole = report["lists"]
    assert (absent["types"], absent["found"], absent["held_out"]["recall"]) == ({"PER": 1}, 0, 0)
    assert whole["held_out"] == report["together"]["held_out"]
    assert whole["held_out"]["f1"] > 90
    assert report["head"]["f1"] == head
    assert f"quick model: F1 {head:.1f}" in run("names", folder)
    assert xlal.status(folder)["words"] == 0
    assert not any(map(any, xlal.export(folder, tmp_path / "labels.jsonl").tags))
    saved_as(file, [("Gulu", "LOC")])
    assert "--remove all.tsv" in run("names", folder, file, status=1)
    run("names", folder, file, "--remove", "all.tsv", "--remove", "PER.txt")
    assert [(each["name"], each["entries"]) for each in xlal.names(folder)["lists"]] == [("all.tsv", 1)]
    assert "has no list ../types.toml" in run("names", folder, "--remove", "../types.toml", status=1)


def test_a_session_follows_edits_and_renamings_and_outlives_a_broken_list(small_session, small, tmp_path):
    project = small_session.project
    pupil = Pupil(project)
    plain = pupil.task().pool.source
    xlal.names(project.folder, saved_as(tmp_path / "all.tsv", entries_of(small)))
    assert pupil.task() is pupil.task()
    assert (pupil.task().pool.source != plain).any()
    types = project.folder / "types.toml"
    types.write_text(types.read_text("utf-8").replace("[LOC]", "[WAPI]"), "utf-8")
    project.adopt_types()
    assert "WAPI" in {entry.type for entry in pupil.task().source.names.lists[0].entries}
    (project.folder / "names/all.tsv").write_text("Gulu\tLOC\nDr [<Capitol>]\tPER\n")
    assert not pupil.loop().task.source.names
    (broken,) = xlal.names(project.folder)["lists"]
    assert not broken["used"]
    assert "all.tsv:2:" in broken["notes"][0]


def test_a_changed_list_is_trained_on_again(small_session, small, tmp_path):
    folder = small_session.project.folder
    label(small_session, list(Pupil(small_session.project).ids)[:5], small)
    xlal.train(folder)
    xlal.names(folder, saved_as(tmp_path / "all.tsv", entries_of(small)))
    assert xlal.status(folder)["model"]["behind"] == 1
    xlal.train(folder)
    moved = shutil.copytree(folder, tmp_path / "moved", copy_function=shutil.copyfile)
    assert xlal.status(moved)["model"]["behind"] == 0
    assert xlal.load(moved).names.lists[0].entries == tuple(entries_of(small))
