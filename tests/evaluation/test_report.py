import re

import matplotlib
import pytest

from xlal.evaluation.report import write_report

MARKUP = [
    "<script>document.title='ran'</script>",
    "<img src=missing.png>",
    '"><svg id="x"></svg>',
    "{{ 7*7 }}",
    r"_$\frac{$",
    "&amp;",
]


def question(words, start, stop, tag="O"):
    tags = [tag] * (stop - start)
    return {
        "words": words,
        "start": start,
        "stop": stop,
        "guess": tags,
        "answer_start": start,
        "answer": tags,
    }


@pytest.fixture
def show(browser, tmp_path):
    """Open the report of some runs on a phone's screen, and check that it fetches nothing."""
    # Without its security policy, the page passes only if it is escaped.
    page = browser.new_page(viewport={"width": 360, "height": 740}, bypass_csp=True)
    path = tmp_path / "report.html"
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def open_report(*runs):
        write_report({"format": 1, "runs": runs}, path)
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        return page

    yield open_report
    page.close()


def cells(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def test_the_page_gives_means_and_spreads(show, run):
    page = show(*(run((0, 40), (100, 58 + 2 * seed), seed=seed, note="Model-written.") for seed in range(3)))
    assert cells(page, ".headline td") == [
        "40.0 ± 0.0",
        "60.0 ± 2.0",
        "61.0 ± 2.0",
        "3",
        "100",
        "50",
        "4.0",
        "10",
    ]
    assert cells(page, ".types tbody td:not(.bar)") == ["50.0 ± 0.0", "75.0 ± 0.0", "60.0 ± 0.0"]
    assert cells(page, "figcaption") == ["types temperature 1.25 ECE 0.200 ± 0.000 → 0.100 ± 0.000"]
    assert cells(page, ".note") == ["Model-written."]
    assert page.locator(".note").bounding_box()["y"] < page.locator(".headline").bounding_box()["y"]
    assert page.locator("figure svg").count() == 3
    assert "Modelled minutes (an assumption)" in cells(page, "svg text")


def test_several_recipes_get_a_mean_and_a_section_each(show, run):
    page = show(run((0, 10), (90, 29), recipe="a"), run((0, 30), (110, 49), recipe="b"))
    assert cells(page, "section h2") == ["Mean across recipes", "a", "b"]
    assert cells(page, ".headline td.main") == ["40.0", "30.0", "50.0"]
    assert cells(page, ".recipes td") == ["30.0", "50.0"]


def test_words_and_names_that_look_like_markup_stay_text(show, run):
    name = " ".join(MARKUP)
    page = show(
        run(
            **dict.fromkeys(["recipe", "strategy", "source", "note"], name),
            types={name: run()["types"]["PER"]},
            first_questions=[question(MARKUP, 1, 3, f"B-{name}")],
        )
    )
    assert page.locator("script, img, #x").count() == 0
    assert name in page.title()
    for selector in (".sentence", ".note", ".legend bdi", ".types [scope=rowgroup] bdi", ".type"):
        assert set(cells(page, selector)) == {name}
    assert cells(page, ".sentence mark") == [" ".join(MARKUP[1:3])]


def test_any_sentence_fits_a_phone_and_runs_its_own_way(show, run):
    questions = [
        question(["BBC", "وصل", "الوفد", "إلى", "دار", "السلام"], 0, 1),
        question(["ọ̀rọ̀"] * 2000, 0, 2000),
        question(["a" * 300], 0, 1, "B-PER"),
    ]
    page = show(run(recipe="r" * 80, source="s" * 80, strategy="t" * 80, first_questions=questions))
    arabic, long, _ = page.locator(".sentence").all()
    assert arabic.locator("mark").bounding_box()["x"] > arabic.locator(".context").bounding_box()["x"]
    assert long.bounding_box()["height"] < 300
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_a_run_with_no_answers_entities_or_ece_still_has_a_report(run, tmp_path):
    unknown = {"ece": None, "bins": [{"confidence": None, "accuracy": None, "count": 0}] * 10}
    calibration = {"temperature": 1, "before": unknown, "after": unknown}
    runs = [run((0, 0), types={}, calibration=calibration), run((0, 0), strategy="random-words")]
    write_report({"runs": runs}, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "No ECE" in page
    assert "No questions were asked" in page
    assert not re.search(r"\b(nan|None)\b", page)


def test_the_same_results_give_the_same_bytes_under_any_matplotlib_settings(run, tmp_path):
    first, second = tmp_path / "first.html", tmp_path / "second.html"
    write_report({"runs": [run()]}, first)
    with matplotlib.rc_context({"lines.linewidth": 9, "text.usetex": True}):
        write_report({"runs": [run()]}, second)
        assert matplotlib.rcParams["lines.linewidth"] == 9
    assert first.read_bytes() == second.read_bytes()


def test_charts_share_no_ids_and_find_their_own(run, tmp_path):
    write_report({"runs": [run(), run(seed=1)]}, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    ids = re.findall(r' id="([^"]+)"', page)
    used = set(re.findall(r'(?:url\(|href=")#([^)"]+)', page))
    assert len(ids) == len(set(ids))
    assert used
    assert used <= set(ids)
