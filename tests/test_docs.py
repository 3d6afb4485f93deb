"""The examples of the docs, on the tiny model and a few sentences of the sample."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

import xlal
from xlal.cli import app
from xlal.project.folder import Project
from xlal.project.session import Session
from xlal.project.store import Role
from xlal.simulation import recipes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def with_python():
    """The HTTP API's example is run with the server's tests."""
    return [page for page in PAGES if blocks(page, "python") and page.stem != "http-api"]


def commands(page):
    """The arguments of each `xlal` line, with any [optional] ones given and no ... for more."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("xlal "):
            yield [word.strip("[]") for word in shlex.split(line, comments=True)[1:] if word != "..."]


@pytest.fixture
def files(tmp_path, monkeypatch, tiny_base, english, pool, held_out):
    """A current folder with the files that the examples name. Every recipe is the same small one."""
    monkeypatch.chdir(tmp_path)
    for corpus, count, names in [
        (english, 30, ["eng"]),
        (pool, 40, ["train", "huge"]),
        (held_out, 15, ["test", "gold", "tagged", "baseline"]),
    ]:
        for name in names:
            xlal.write(xlal.Corpus(corpus.sentences[:count], corpus.tags[:count]), f"{name}.conll")
    for name in recipes.packaged_names():
        (recipe := Path("recipes", f"{name}.toml")).parent.mkdir(parents=True, exist_ok=True)
        recipe.write_text('pool="../../train.conll"\ntest="../../test.conll"\ntrain=["../../eng.conll"]')
    Path("scraped").mkdir()
    shutil.copy("train.conll", "scraped")
    Path("news.txt").write_text("Amina alifika Mombasa jana.")
    monkeypatch.setattr(recipes, "PACKAGED", tmp_path / "recipes")
    monkeypatch.setattr("xlal.model.source.BASE", str(tiny_base))
    small = xlal.read("eng.conll")
    monkeypatch.setattr("xlal.model.source.ENGLISH", small)
    monkeypatch.setattr("xlal.model.adaptation.ENGLISH", small)


@pytest.mark.parametrize("page", with_python(), ids=lambda page: page.name)
def test_the_python_examples_run(page, files, capsys):
    program = "\n".join(example for example in blocks(page, "python") if "logging" not in example)
    if re.search('"run[/"]', program) and "xlal.simulate" not in program:
        xlal.simulate("sample/swa", budget="20w", consolidate=False, out="run")
    exec(program, {"Path": Path, "span": {"original_start": 0, "original_end": 5}})
    assert len(capsys.readouterr().out.splitlines()) >= program.count("print(")


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page))], ids=lambda p: p.name)
def test_the_commands_have_the_options_that_are_shown(page):
    for name, *arguments in commands(page):
        get_command(app).commands[name].make_context(name, arguments)


@pytest.mark.parametrize("name", ["README.md", "docs/projects.md"])
def test_the_first_commands_run(name, files, run, gold_reply, monkeypatch):
    def annotate(folder, **_):
        with Project.open(folder) as project:
            ids = [*project.held_out, *list(project.store.ranked(Role.POOL))[:5]]
            for entry in project.store.entries(ids):
                place = {"sentence": entry.id, "start": 0, "stop": len(entry.sentence)}
                tags = gold_reply(place | {"words": entry.sentence.words})["tags"]
                Session(project, "ada").answer(None, xlal.Question(**place), tags)

    monkeypatch.setattr("xlal.api.annotate", annotate)
    for arguments in commands(ROOT / name):
        if arguments[0] != "demo":  # It has a test of its own.
            assert run(*arguments) or arguments[0] == "annotate"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(",", "").replace(" ", "-") for heading in headings]
