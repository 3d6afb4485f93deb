import re
from pathlib import Path

import pytest

from xlal.model import source

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(("page", "lines"), [("python.md", 6), ("strategies.md", 2)])
def test_the_examples_run(tiny_base, tmp_path, monkeypatch, capsys, page, lines):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(source, "BASE", str(tiny_base))
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    exec("\n".join(example for example in examples if "logging" not in example), {})
    assert len(capsys.readouterr().out.splitlines()) == lines


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(",", "").replace(" ", "-") for heading in headings]
