import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

import xlal
from xlal import XlalError
from xlal.project import checks, held_out, leases
from xlal.project.cached import Plan
from xlal.project.history import Kind
from xlal.query.beliefs import Question


@pytest.fixture
def team(serve):
    """Clients for the owner, as "", and for members with these names."""
    with ExitStack() as clients:

        def team(session, *names, **options):
            own, links = serve(session), xlal.team(session.project.folder, add=names, **options)["links"]
            bases = {name: own.replace("secret", link.split("/")[-2]) for name, link in links.items()}
            return {
                name: clients.enter_context(httpx.Client(base_url=base, trust_env=False))
                for name, base in ({"": own} | bases).items()
            }

        yield team


def place_of(question):
    return {name: question[name] for name in ("sentence", "start", "stop")}


def asked(client, **query):
    return client.get("api/state", params=query).json()["question"]


def answer(client, tag="O", question=None, **more):
    """Give every word asked about this tag."""
    question = question or asked(client)
    tags = [
        tag if question["start"] <= word < question["stop"] else None
        for word in range(len(question["words"]))
    ]
    client.post("api/answers", json=place_of(question) | {"tags": tags} | more).raise_for_status()
    return question


def test_a_question_is_one_persons_until_it_is_answered_or_left(planned, team, monkeypatch):
    clients = team(planned(), "one", "two")
    first = {name: asked(client)["sentence"] for name, client in clients.items()}
    assert sorted(first.values()) == [0, 1, 2]
    answer(clients[""])
    assert [asked(clients[name])["sentence"] for name in ("one", "two")] == [first["one"], first["two"]]
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0)
    asked(clients["one"])
    answer(clients["two"])
    assert asked(clients["two"])["sentence"] == first["one"]


def test_members_see_and_undo_only_their_own_answers(planned, team):
    clients = team(planned(), "one", "two")
    question = answer(clients["one"], "B-LOC", id="1")
    answer(clients["two"], id="1")
    theirs, own = (clients[name].get("api/history").json()["entries"] for name in ("one", "two"))
    assert [[entry["who"] for entry in each] for each in (theirs, own)] == [["one"], ["two"]]
    seen = clients["two"].get("api/question", params=place_of(question)).json()
    assert not any(seen["tags"] + seen["known"])
    assert clients["two"].post("api/undo", json={"number": theirs[0]["number"]}).status_code == 422
    assert clients["two"].get("api/review").status_code == 403
    assert len({client.get("api/state").json()["id"] for client in clients.values()}) == 3
    clients[""].post("api/undo", json={"number": theirs[0]["number"]}).raise_for_status()
    assert clients["one"].get("api/state").json()["answers"] == 0


def test_a_link_ends_when_it_is_revoked_or_replaced_and_is_never_stored(planned, team, run):
    clients, folder = team(session := planned(), "Ọ̀kan", "two"), session.project.folder
    answer(clients["Ọ̀kan"])
    link = run("team", folder, "--revoke", " ọ̀KAN", "--add", "TWO").split()[-1]
    assert [client.get("").status_code for client in clients.values()] == [200, 403, 403]
    secret = link.split("/")[-2]
    assert clients[""].get(clients[""].base_url.join(f"/{secret}/api/state")).json()["who"] == "two"
    assert not any(secret.encode() in file.read_bytes() for file in folder.glob("project.sqlite*"))
    assert "Ọ̀kan: 1 answers in 0 minutes; link revoked" in run("team", folder)


@pytest.mark.parametrize(
    "mistake", [{"revoke": "nobody"}, {"overlap": 10}, {"url": "http://example.test"}, {"add": ["one", " "]}]
)
def test_a_mistake_changes_nothing(planned, mistake):
    folder = planned().project.folder
    with pytest.raises(XlalError):
        xlal.team(folder, **{"add": "one"} | mistake)
    assert xlal.team(folder)["members"] == {}


def test_second_opinions_and_repeats_are_blind_and_are_reported(planned, team, monkeypatch, run):
    monkeypatch.setattr(checks, "REPEAT_EVERY", 4)
    monkeypatch.setattr(checks, "REPEAT_AFTER", 1)
    clients, folder = team(session := planned(), "one", "two", overlap=0.5), session.project.folder
    first = answer(clients["one"], "B-PER")
    own = answer(clients["two"], "B-LOC")
    second_opinion, repeat = answer(clients["two"], "O"), answer(clients["two"], "B-LOC")
    assert [place_of(each) for each in (second_opinion, repeat)] == [place_of(first), place_of(own)]
    assert not any(tag for each in (second_opinion, repeat) for tag in each["tags"] + each["known"])
    assert answer(clients["two"])["sentence"] not in (first["sentence"], own["sentence"])
    report = json.loads(run("team", folder, "--json"))
    assert (report["members"]["two"]["repeats"], report["members"]["two"]["consistent"]) == (1, 1)
    assert (report["agreement"]["words"], report["agreement"]["f1"], report["disagreements"]) == (1, 0, 1)


def test_the_owner_settles_a_disagreement_and_the_votes_are_kept(planned, team, said):
    clients = team(session := planned(), "one", "two")
    question = answer(clients["one"], "B-PER")
    answer(clients["two"], "B-ORG", question)
    (item,) = clients[""].get("api/review").json()["items"]
    assert (item["reason"], [each["who"] for each in item["answers"]]) == ("disagreement", ["one", "two"])
    shown = clients[""].get("api/question", params=place_of(item["excerpt"])).json()
    assert (shown["guess"][1], any(shown["known"]), shown["replaces"]) == ("B-ORG", False, None)
    answer(clients[""], "B-LOC", shown)
    answer(clients["two"], "B-DATE", question)
    assert clients[""].get("api/review").json()["items"] == []
    assert said(session) == {0: "_ B-LOC"}
    assert xlal.team(session.project.folder)["agreement"]["words"] == 1


def test_only_the_named_proxy_is_let_in(planned, team):
    client = team(session := planned(), "one")["one"]
    proxied = {"Host": "ner.example.test", "Origin": "https://ner.example.test"}
    assert client.get("api/state", headers=proxied).status_code == 403
    links = xlal.team(session.project.folder, url="HTTPS://NER.example.test:443/lug", add="two")["links"]
    assert links["two"].startswith("https://ner.example.test/lug/")
    for headers, status in (
        (proxied, 200),
        ({"Origin": proxied["Origin"]}, 200),
        (proxied | {"Origin": "http://ner.example.test"}, 403),
        (proxied | {"Host": "other.example.test"}, 403),
    ):
        assert client.get("api/state", headers=headers).status_code == status


def test_people_at_once_double_no_work_and_keep_their_own_answers(session, team):
    clients = team(session, "one", "two", "three", "four", overlap=0)
    with ThreadPoolExecutor(5) as threads:
        list(threads.map(lambda name: [answer(clients[name], note=name) for _ in range(15)], clients))
    actions = list(session.history.live(Kind.ANSWER))
    assert len({action.labels[0].question for action in actions}) == len(actions) == 75
    assert all(action.note == (action.who if action.vote else "") for action in actions)
    assert len({asked(client, held_out=True)["sentence"] for client in clients.values()}) == 5


def test_questions_that_are_out_in_a_packet_are_not_asked_live(session):
    from xlal.project import planning
    from xlal.project.examples import Seeker
    from xlal.project.pupil import Pupil

    sent = [place_of(session.state(held=held)["question"]) for held in (False, True)]
    with session.project.writing():
        session.project.append(Kind.PACKET, "far", questions=[list(each.values()) for each in sent])
    pupil = Pupil(session.project)
    assert Question(**sent[0]) not in [
        each.question for each in planning.plan(pupil, Seeker(pupil)).proposals
    ]
    assert place_of(session.state(held=True)["question"]) != sent[1]


def test_review_in_the_page(planned, team, visit, press, said, tmp_path):
    clients = team(session := planned(), "one", "<b>two")
    answer(clients["<b>two"], "B-ORG", answer(clients["one"], "B-PER"), note="Sina uhakika")
    member = visit(str(clients["one"].base_url))
    assert (member.inner_text("h1"), member.is_visible("#review")) == ("project · one", False)
    page = visit(str(clients[""].base_url), viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.screenshot(path=tmp_path / "owner.png")
    press(page, "q")
    assert "one: Amina → PER\n<b>two: Amina → ORG" in page.inner_text("button.row")
    page.screenshot(path=tmp_path / "review.png")
    press(page, "Enter")
    page.screenshot(path=tmp_path / "opened.png")
    press(page, "3", "q")
    assert said(session) == {0: "_ B-LOC"}
    assert "nothing to review" in page.inner_text("#panel-body")


def test_export_and_training_follow_the_majority_not_the_latest_vote(planned, team, tmp_path):
    from xlal.project import planning
    from xlal.project.examples import Seeker
    from xlal.project.pupil import Pupil

    clients = team(session := planned(), "one", "two", "three")
    question = answer(clients["one"], "B-PER", seconds=3)
    answer(clients["two"], "B-PER", question, seconds=4)
    answer(clients["three"], "B-ORG", question, seconds=5)
    assert xlal.export(session.project.folder, tmp_path / "out.jsonl").tags[0][:3] == (None, "B-PER", None)
    pupil = Pupil(session.project)
    loop, plan = pupil.loop(), planning.plan(pupil, Seeker(pupil))
    word = Question(pupil.ids[0], 1, 2).words(loop.pool)
    assert loop.task.tagset.tags[loop.marginals[word].argmax()] == "B-PER"
    assert min(plan.accuracies, key=plan.accuracies.get) == "three"
    assert max(plan.risks, key=plan.risks.get) == session.history.through
    assert plan.paces == {"one": 3, "two": 4, "three": 5}


def test_the_best_questions_are_left_to_the_more_accurate_and_doubts_are_reviewed(planned, team):
    clients = team(session := planned(), "careful", "careless")
    answer(clients[""], "B-DATE")
    judged = {"accuracies": {"careful": 0.95, "careless": 0.6}, "paces": {"careful": 30, "careless": 30}}
    judged["doubted"] = [session.history.through]
    Plan.read(session.project).model_copy(update=judged).write(session.project)
    assert [asked(clients[name])["sentence"] for name in ("careful", "careless")] == [2, 5]
    (item,) = clients[""].get("api/review").json()["items"]
    assert item["reason"] == "doubt"
    answer(clients[""], "B-DATE", clients[""].get("api/question", params=place_of(item["excerpt"])).json())
    assert clients[""].get("api/review").json()["items"] == []


def test_a_member_cannot_take_away_or_bring_back_what_the_owner_decided(planned, team, tmp_path):
    clients = team(session := planned(), "one")
    answer(clients["one"], question=answer(clients[""], "B-PER"), bad_text=True)
    assert xlal.export(session.project.folder, tmp_path / "out.jsonl").tags[0][1] == "B-PER"
    vote = {"number": session.history.through}
    clients[""].post("api/undo", json=vote).raise_for_status()
    assert clients["one"].post("api/restore", json=vote).status_code == 422
    assert clients[""].post("api/restore", json=vote).status_code == 200
    assert clients["one"].get("api/state").json()["answers"] == 1


def test_an_undone_question_stays_with_its_author(planned, team):
    clients = team(session := planned(), "one", "two")
    question = answer(clients["one"])
    clients["one"].post("api/undo", json={"number": session.history.through})
    assert asked(clients["two"])["sentence"] != question["sentence"] == asked(clients["one"])["sentence"]


def test_held_out_sentences_in_a_team(session, team):
    clients = team(session, "one", "two")
    owners = answer(clients[""], question=asked(clients[""], held_out=True))
    disputed = answer(clients["one"], question=asked(clients["one"], held_out=True))
    answer(clients["two"], "B-PER", disputed)
    assert held_out.TestSet.of(session.project).ids == [owners["sentence"]]
    with (session.project.folder / "types.toml").open("a") as types:
        types.write("\n[CLAN]\n")
    assert asked(clients["one"], held_out=True)["sentence"] == disputed["sentence"]
    assert asked(clients[""], held_out=True)["sentence"] == owners["sentence"]
