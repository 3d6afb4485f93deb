import pytest

from xlal.query.beliefs import Question

TEXT = """\
Amina Juma alifika Dodoma jana.
Benki Kuu ya Dodoma imefungwa.
Wakazi wa Dodoma wamefurahi sana.
Mvua ilinyesha Dodoma na Arusha.
Yeye ni wa ukoo wa Ngo.
"""


@pytest.fixture
def small(make_project, open_session):
    """A session on five sentences, whose ids are their line numbers from 0."""
    return open_session(make_project(TEXT))


@pytest.fixture
def say():
    """Answer about a word with tags from `start` on, and give the answer's number."""

    def say(session, sentence, word, tags, start=None, id=None, **options):
        tags = [None if tag == "_" else tag for tag in tags.split()]
        start, length = word if start is None else start, len(session.project.store.entry(sentence).sentence)
        whole = [*[None] * start, *tags, *[None] * (length - start - len(tags))]
        session.answer(id, Question(sentence, word, word + 1), whole, **options)
        return session.history.through

    return say


@pytest.fixture
def standing():
    def standing(session, sentence):
        length = len(session.project.store.entry(sentence).sentence)
        return " ".join(tag or "_" for tag in session.history.tags(sentence, length))

    return standing


@pytest.fixture
def answer_from_gold(gold_reply):
    def answer(session, count, held=False):
        for _ in range(count):
            reply = gold_reply(session.state(held=held)["question"])
            question = Question(reply["sentence"], reply["start"], reply["stop"])
            session.answer(None, question, reply["tags"], seconds=4)

    return answer


@pytest.fixture
def replan():
    """One refit, as the model's process would do it."""
    from xlal.project import planning
    from xlal.project.examples import Seeker
    from xlal.project.pupil import Pupil

    def replan(session, **options):
        pupil = Pupil.from_cache(session.project)
        plan = planning.plan(pupil, Seeker(pupil), **options)
        plan.write(session.project)
        return plan

    return replan
