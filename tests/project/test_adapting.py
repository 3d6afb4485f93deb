import shutil
import time

import xlal
from xlal.model.origin import Origin
from xlal.project import adapting
from xlal.project.background import Background
from xlal.project.pupil import Pupil
from xlal.project.status import as_rows
from xlal.storage import locked


def plan_after(old, session, background):
    deadline = time.monotonic() + 120
    while not (session.state()["question"] and session.queue.plan.proposals != old):
        assert background.status["error"] is None
        assert time.monotonic() < deadline, (background.status, xlal.status(session.project.folder)["source"])
        time.sleep(0.1)
    return session.queue.plan.proposals


def test_a_session_asks_at_once_and_then_swaps_in_its_own_source(session, folder, replan):
    shutil.rmtree(session.project.cache)
    assert xlal.status(folder)["source"] == {"state": "waiting", "problem": None}
    with Background(folder) as background:
        with locked(session.project.adapted.with_suffix(".lock")):  # Adapting waits for it.
            first = plan_after(None, session, background)
            assert first == replan(session).proposals
            assert xlal.status(folder)["source"]["state"] == "waiting"
        second = plan_after(first, session, background)
    assert xlal.status(folder)["source"]["state"] == "adapted"
    assert second == replan(session).proposals


def test_held_out_text_is_not_learnt(session, monkeypatch):
    texts, real = [], adapting.Adaptation
    monkeypatch.setattr(
        adapting, "Adaptation", lambda source, text: (texts.append(text), real(source, text[:5]))[1]
    )
    adapting.adapt(session.project)
    held = {entry.sentence.words for entry in session.project.store.entries(session.project.held_out)}
    assert len(texts[0]) == xlal.status(session.project.folder)["text"]["sentences"]
    assert held.isdisjoint(sentence.words for sentence in texts[0])


def test_without_its_base_a_project_still_trains_and_says_why(session, folder, answer_from_gold):
    origin = Origin.read(folder / "source")
    Origin(str(folder / "gone"), english=False).write(folder / "source")
    answer_from_gold(session, 10)
    assert (xlal.train(folder) / "model.safetensors").exists()
    assert "gone: there is no such folder" in dict(as_rows(xlal.status(folder)))["Source"]
    origin.write(folder / "source")
    assert "and on raw text" in (xlal.train(folder) / "README.md").read_text("utf-8")


def test_a_full_disk_is_left_to_the_answers(session, folder, monkeypatch):
    monkeypatch.setattr(adapting, "COPIES", 1e12)
    adapting.adapt(session.project)
    assert "GB free" in xlal.status(folder)["source"]["problem"]
    assert Pupil(session.project).source.network.name == str(folder / "source")


def test_adapting_can_be_turned_off(make_project, pool, tiny_source):
    folder = make_project(
        xlal.Corpus(pool.sentences[:9]),
        labels=xlal.Corpus(pool.sentences[9:20], pool.tags[9:20]),
        adapt=False,
    )
    xlal.train(folder)
    assert xlal.status(folder)["source"]["state"] == "shared"
    assert Origin.read(tiny_source)
