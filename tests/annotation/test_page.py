import pytest
from playwright.sync_api import expect

import xlal

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
SCRIPTS = {
    "yor": "Ààrẹ lọ sí Ọ̀ṣọ́gbó ní ọjọ́ Ẹtì 👩🏾‍🔬 yìí.",
    "amh": "ዶ/ር አበበ ወደ ጎንደር ሄዱ።",
    "ara": "BBC تقول إن مدينة الخرطوم كبيرة جدا في عام 2020.",
    "khm": "ខ្ញុំទៅភ្នំពេញថ្ងៃនេះ។",
}


def asked(page):
    return page.locator("#sentence .asked").inner_text()


def word(page, number):
    return page.locator(f"[data-word='{number}']")


def test_a_session_by_keyboard_alone(planned, serve, visit, press, said):
    page = visit(serve(session := planned()))
    expect(page.locator("#accept")).to_contain_text("Rais Amina → PER")
    press(page, "w")
    expect(page.locator("#after")).to_contain_text("Benki Kuu")
    press(page, "k", *"a+1", "Enter", "Shift+ArrowRight", "ArrowRight", "Enter")
    press(page, "3", "z")
    assert asked(page) == "Tanzania"
    press(page, "ArrowLeft", "ArrowLeft", "ArrowLeft", "2", " ")
    press(page, "a", "ArrowDown", " ", "ArrowUp", "Enter")
    press(page, "ArrowDown", "3", "3", "n", "b", "u")
    expect(page.locator("#prompt")).to_contain_text("Getting ready")
    assert said(session) == {
        0: "_ B-PER I-PER",
        1: "B-ORG I-ORG I-ORG I-ORG",
        2: "_ _ B-LOC",
        3: "_ _ B-LOC _ B-LOC B-LOC",
        4: "_ _ _ _ _ B-?",
        5: "",
        6: "",
    }

    press(page, "f", *"KESHO", "Enter")
    expect(page.locator("button.row")).to_be_focused()
    press(page, "Enter", "4", "r", "ArrowDown", "ArrowDown", "ArrowDown", "Enter")
    expect(page.locator("#prompt")).to_contain_text("Answered before. Is Ngo")
    press(page, "1", "r", "Tab", "Enter")
    expect(page.locator(".rows li").first).to_contain_text("undone")
    expect(page.locator("#panel")).to_contain_text("Note: a+1")
    assert (said(session)[4], said(session)[6]) == ("_ _ _ _ _ B-?", "B-DATE")
    press(page, "Escape", "g")
    expect(page.locator("#panel")).to_contain_text("A date or a period")
    press(page, "Escape", "v")
    expect(page.locator("#panel")).to_contain_text(
        "8 (name 5, not a name 0, untyped name 1, unsure 1, bad text 1)"
    )
    assert 0 < xlal.status(session.project.folder)["minutes"] < 1


def test_stretches_are_checked_and_corrected(stretches, serve, visit, press, said):
    page = visit(link := serve(stretches))
    expect(page.locator("#accept")).to_contain_text("Rais Amina Juma → PER; Dodoma → LOC")
    press(page, "Shift+ArrowRight", "1", "Enter")
    expect(page.locator("#last")).to_have_text("Saved: Amina Juma → PER; Dodoma → LOC")
    press(page, "ArrowLeft", "ArrowLeft", "ArrowLeft", "2", "Enter", "z")
    expect(page.locator("#accept")).to_contain_text("Benki Kuu ya Tanzania → ORG")
    press(page, "Enter")
    phone = visit(link, **PHONE)
    phone.locator("#outside").tap()
    phone.locator("#types button", has_text="LOC").tap()
    word(phone, 2).tap()
    phone.locator("#types button", has_text="LOC").tap()
    phone.locator("#accept").tap()
    expect(phone.locator("#accept")).to_contain_text("no names here")
    assert said(stretches) == {
        0: "_ B-PER I-PER O B-LOC",
        1: "B-ORG I-ORG I-ORG I-ORG",
        3: "_ O B-LOC O B-LOC",
    }


def test_the_real_command_learns_and_scores_while_it_is_used(folder, launch, visit, press):
    page = visit(launch(folder, "--name", "Ada")[1])
    press(page, "t", "1", "Enter", "t")
    for key in "10203040":
        press(page, key, "Enter")
    press(page, "v")
    expect(page.locator("#panel svg")).to_be_visible(timeout=90_000)
    expect(page.locator("#panel")).not_to_contain_text("still taking in", timeout=90_000)
    status = xlal.status(folder)
    assert (status["annotators"], status["scores"]["held_out"]["names"]) == ({"Ada": 8}, 1)


def test_held_out_sentences_show_no_guess_and_survive_a_reload(session, serve, visit, press, said):
    page = visit(serve(session))
    press(page, "t", "ArrowDown", "ArrowRight", "1")
    assert page.locator("#sentence .guessed, #sentence .asked").count() == 0
    page.reload()
    page.wait_for_selector("body[aria-busy=false]")
    press(page, "3", "4", "z", "Enter", "z", "Enter", "2", "u")
    first, second = (said(session)[id] for id in session.project.held_out[:2])
    assert (first.startswith("O B-PER I-PER B-LOC O"), "_" in first, second) == (True, False, "B-ORG")


def test_keys_work_on_other_layouts(planned, serve, visit, said):
    page = visit(serve(session := planned()))
    keyboard = page.context.new_cdp_session(page)
    for key, code in [("១", "Digit1"), ("г", "KeyU"), ('"', "Digit3"), ("Process", "Digit0"), ("ى", "KeyN")]:
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})
        page.wait_for_selector("body[aria-busy=false]")
    assert list(said(session).values()) == ["B-PER I-PER", "", "_ _ B-LOC", "_ _ _ _ O", "_ _ _ _ _ B-?"]


def test_mouse_and_touch(planned, serve, visit, said):
    link = serve(session := planned())
    page = visit(link)
    word(page, 2).drag_to(word(page, 1))
    page.locator("#types button", has_text="PER").click()
    expect(page.locator("#count")).to_have_text("Answers: 1")
    phone = visit(link, **PHONE)
    for number in (2, 1, 0, 0):
        word(phone, number).tap()
    phone.get_by_label("Take in the word on the left").tap()
    phone.locator("#types button", has_text="ORG").tap()
    expect(phone.locator("#count")).to_have_text("Answers: 2")
    assert said(session) == {0: "_ B-PER I-PER", 1: "B-ORG I-ORG I-ORG I-ORG"}


def test_a_double_or_held_key_answers_once(planned, serve, visit, said):
    page = visit(serve(session := planned()))
    keyboard = page.context.new_cdp_session(page)
    for seconds, repeat in [(0, False), (0.01, False), (0.15, False), (0.6, True), (0.9, True)]:
        event = {
            "type": "keyDown",
            "key": "1",
            "code": "Digit1",
            "autoRepeat": repeat,
            "timestamp": 4e9 + seconds,
        }
        keyboard.send("Input.dispatchKeyEvent", event)
        page.wait_for_selector("body[aria-busy=false]")
    assert list(said(session)) == [0]


@pytest.mark.parametrize("arrives", [False, True])
@pytest.mark.parametrize("reload", [False, True])
def test_a_dropped_connection_loses_nothing_and_counts_once(arrives, reload, planned, serve, visit, said):
    page = visit(serve(session := planned()))
    page.route("**/api/answers*", lambda route: (arrives and route.fetch(), route.abort()))
    page.reload()  # A page that is already open can slip a request past a new route.
    page.wait_for_selector("body[aria-busy=false]")
    page.keyboard.press("1")
    expect(page.locator("#alert")).to_contain_text("Not saved yet")
    page.keyboard.press("2")
    if reload:
        page.goto("about:blank")
    page.unroute("**/api/answers*")
    if reload:
        page.go_back()
    expect(page.locator("#sentence .asked")).to_have_text("Tanzania")
    expect(page.locator("#alert")).to_be_hidden()
    assert (said(session), len(session.history.actions)) == ({0: "B-PER I-PER"}, 1)
    assert page.evaluate("localStorage.length") == 0


def test_a_second_tab_catches_up_and_counts_nothing_twice(planned, serve, visit, press, said):
    first = visit(link := serve(session := planned()))
    second = visit(link, first.context)
    press(first, "1")
    press(second, "1", "2")
    first.evaluate("dispatchEvent(new Event('focus'))")
    expect(first.locator("#sentence .asked")).to_have_text("Dodoma")
    expect(first.locator("#count")).to_have_text("Answers: 2")
    assert said(session) == {0: "B-PER I-PER", 1: "_ _ _ B-ORG"}


def test_an_idle_page_follows_the_types_and_many_fit_a_phone(planned, serve, visit, press):
    page = visit(serve(session := planned()), **PHONE)
    press(page, "1", "ArrowLeft")
    with (session.project.folder / "types.toml").open("a") as file:
        file.writelines(f"[WORK_OF_ART_{number}]\n" for number in range(11))
    expect(page.locator("#types button")).to_have_count(15, timeout=10_000)
    expect(page.locator("[data-word].chosen")).to_have_count(2)
    answers, footer = (page.locator(part).bounding_box() for part in ("#answers", "footer"))
    assert answers["y"] + answers["height"] <= footer["y"]
    assert page.locator("#types bdi").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")


def test_an_answer_elsewhere_does_not_turn_a_note_into_commands(planned, serve, visit, press, said):
    first = visit(link := serve(session := planned()))
    press(first, "k")
    press(visit(link), "1")
    with first.expect_response("**/api/state*"):
        first.evaluate("dispatchEvent(new Event('focus'))")
    first.wait_for_timeout(200)
    press(first, *"bun")
    assert (first.input_value("#note"), list(said(session))) == ("bun", [0])


def test_users_text_stays_text(planned, serve, visit, press):
    session = planned(questions=[(5, 1, 1, "O")], types=["A<b>", "PER"], format="tokens")
    (session.project.folder / "guidelines.txt").write_text("<h1>Rules</h1><script>x</script>")
    page = visit(serve(session))
    expect(page.locator("#sentence")).to_contain_text("<img src=x onerror=alert(1)>")
    for keys in (["w", "k", *"<i>", "Enter", "1"], ["r"], ["Escape", "f", *"<img"], ["Escape", "g"]):
        press(page, *keys)
        page.wait_for_timeout(100)
        assert page.locator("body :is(img, b, i, script)").count() == 0
    expect(page.locator("#panel")).to_contain_text("<h1>Rules</h1>")


@pytest.mark.parametrize("language", SCRIPTS)
def test_scripts_keep_their_shape_and_fit_a_phone(language, planned, serve, visit, press):
    text = SCRIPTS[language]
    page = visit(serve(planned(text, [(0, 2, 2, "B-LOC")], language=language)), **PHONE)
    assert page.locator("#sentence").text_content() == text
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    # Cut into selectable words, it is as wide as the same text in one piece.
    widths = page.evaluate("""() => [true, false].map((cut) => {
        const sentence = document.getElementById("sentence"), copy = sentence.cloneNode(true);
        if (!cut) copy.textContent = sentence.textContent;
        Object.assign(copy.style, { position: "fixed", whiteSpace: "pre" });
        sentence.before(copy);
        const { width } = copy.getBoundingClientRect();
        copy.remove();
        return width;
    })""")
    assert widths[0] == pytest.approx(widths[1], abs=1)
    before = word(page, 2).bounding_box()["x"]
    press(page, "ArrowLeft")
    (added,) = page.locator("[data-word].chosen:not(.asked)").all()
    assert added.bounding_box()["x"] < before
    assert added.get_attribute("data-word") == ("3" if language == "ara" else "1")
