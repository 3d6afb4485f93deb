import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn

from xlal.annotation.server import make_app
from xlal.project.cached import Plan, Proposal
from xlal.query.beliefs import Question

TEXT = """\
Rais Amina Juma alifika Dodoma jana.
Benki Kuu ya Tanzania imefungwa leo.
Wakazi wa Dodoma wamefurahi sana.
Mvua ilinyesha Dodoma na Arusha Moshi.
Yeye ni wa ukoo wa Ngo.
Hizi <img src=x onerror=alert(1)> ni habari mbaya sana kwa watu wote wa kijiji hiki kidogo cha mbali.
Kesho tutaondoka mapema.
"""
# (sentence, word, where the guess starts, the guess), and for a stretch, how many more words it has
QUESTIONS = [
    (0, 1, 0, "B-PER I-PER"),
    (1, 3, 3, "B-LOC"),
    (2, 2, 2, "B-LOC"),
    (3, 4, 4, "O"),
    (4, 5, 5, "O"),
    (5, 0, 0, "O"),
    (6, 1, 1, "O"),
]


@pytest.fixture
def planned(make_project, open_session):
    """A session with known questions and guesses, in place of a model's."""

    def planned(text=TEXT, questions=QUESTIONS, **options):
        session = open_session(make_project(text, **options))
        proposals = [
            Proposal(
                question=Question(sentence, word, word + 1 + sum(more)),
                guess_start=start,
                guess=guess.split(),
            )
            for sentence, word, start, guess, *more in questions
        ]
        Plan(through=1, proposals=proposals, final=True).write(session.project)
        return session

    return planned


@pytest.fixture
def stretches(planned):
    return planned(
        questions=[
            (0, 1, 0, "B-PER I-PER I-PER O B-LOC", 3),
            (1, 0, 0, "O O O B-LOC", 3),
            (3, 1, 1, "B-ORG O O B-LOC", 3),
            (4, 3, 3, "O O O", 2),
        ]
    )


@pytest.fixture
def said():
    """What stands in each sentence that has answers, read afresh from the disk."""
    from xlal.project.folder import Project

    def said(session):
        with Project(session.project.folder) as project:
            actions = [*project.history.live(), *project.history.live(held_out=True)]
            entries = project.store.entries(
                {label.question.sentence for each in actions for label in each.labels}
            )
            rows = {entry.id: project.history.tags(entry.id, len(entry.sentence)) for entry in entries}
            return {id: " ".join(tag or "_" for tag in tags).rstrip(" _") for id, tags in rows.items()}

    return said


@pytest.fixture
def serve():
    """Serve a session from a thread, with no model behind it, and give its link."""

    @contextmanager
    def serving(session):
        app = make_app(session, "secret", lambda: {"doing": None, "error": None})
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            thread = threading.Thread(target=server.run, args=[[listener]])
            link = f"http://127.0.0.1:{listener.getsockname()[1]}/secret/"
            thread.start()
            yield link
            server.should_exit = True
            thread.join()

    with ExitStack() as servers:
        yield lambda session: servers.enter_context(serving(session))


@pytest.fixture
def visit(browser):
    """Open a link. No page may raise an error, break its own policy, or ask another host for anything."""
    faults, contexts = [], []

    def visit(link, context=None, **options):
        if context is None:
            contexts.append(context := browser.new_context(**options))
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(link) or faults.append(request.url))
        page.goto(link)
        page.wait_for_selector("body[aria-busy=false]")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def press():
    """Press keys at a person's pace: each when the last has taken effect, and no key twice at once."""

    def press(page, *keys):
        for key in keys:
            if getattr(page, "last_key", None) == key and "Arrow" not in key:
                page.wait_for_timeout(260)
            page.last_key = key
            page.keyboard.press(key)
            page.wait_for_selector("body[aria-busy=false]", state="attached")

    return press


@pytest.fixture
def launch():
    """Run `xlal annotate` as a user would, and give its process and link."""
    import subprocess
    import sys

    processes = []

    def launch(folder, *options):
        command = [sys.executable, "-m", "xlal", "annotate", folder, "--no-browser", *options]
        processes.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return process, process.stdout.readline().split()[-1]

    yield launch
    for process in processes:
        with process:
            process.kill()
