"""The questionnaire's page in a real browser, as people use and misuse it."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from factorial import DESIGN, FOLDER
from second_design import (
    STORIES,
    TASK_OF,
    TEXTS,
    build_questionnaire,
    planted,
    ratings_by_person,
    write_design,
)
from support import press

import ironylab as il
from ironylab.readers.exports import read_export
from ironylab.readers.identities import pseudonym
from ironylab.stories import build_texts
from ironylab.survey.ending import read_ending
from ironylab.survey.formats import web_page
from ironylab.survey.questionnaire import read_questionnaire, text_id
from ironylab.survey.tally import headline
from ironylab.survey.write import write_surveys

RELEASED = Path(__file__).parents[1] / "released" / "survey"
SLIDERS = RELEASED.with_name("survey-3b3882c")  # two pages, with scales that go below zero
DONE, LEFT = (f"https://example.org/complete?cc={code}" for code in ["C1A2B3C4", "N0C0NSENT"])


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    return write_design(tmp_path_factory.mktemp("design"))


@pytest.fixture(scope="module")
def survey(design):
    return build_questionnaire(design)


def as_file(survey, folder):
    (folder / "survey.html").write_text(web_page(survey), encoding="utf-8")
    return (folder / "survey.html").as_uri()


def sees(page, text):
    page.get_by_text(text).first.wait_for()


def choose(page, skip=()):
    """Answer the story on show by its words, and return the ratings given."""
    story, *questions = page.locator(".story, legend").all_text_contents()
    item, rated, values = TEXTS[story], {}, []
    for question in questions:
        if question in TASK_OF:
            rated[*item, TASK_OF[question]] = planted(*item, question)
        values.append(planted(*item, question) if question in TASK_OF else question[-2])
    picks = [(k, value) for k, value in enumerate(values) if k not in skip]
    click = "([k, value]) => sets[k].querySelector(`[value='${value}']`).click()"
    page.locator("fieldset").evaluate_all(f"(sets, picks) => picks.forEach({click})", picks)
    return rated


def answer(page, *numbers):
    rated = {}
    for number in numbers:
        sees(page, f"{number} of 4")
        rated |= choose(page)
        press(page, "Next")
    page.locator(f"progress[value='{numbers[-1]}']").wait_for()
    return rated


def checked(page):
    return page.locator(":checked").evaluate_all("all => all.map(input => input.value)")


def in_view(locator):
    top, bottom = locator.evaluate("e => (r => [r.top, r.bottom])(e.getBoundingClientRect())")
    return 0 <= top < bottom <= 640


def download(page, name, file):
    with page.expect_download() as started:
        press(page, name)
    started.value.save_as(file)
    return file


def test_from_prolific_and_back_through_reloads_and_a_restart(survey, site, phone, design):
    survey = survey | {"ending": read_ending(DONE, "", LEFT)}
    phone.goto(site.start(survey) + "?PROLIFIC_PID=5f3c9e7a&STUDY_ID=1&SESSION_ID=2")
    press(phone, "I do not agree")
    assert phone.get_by_role("link", name="Leave the study").get_attribute("href") == LEFT
    assert not site.log.exists() and "C1A2B3C4" not in phone.content()
    phone.reload()
    press(phone, "I agree")
    rated = answer(phone, 1)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 320
    phone.locator("fieldset").nth(1).get_by_label("2").tap()
    second = phone.locator(".story").text_content()
    phone.reload()
    assert phone.locator(".story").text_content() == second and checked(phone) == ["2"]

    site.stop()
    rated |= choose(phone)
    phone.get_by_role("button", name="Next").tap()  # which scrolls down to it
    assert in_view(phone.get_by_text("may not have been saved"))
    site.start(survey)
    press(phone, "Next")
    rated |= answer(phone, 3, 4)
    phone.get_by_role("textbox").fill("34")
    phone.get_by_label("Female").tap()
    phone.reload()
    press(phone, "Finish")
    sees(phone, "Your answers have been saved.")
    phone.evaluate("localStorage.clear()")  # someone who lost the code comes back for it
    phone.reload()
    assert phone.locator("code").text_content() == "C1A2B3C4"
    assert phone.get_by_role("link", name="Complete the study").get_attribute("href") == DONE

    export = read_export([site.log], design, STORIES)
    assert ratings_by_person(export) == [rated] and len(rated) == 12 and export.set_aside.empty
    facts = export.people[["finished", "attention_passed", "age", "gender", "account"]]
    assert facts.to_numpy().tolist() == [[1, 1, 34, "female", pseudonym("account 5f3c9e7a")]]


def test_an_id_in_any_script_is_one_person_in_any_browser(survey, site, phone):
    url = site.start(survey)
    # The second is a name in GBK.
    for query in ["id=张三", "id=%C0%EE%CB%C4", "PROLIFIC_PID=&id=a.b@c.org"]:
        phone.goto(f"{url}?{query}")
        press(phone, "I agree")
        sees(phone, "1 of 4")
    phone.goto(url + "?PROLIFIC_PID={{%PROLIFIC_PID%}}")
    press(phone, "I agree")
    sees(phone, "1 of 4")
    phone.goto(url + "?id=张三")
    answer(phone, 1)
    second = phone.locator(".story").text_content()
    phone.evaluate("localStorage.clear()")  # to the page, this is another browser
    phone.reload()
    assert phone.locator(".story").text_content() == second
    answer(phone, 2)
    assert [(s.account, len(s.pages)) for s in site.server.store.snapshot()] == [
        ("张三", 2),
        ("%C0%EE%CB%C4", 0),
        ("a.b@c.org", 0),
        ("", 0),
    ]


def test_declining_undoes_an_agreement(survey, site, phone):
    url = site.start(survey) + "?PROLIFIC_PID=kim"
    phone.goto(url)
    sees(phone, "I agree")
    site.stop()
    press(phone, "I agree")
    sees(phone, "may not have been saved")
    press(phone, "I do not agree")
    sees(phone, "return your submission")
    site.start(survey)
    phone.reload()
    sees(phone, "I agree")
    assert not site.log.exists()

    (tab := phone.context.new_page()).goto(url)
    press(tab, "I agree")
    answer(tab, 1)
    press(phone, "I do not agree")
    sees(phone, "no answer of yours will be used")
    choose(tab)
    press(tab, "Next")
    sees(tab, "no answer of yours will be used")
    assert headline(site.server.store) == "0 finished, 1 withdrawn."
    assert len(phone.asked) == 1 and site.log.read_text() == ""

    phone.reload()
    press(phone, "I agree")
    answer(phone, 1)  # from the beginning
    press(phone, "Stop")
    site.stop()
    press(phone, "Withdraw my consent")
    sees(phone, "withdrawal could not be confirmed")
    site.start(survey)
    phone.reload()
    sees(phone, "I agree")
    assert site.log.read_text() == "" and "kim" not in phone.evaluate(
        "JSON.stringify(localStorage)"
    )


@pytest.mark.parametrize("served", [True, False])
def test_declining_in_a_leftover_tab_asks_first_and_spares_a_finished_sitting(
    served, survey, site, phone, tmp_path
):
    url = site.start(survey)
    url = (url if served else as_file(survey, tmp_path)) + "?id=kim"
    (leftover := phone.context.new_page()).goto(url)
    phone.goto(url)
    press(phone, "I agree")
    answer(phone, 1)
    phone.confirms = False
    with leftover.expect_event("dialog"):
        press(leftover, "I do not agree")
    answer(phone, 2, 3, 4)
    press(phone, "Finish")
    sees(phone, "Thank you")
    phone.confirms = True
    press(leftover, "I do not agree")
    sees(leftover, "have been saved" if served else "Please download")
    sees(leftover, "could not be withdrawn here")
    assert len(phone.asked) == 1 and leftover.evaluate("state.done.length") == 4
    assert headline(site.server.store) == f"{served:d} finished."


def test_people_share_a_browser_without_ids(survey, site, phone):
    phone.goto(url := site.start(survey))
    press(phone, "I agree")
    answer(phone, 1)
    press(phone, "Stop")
    phone.confirms = False
    press(phone, "Start a new participant")
    press(phone, "Go on with my answers")
    answer(phone, 2, 3, 4)
    press(phone, "Finish")
    sees(phone, "Your answers have been saved.")
    phone.goto(url + "?opened=anew")
    sees(phone, "Someone has finished")
    assert "have been saved" not in phone.locator("main").text_content()
    press(phone, "Start a new participant")
    press(phone, "I agree")
    answer(phone, 1)
    assert headline(site.server.store) == "1 finished, 1 under way."
    assert len(phone.asked) == 1 and "not finished" in phone.asked[0]


def test_the_page_says_what_became_of_a_save(survey, site, phone, design, monkeypatch):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    def change_everything():
        phone.locator("fieldset").evaluate_all(
            "sets => sets.forEach(set => set.querySelector('input:not(:checked)').click())"
        )

    phone.goto(site.start(survey) + "?id=kim")
    press(phone, "I agree")
    rated = {}
    for number, go_on in [(1, lambda: press(phone, "Next")), (2, phone.reload)]:
        sees(phone, f"{number} of 4")
        rated |= choose(phone)
        phone.route("**/answer", lose_the_reply, times=1)
        press(phone, "Next")
        sees(phone, "may not have been saved")
        change_everything()
        go_on()
        sees(phone, "any changes were not saved")

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    choose(phone)
    with monkeypatch.context() as patch:
        patch.setattr("ironylab.survey.store.append_entry", full_disk)
        press(phone, "Next")
        sees(phone, "could not be saved")
    held = []
    phone.route("**/answer", lambda route: held.append(route), times=1)
    rated |= choose(phone)
    press(phone, "Next")
    phone.evaluate("held.at(-1)()")  # the save is slow
    sees(phone, "Please wait")
    assert phone.evaluate("document.querySelector('main').inert")
    held[0].continue_()
    sees(phone, "4 of 4")
    assert not phone.get_by_role("alert").text_content()
    assert ratings_by_person(read_export([site.log], design, STORIES)) == [rated]


def test_a_missing_answer_is_shown_and_a_double_tap_answers_nothing(survey, phone, tmp_path):
    phone.goto(as_file(survey, tmp_path))
    press(phone, "I agree")
    choose(phone, skip=[0])
    phone.get_by_role("button", name="Next").tap()
    assert in_view(phone.get_by_text("Please answer every question."))
    assert in_view(phone.locator(".missing"))
    choose(phone)
    assert not phone.get_by_role("alert").text_content()

    phone.evaluate("window.hold = true")
    phone.get_by_role("button", name="Next").tap()
    sees(phone, "2 of 4")
    box = phone.locator("input").first.bounding_box()
    spot = box["x"] + 10, box["y"] + 10
    phone.touchscreen.tap(*spot)
    phone.keyboard.press("Enter")
    assert checked(phone) == [] and not phone.get_by_role("alert").text_content()
    phone.evaluate("held.at(-2)()")  # the page has settled; the last timer is for walking away
    phone.touchscreen.tap(*spot)
    assert checked(phone) == ["1"]
    phone.evaluate("held.at(-1)()")
    sees(phone, "1 of 4 stories are answered")


def test_a_line_break_shows_at_every_width(survey, phone, tmp_path):
    """At no width is the story as short as it would be with a space in place of the break."""
    page = next(page for page in survey["lists"]["1"] if "\n" in page["text"])
    phone.goto(as_file(survey | {"lists": {"1": [page]}}, tmp_path))
    press(phone, "I agree")
    extra = phone.locator(".story").evaluate("""story => {
      const plain = story.cloneNode();
      plain.textContent = story.textContent;
      story.after(plain);
      return Array.from({length: 450}, (_, k) => {
        story.style.width = plain.style.width = `${200 + k}px`;
        return story.offsetHeight - plain.offsetHeight;
      });
    }""")
    assert min(extra) >= 20


def test_offline_people_take_turns_and_nothing_is_lost(survey, phone, design, tmp_path):
    url, requested = as_file(survey | {"ending": read_ending("", "<b>7")}, tmp_path), []
    phone.on("request", lambda request: requested.append(request.url))
    phone.goto(url)
    press(phone, "I agree")
    rated = [answer(phone, 1)]  # who then walks away
    phone.goto(url + "?opened=anew")
    sees(phone, "1 of 4 stories are answered")
    phone.reload()
    press(phone, "Start a new participant")
    (stale := phone.context.new_page()).goto(url)
    for person in range(2):
        press(phone, "I agree")
        first = answer(phone, 1)
        phone.reload()
        rated.append(first | answer(phone, 2, 3, 4))
        press(phone, "Finish")
        assert phone.get_by_text("Start a new participant").is_hidden()
        if person:
            press(stale, "I do not agree")  # someone else, in a tab that was left open
        download(phone, "Download my answers", tmp_path / "handed in" / f"{person}.csv")
        assert phone.locator("code").inner_text() == "<b>7"
        press(phone, "Start a new participant")
        phone.reload()
    export = read_export([tmp_path / "handed in"], design, STORIES)
    read = {cell[:2] for own in rated[1:] for cell in own}
    assert ratings_by_person(export) == rated[1:] and not export.remarks
    assert export.texts == {text_id(text) for text, item in TEXTS.items() if item in read}
    first, second = export.people["list"].astype(int)
    assert second == first % 6 + 1 and export.people["attention_passed"].eq(1).all()

    press(phone, "I agree")  # one more, who withdraws
    answer(phone, 1)
    for name in ["Stop", "Withdraw my consent", "Start a new participant"]:
        press(phone, name)
    phone.get_by_text("kept on this device (3)").click()
    assert phone.get_by_text("Erase them").is_hidden()
    export = read_export([download(phone, "Download all", tmp_path / "all.csv")], design, STORIES)
    assert ratings_by_person(export) == rated and export.people["finished"].tolist() == [0, 1, 1]
    press(phone, "Erase them")
    phone.reload()
    sees(phone, "I agree")
    assert not phone.locator("details").count()
    assert not [url for url in requested if url.startswith("http")]


def test_a_tab_left_open_undoes_nothing(survey, phone, design, tmp_path):
    phone.goto(url := as_file(survey, tmp_path) + "?id=张三")
    press(phone, "I agree")
    sees(phone, "1 of 4")
    (stale := phone.context.new_page()).goto(url)
    rated = answer(phone, 1, 2, 3, 4)
    press(phone, "Finish")
    stale.locator("[value='5']").evaluate_all("all => all.forEach(input => input.click())")
    press(stale, "Next")
    sees(stale, "any changes were not saved")
    export = read_export(
        [download(stale, "Download my answers", tmp_path / "a.csv")], design, STORIES
    )
    assert ratings_by_person(export) == [rated]
    assert export.people["account"].tolist() == [pseudonym("account 张三")]


def test_orders_are_even_over_ids(survey, phone, tmp_path):
    phone.goto(as_file(survey, tmp_path))
    draw = "Array.from({length: 2400}, (_, n) => randomOrder(survey.lists[1], `p${n}`).join())"
    counts = Counter(phone.evaluate(draw)).values()
    # χ² with 23 degrees of freedom exceeds 49.7 once in a thousand.
    assert len(counts) == 24 and sum((n - 100) ** 2 / 100 for n in counts) < 49.7


@pytest.mark.parametrize("kind", ["served", "offline"])
def test_a_released_sitting_goes_on(kind, site, phone, design, tmp_path):
    survey = read_questionnaire(RELEASED)
    shutil.copy(RELEASED / "answers.jsonl", site.log)
    url = site.start(survey) + "?id=ben"
    phone.goto(url if kind == "served" else as_file(survey, tmp_path))
    phone.get_by_role("button").first.wait_for()
    stored = json.loads((RELEASED / "browser_storage.json").read_text())[kind]
    phone.evaluate(
        "stored => { localStorage.clear(); Object.assign(localStorage, stored); }", stored
    )
    phone.reload()
    if kind == "offline":
        press(phone, "Go on with my answers")
    (state,) = map(json.loads, stored.values())
    assert phone.locator("input").first.get_attribute("name") == state["order"][2] + "_1"
    answer(phone, 3, 4)
    press(phone, "Finish")
    sees(phone, "Thank you")
    file = (
        site.log if kind == "served" else download(phone, "Download my answers", tmp_path / "a.csv")
    )
    rated = ratings_by_person(read_export([file], design, STORIES))[kind == "served"]
    questions = {task: text for text, task in TASK_OF.items()}
    assert len(rated) == 12
    assert rated == {(s, c, task): planted(s, c, questions[task]) for s, c, task in rated}


def test_a_server_on_another_log_sends_nobody_away(survey, site, phone, tmp_path):
    phone.goto(site.start(survey) + "?PROLIFIC_PID=kim")
    press(phone, "I agree")
    answer(phone, 1)
    site.stop()
    site.start(survey, tmp_path / "other.jsonl")
    choose(phone)
    press(phone, "Next")
    for _ in range(2):
        sees(phone, "Your earlier answers were not found")
        assert "return your submission" not in phone.locator("main").text_content()
        phone.reload()
    assert "is --out as before?" in headline(site.server.store)
    site.stop()
    site.start(survey)
    phone.reload()
    sees(phone, "2 of 4")
    assert len(checked(phone)) >= 3

    # Nor does it claim to have erased answers that it never had.
    site.stop()
    site.start(survey, tmp_path / "other.jsonl")
    press(phone, "Stop")
    press(phone, "Withdraw my consent")
    sees(phone, "ask the researcher to erase them, and give this code: kim")
    site.stop()
    site.start(survey)
    press(phone, "Try again")
    sees(phone, "I agree")
    assert site.log.read_text() == ""


def test_a_failed_withdrawal_outlasts_the_next_participant(survey, site, phone):
    phone.goto(site.start(survey))
    press(phone, "I agree")
    answer(phone, 1)
    press(phone, "Stop")
    site.stop()
    press(phone, "Withdraw my consent")
    sees(phone, "withdrawal could not be confirmed")
    press(phone, "Start a new participant")
    sees(phone, "has not arrived yet")
    site.start(survey)
    press(phone, "I agree")
    sees(phone, "1 of 4")
    assert headline(site.server.store) == "0 finished, 1 under way, 1 withdrawn."
    assert "answer" not in site.log.read_text()


def test_two_tabs_without_ids_are_two_people(survey, site, phone):
    phone.goto(url := site.start(survey))
    (second := phone.context.new_page()).goto(url)
    (third := phone.context.new_page()).goto(url)
    for tab in [phone, second]:
        press(tab, "I agree")
        sees(tab, "1 of 4")
    press(third, "I do not agree")
    sees(third, "Nothing has been saved")
    answer(phone, 1)
    answer(second, 1, 2)
    for tab, place in [(phone, "2 of 4"), (second, "3 of 4")]:
        tab.reload()
        assert tab.locator(".position span").text_content() == place
    third.reload()
    sees(third, "2 of 4 stories are answered")  # it asks, since this may be anyone
    assert [len(sitting.pages) for sitting in site.server.store.snapshot()] == [1, 2]


def swipe(page, start, dx, dy):
    """A real finger: the browser itself decides whether it taps, drags or scrolls."""
    session = page.context.new_cdp_session(page)

    def touch(kind, *points):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    for step in range(7):
        point = {"x": start[0] + dx * step / 6, "y": start[1] + dy * step / 6}
        touch("touchMove" if step else "touchStart", point)
    touch("touchEnd")
    session.detach()


def on_the_line(page, share):
    """The place of a share of the way along the slider, from the left."""
    page.locator("main:not(.settling)").wait_for()
    box = page.locator("[type=range]").bounding_box()
    return box["x"] + 14 + share * (box["width"] - 28), box["y"] + box["height"] / 2


def test_only_a_tap_or_a_drag_moves_a_slider(phone, tmp_path):
    phone.goto(as_file(read_questionnaire(SLIDERS), tmp_path))
    press(phone, "I agree")
    shown = phone.locator("output")
    for kept in ["Tap the line, or use the arrow keys", "25"]:
        for share, dx, dy in [(0.2, 0, 90), (0.75, 25, 90), (0.5, -60, 50), (0.9, 3, 24)]:
            swipe(phone, on_the_line(phone, share), dx, dy)
        x, y = on_the_line(phone, 0.1)
        phone.mouse.move(x, y - 60)
        phone.mouse.down()
        phone.mouse.move(x, y)
        phone.mouse.up()
        assert shown.inner_text() == kept
        phone.touchscreen.tap(*on_the_line(phone, 0.75))
    start, end = on_the_line(phone, 0.75), on_the_line(phone, 0.2)
    swipe(phone, start, end[0] - start[0], 8)
    assert shown.inner_text() == "-30"
    phone.mouse.move(*start)
    phone.mouse.down()
    phone.mouse.move(*on_the_line(phone, 0.5))
    phone.mouse.up()
    phone.mouse.move(*end)
    phone.keyboard.press("ArrowRight")
    phone.reload()
    assert shown.inner_text() == "1"

    phone.add_style_tag(content="main { padding-bottom: 900px }")
    swipe(phone, on_the_line(phone, 0.9), 5, -120)
    assert phone.evaluate("scrollY") > 0 and shown.inner_text() == "1"


def answer_sliders(page, *numbers):
    for number in numbers:
        sees(page, f"{number} of 2")
        page.locator("[value='-3']").dispatch_event("click")
        page.locator("[type=range]").press("Home")
        press(page, "Next")
    page.locator(f"progress[value='{numbers[-1]}']").wait_for()


def test_from_the_right_a_minus_stays_in_front_and_any_digits_count(site, phone):
    phone.goto(site.start(read_questionnaire(SLIDERS) | {"language": "ar"}) + "?group=native")
    press(phone, "I agree")
    phone.touchscreen.tap(*on_the_line(phone, 0.75))
    assert "-25" in phone.locator("output").inner_text()
    gaps = phone.locator(".points label, .ends span, output").evaluate_all("""all =>
      all.filter(node => node.textContent.includes("-")).map(({lastChild: text}) => {
        const left = (k) => {
          const range = new Range();
          range.setStart(text, k);
          range.setEnd(text, k + 1);
          return range.getBoundingClientRect().left;
        };
        const minus = text.data.indexOf("-");
        return left(minus + 1) - left(minus);
      })""")
    assert len(gaps) == 6 and min(gaps) > 0
    answer_sliders(phone, 1, 2)
    years, age = phone.get_by_role("textbox").all()
    for typed, complaint in [(["1,200", ""], "a number in digits"), (["٢٫٥", "٣x"], "whole years")]:
        years.fill(typed[0])
        age.fill(typed[1])
        press(phone, "Finish")
        sees(phone, complaint)
    age.fill("٣۴")  # an Arabic three and a Persian four
    press(phone, "Finish")
    sees(phone, "Thank you")
    (sitting,) = site.server.store.snapshot()
    assert (sitting.age, sitting.about) == (34, {"group": "native", "years": 2.5})


@pytest.fixture
def reworded(tmp_path):
    """A released questionnaire, after the ends of its slider were swapped."""
    folder = Path(shutil.copytree(SLIDERS, tmp_path / "survey"))
    study = folder / "study.yml"
    study.write_text(study.read_text().replace("Very rude, Very polite", "Very polite, Very rude"))
    write_surveys(folder, {"study": study})
    return read_questionnaire(folder)


def test_an_answer_keeps_the_wording_of_its_own_page(reworded, site, phone):
    phone.goto(site.start(reworded | {"wording": "en-before"}) + "?id=kim")
    press(phone, "I agree")
    sees(phone, "1 of 2")
    site.stop()
    site.start(reworded)
    answer_sliders(phone, 1)
    phone.locator("[value='2']").dispatch_event("click")
    phone.reload()
    sees(phone, "2 of 2")
    assert checked(phone) == []  # it was chosen under other ends
    answer_sliders(phone, 2)
    (sitting,) = site.server.store.snapshot()
    wordings = [page["wording"] for page in sitting.pages.values()]
    assert wordings == ["en-before", reworded["wording"]]


@pytest.mark.parametrize("kind", ["served", "offline", "offline, reworded"])
def test_a_sitting_of_the_latest_release_goes_on(kind, reworded, site, phone, tmp_path):
    survey = reworded if "reworded" in kind else read_questionnaire(SLIDERS)
    shutil.copy(SLIDERS / "answers.jsonl", site.log)
    url = site.start(survey)
    phone.goto(url if kind == "served" else as_file(survey, tmp_path))
    sees(phone, "I agree")
    stored = json.loads((SLIDERS / "browser_storage.json").read_text())[kind.split(",")[0]]
    phone.evaluate("stored => Object.assign(localStorage, stored)", stored)
    phone.reload()
    press(phone, "Go on with my answers")
    assert checked(phone) == ([] if "reworded" in kind else ["2"])
    answer_sliders(phone, 2)
    phone.locator("[value=learner]").dispatch_event("click")
    phone.get_by_role("textbox").first.fill("7")
    press(phone, "Finish")
    sees(phone, "Thank you")
    file = site.log
    if kind != "served":
        file = download(phone, "Download my answers", tmp_path / "a.csv")
    export = read_export([file], il.load_study(SLIDERS / "study.yml"), [])
    assert list(ratings_by_person(export)[-1].values()) in ([2, 50, -3, -50], [-3, -50, 2, 50])
    if "reworded" in kind:
        assert f"{reworded['wording']}+en-unrecorded" in file.read_text()


@pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
def test_a_phone_gives_each_kind_of_answer_to_the_factorial_example(site, phone, tmp_path):
    write_surveys(tmp_path / "survey", {"study": FOLDER / "study.yml"})
    phone.goto(site.start(read_questionnaire(tmp_path / "survey")) + "?group=Learner")
    press(phone, "I agree")
    sees(phone, "Practice")
    phone.locator("[value='4']").dispatch_event("click")
    phone.locator("label:text-is('Yes') input").dispatch_event("click")
    press(phone, "Next")
    sees(phone, "Please answer every question")  # an untouched slider is no answer
    choose_all = """sets => sets.forEach(set => {
      const asked = set.querySelector("legend").textContent;
      const check = asked.match(/choose (\\d)/)?.[1];
      set.querySelector(`[value='${check ?? (asked.includes("ironic") ? 4 : 1)}']`)?.click();
    })"""
    read = []
    for n, place in enumerate(["Practice", *(f"{k} of 12" for k in range(1, 13))]):
        phone.locator(f".position span:text-is('{place}')").wait_for()
        read.append(phone.locator(".story").inner_text())
        assert phone.evaluate("document.documentElement.scrollWidth") == 320
        phone.locator("fieldset").evaluate_all(choose_all)
        phone.locator("[type=range]").press("End" if n % 2 else "Home")
        press(phone, "Next")
    sees(phone, "How old are you")
    phone.locator("summary:text-is('Instructions')").click()
    assert "You begin with some practice" in phone.locator("details").inner_text()
    assert not phone.get_by_text("first language").count()
    press(phone, "Finish")
    sees(phone, "Thank you")
    ratings = il.read_people(site.log, DESIGN, group_by="group")
    ratings = ratings.merge(build_texts(DESIGN)[["story", "condition", "text"]])
    assert len(ratings) == 8 * 3 and set(ratings["group"]) == {"learner"}
    assert [read[int(k)] for k in ratings["position"]] == list(ratings["text"])
    wanted = ratings["task"].map({"irony": 0.75, "believed": 1})
    assert ratings["rating"].tolist() == wanted.fillna(ratings["position"] % 2).tolist()
