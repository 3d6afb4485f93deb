import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

import xlal

EXAMPLE = Path(__file__).parents[2] / "docs/labelling.ipynb"


def test_the_page_works_in_a_notebooks_frame_until_it_is_stopped(folder, browser, tmp_path):
    files = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=files.serve_forever, daemon=True).start()
    earlier = xlal.notebook(folder)
    with files, xlal.notebook(folder, name="one") as session, browser.new_page() as page:
        (tmp_path / "cell.html").write_text(session._repr_html_())
        page.goto(f"http://localhost:{files.server_port}/cell.html")
        frame = page.frame_locator("iframe")
        frame.locator("#accept").click()
        frame.get_by_text("Answers: 1").wait_for()
        files.shutdown()
    assert xlal.status(folder)["annotators"] == {"one": 1}
    for stopped in (earlier, session):
        with pytest.raises(httpx.ConnectError):
            httpx.get(stopped.link, trust_env=False)


def test_the_example_notebook_runs(tiny_base, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(EXAMPLE, as_version=4)
    tiny = f"from xlal.model import source; source.BASE = {str(tiny_base)!r}"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(tiny))
    nbclient.execute(notebook, cwd=tmp_path, timeout=240)
    shown = [
        out.get("data", {}).get("text/html", "") for cell in notebook.cells for out in cell.get("outputs", ())
    ]
    assert sum(each.startswith("<iframe") for each in shown) == 1
    assert xlal.read(tmp_path / "labels.conll").sentences
