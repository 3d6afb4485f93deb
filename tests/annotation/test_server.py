import re
from pathlib import Path

import httpx
import pytest

ANSWER = {"sentence": 6, "start": 0, "stop": 1, "tags": ["B-DATE", None, None, None]}


@pytest.fixture
def client(planned, serve):
    with httpx.Client(base_url=serve(planned()), trust_env=False) as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused(client, headers):
    assert client.post("api/answers", json=ANSWER, headers=headers).status_code == 403
    assert client.get("", headers=headers).status_code == 403
    assert client.get("api/state").json()["answers"] == 0


@pytest.mark.parametrize(
    "path", ["/", "/api/state", "/secre/api/state", "/secrets/", "/é/", "/docs", "/main.js"]
)
def test_nothing_is_served_without_the_secret(client, path):
    assert client.get(client.base_url.join(path)).status_code == 403


def test_a_tunnel_on_another_port_and_a_link_without_its_slash_work(client):
    tunnel = {"Host": "localhost:9999", "Origin": "http://localhost:9999"}
    assert client.post("api/answers", json=ANSWER, headers=tunnel).json()["answers"] == 1
    page = client.get(client.base_url.join("/secret"), follow_redirects=True)
    assert (page.url, page.headers["referrer-policy"]) == (client.base_url, "same-origin")


@pytest.mark.parametrize(
    ("body", "status", "problem"),
    [
        (b"{", 422, "JSON"),
        (b'{"sentence": 6, "start": 0, "stop": 1}', 422, "tags"),
        (b'{"sentence": 99999999999999999999, "start": 0, "stop": 1, "tags": []}', 422, "sentence"),
        (b'{"sentence": 6, "start": 0, "stop": 1, "tags": ["PER", null, null, null]}', 422, "not a tag"),
        (b'{"sentence": 6, "start": 0, "stop": 1, "tags": [], "seconds": NaN}', 422, "seconds"),
        (b'{"sentence": 6, "start": 0, "stop": 1, "tags": [], "note": "\\ud800"}', 422, "note"),
        (
            b'{"sentence": 6, "start": 0, "stop": 1, "tags": [null,null,null,null], "replaces": 7}',
            422,
            "numbered 7",
        ),
        (b" " * 2_000_001, 413, "limit"),
    ],
    ids=range(8),
)
def test_a_bad_request_is_explained(client, body, status, problem):
    response = client.post("api/answers", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, problem in response.json()["error"]) == (status, True)
    assert client.get("api/history").json()["entries"] == []


def test_every_route_and_field_is_documented(client):
    root = Path(__file__).parents[2]
    documented = (root / "docs/http-api.md").read_text("utf-8")
    for method, path in re.findall(
        r'@api\.(\w+)\("(.*?)"', (root / "xlal/annotation/server.py").read_text("utf-8")
    ):
        assert f"{method.upper()} api{path}" in documented
    state = client.post("api/answers", json=ANSWER).json()
    for field in (*state, *state["question"], *state["last"]):
        assert f"`{field}`" in documented
    for field in client.get("api/progress").json().keys() - {"rows"}:
        assert f"`{field}`" in (root / "docs/projects.md").read_text("utf-8")


def test_the_documented_program_runs(session, serve):
    page = (Path(__file__).parents[2] / "docs/http-api.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {"link": serve(session)})
    assert session.state()["answers"] == 10
