"""The real command, in its own process, under the faults that laptops have."""

import itertools
import os
import random
import signal
import socket
import sqlite3
import threading
import time
from contextlib import closing

import httpx
import pytest
from filelock import FileLock
from playwright.sync_api import expect

import xlal
from xlal.project import background
from xlal.project.store import Role

KILLS = int(os.environ.get("XLAL_TEST_KILLS", "100"))


@pytest.fixture
def no_model(folder):
    """While another holds this lock, a session's model waits, and so takes no time from the test."""
    with FileLock(folder / ".model.lock"):
        yield


def logged(folder):
    with closing(sqlite3.connect(folder / "project.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return [id for (id,) in database.execute("SELECT id FROM log WHERE kind = 'answer'")]


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_killing_the_server_loses_no_acknowledged_answer(session, folder, launch, no_model):
    rng, acknowledged = random.Random(0), []
    sizes = itertools.cycle(session.project.store.ranked(Role.POOL).items())
    session.project.store.close()
    replies = (
        {"id": str(count), "sentence": id, "start": 0, "stop": 1, "tags": ["O", *[None] * (size - 1)]}
        for count, (id, size) in enumerate(sizes)
    )
    reply, links = next(replies), set()
    with httpx.Client(trust_env=False, timeout=60) as client:
        for _ in range(KILLS):
            process, link = launch(folder)
            links.add(link.split("/")[3])
            client.get(f"{link}api/state")
            threading.Timer(rng.uniform(0, 0.06), process.kill).start()
            try:
                while True:  # The answer that a kill cut off is sent again, as the page would.
                    client.post(f"{link}api/answers", json=reply).raise_for_status()
                    acknowledged.append(reply["id"])
                    reply = next(replies)
            except httpx.TransportError:
                process.communicate()
    assert len(acknowledged) > KILLS / 2
    assert logged(folder) in (acknowledged, [*acknowledged, reply["id"]])
    assert len(links) == 1


def test_a_full_disk_keeps_the_answer_until_there_is_room(folder, launch, no_model, visit, press):
    resource = pytest.importorskip("resource", reason="needs a limit on file size")
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs Linux, to limit another process's file size")
    process, link = launch(folder)
    page = visit(link)
    press(page, "u")
    room = (folder / "project.sqlite-wal").stat().st_size + 100
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    page.keyboard.press("b")
    expect(page.locator("#alert")).to_contain_text("Check that its disk has room")
    expect(page.locator("#count")).to_have_text("Answers: 1")
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    expect(page.locator("#count")).to_have_text("Answers: 2")
    assert len(logged(folder)) == 2


def test_an_open_page_carries_on_after_a_restart(folder, launch, no_model, visit):
    process, link = launch(folder)
    page = visit(link)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0
    assert not list(folder.glob("*-wal"))
    page.keyboard.press("Enter")
    expect(page.locator("#alert")).to_contain_text("not answering")
    assert launch(folder)[1] == link
    expect(page.locator("#count")).to_have_text("Answers: 1")


def test_it_listens_on_loopback_and_explains_a_busy_port(folder, launch, no_model, run):
    assert launch(folder)[1].startswith("http://127.0.0.1:")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in run("annotate", folder, "--no-browser", "--port", taken.getsockname()[1], status=1)


def test_the_model_rebuilds_a_deleted_cache_and_ends_with_its_session(folder, launch):
    process, _ = launch(folder)
    until((folder / "cache/scores.json").exists)
    (folder / "cache").rename(folder / "gone")
    until((folder / "cache/scores.json").exists)
    assert (folder / "cache/questions.json").exists()
    process.kill()
    with FileLock(folder / ".model.lock", timeout=30):
        assert xlal.status(folder)["answers"] == 0


def test_a_model_that_dies_is_reported_and_started_again(folder, monkeypatch):
    monkeypatch.setattr(background, "RESTART_SECONDS", 0.3)
    with background.Background(folder) as model:
        until(lambda: model.status["doing"])
        model._process.kill()
        until(lambda: "ended with code" in str(model.status["error"]))
        until(lambda: model.status["doing"])
