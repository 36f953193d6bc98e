import io
import re
import wave

import pytest
from django.urls import reverse

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Skip
from crowdplatform.projects.people import members
from crowdplatform.work.page import catalogue
from crowdplatform.work.templatetags.work import labels_url
from taxonomy.building import NewLabel
from tests.browser.labelling import expire_hits, press, see
from tests.factories import PASSWORD
from tests.work.scenes import TREE, answers, picture, running

pytestmark = pytest.mark.browser
WORD = "Rindfleischetikettierungsaufgabenübertragung"


def test_sign_up_and_label_with_one_key_a_question(page, check_accessibility):
    project = running(rows=[{"image": picture()} for _ in range(6)], hit_size=4, r_max=1)
    page.goto(reverse("work:invitation", args=[members.invite(project, project.owner).secret]))
    check_accessibility(page)
    page.get_by_label("Username").fill("worker-1")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Type it again").fill(PASSWORD)
    press(page, "Enter")
    page.wait_for_selector(".stepped")
    check_accessibility(page)
    page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth)")

    press(page, "+ +")
    assert page.locator("#zoom img").bounding_box()["width"] > page.viewport_size["width"]
    press(page, "Escape 1 2 ArrowLeft 3 - !")
    page.keyboard.type("1 is blank\n")
    see(page, "Check your answers")
    check_accessibility(page)
    press(page, "Enter")
    see(page, "Question 1 of 2")
    assert answers(project) == ["Cat", "Rabbit"]
    assert set(Skip.objects.values_list("flagged", "note")) == {(False, ""), (True, "1 is blank")}

    press(page, "?")
    page.get_by_label("Let me check my answers").uncheck()
    press(page, "Escape 2 2")
    see(page, "That is all")
    page.get_by_role("link", name="See your work").click()
    see(page, "Latest HITs")
    check_accessibility(page)


@pytest.mark.parametrize("small_catalogue", [catalogue.SMALL_CATALOGUE, 0], ids=["local", "remote"])
def test_a_taxonomy_is_searched_and_browsed_by_keyboard(
    new_page, open_hit, check_accessibility, monkeypatch, small_catalogue
):
    monkeypatch.setattr(catalogue, "SMALL_CATALOGUE", small_catalogue)
    project, page = running(TREE, 4, ask_confidence=True), new_page(color_scheme="dark")
    open_hit(page, project)

    def answer(keys, confidence):
        press(page, keys)
        page.wait_for_selector(".asks-confidence:visible")
        press(page, confidence)
        page.get_by_role("option", name="Plant").or_(page.locator(".review:visible")).wait_for()

    page.keyboard.type("bea")
    see(page, "A small hound with long ears.")
    check_accessibility(page)
    answer("Enter", "4")
    answer("a l s a Enter", "1")
    press(page, "Enter ArrowDown ArrowRight")
    see(page, "Can you tell which kind?")
    page.get_by_role("option", name="Dog").click()
    see(page, "German shepherd")
    answer("ArrowUp ArrowUp Enter", "3")
    press(page, "- Enter")
    see(page, "Thank you")
    assert answers(project) == ["Beagle", "German shepherd", "Dog"]
    confidences = Answer.objects.order_by("number").values_list("confidence", flat=True)
    assert list(confidences) == [1, 0.25, 0.75]


def test_the_browser_and_the_server_rank_labels_alike(page, open_hit):
    extra = ["Hot dog", "Dogwood", "Sea-dog", "Bulldog", "AC/DC", "猫", "-1", "1", "--"]
    project = running(
        [*TREE, *map(NewLabel, extra), NewLabel("Hound", synonyms=["dog", "old dog"])]
    )
    open_hit(page, project)
    queries = ["dog", "d", "e", "ÉDEL", "old d", "an > o", "sea dog", "ac/d", "猫", "(", "zebra"]
    queries += ["-", "-1", "1", "sea-"]
    script = """async ([url, queries]) => {
        const source = (await import("/static/work/label-source.js")).labelSource(url);
        const listings = await Promise.all(queries.map((query) => source.search(query)));
        return listings.map(({ labels }) => labels.map((label) => label.id));
    }"""
    expected = [[entry.id for entry in catalogue.of(project).search(q, 60)[0]] for q in queries]
    assert page.evaluate(script, [labels_url(project), queries]) == expected


def test_arrows_held_keys_and_double_clicks_answer_nothing_by_accident(page, open_hit):
    project = running(rows=5)
    open_hit(page, project)
    press(page, "Tab ArrowDown ArrowDown")
    see(page, "Question 1 of 5")
    press(page, "Enter")
    for _ in range(3):
        page.keyboard.down("1")
    page.keyboard.up("1")
    page.locator(".choice:visible", has_text="Dog").dblclick()
    see(page, "Question 4 of 5")
    page.get_by_role("button", name="Submit").click()
    see(page, "2 questions have no answer")
    press(page, "Enter")
    see(page, "Question 1 of 2")
    assert answers(project) == ["Rabbit", "Cat", "Dog"]
    page.get_by_role("button", name="Return HIT").click()
    see(page, "You returned the HIT")


def test_on_a_phone_a_pair_stands_side_by_side_and_submit_is_in_view(
    new_page, open_hit, check_accessibility
):
    project = running(TREE, [{"left": "word " * 200, "right": "x" * 300}], name="n" * 200)
    page = new_page("phone", has_touch=True, is_mobile=True)
    open_hit(page, project)
    left, right = (part.bounding_box() for part in page.locator(".part").all())
    assert left["y"] == right["y"]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    submit = page.get_by_role("button", name="Submit")
    assert submit.bounding_box()["y"] + submit.bounding_box()["height"] <= 844
    for name in "Plant", "Édelweiss":
        page.get_by_role("option", name=name).tap()
    check_accessibility(page)
    submit.tap()
    see(page, "Thank you")
    assert answers(project) == ["Édelweiss"]


@pytest.mark.parametrize(
    "labels",
    [[WORD, "Dog"], [NewLabel(WORD), *TREE[:1], NewLabel("Dog", 1)], [WORD, *"abcdefghij"]],
    ids=["few", "tree", "many"],
)
def test_the_pages_fit_a_screen_of_320_px(new_page, open_hit, labels):
    page = new_page("phone", has_touch=True)
    page.set_viewport_size({"width": 320, "height": 568})
    rows = [{WORD: WORD, "image": picture(), "other": "Text"}] * 12
    instructions = f"{WORD}\n\n| {WORD} |\n|-|\n| a |"
    project = running(labels, rows, name=WORD, ask_confidence=True, instructions=instructions)
    open_hit(page, project)
    expire_hits()
    page.reload()
    widths = []
    for step in (
        page.get_by_role("radio", name=WORD).or_(page.get_by_role("option", name=WORD)),
        page.get_by_role("radio", name="Fairly sure"),
        page.get_by_role("checkbox", name="Flag as broken"),
        page.get_by_role("button", name="Submit"),
    ):
        step.tap()
        widths.append(page.evaluate("document.documentElement.scrollWidth"))
    page.goto(reverse("work:home"))
    widths.append(page.evaluate("document.documentElement.scrollWidth"))
    assert widths == [320] * 5


@pytest.mark.parametrize("is_tree", [False, True], ids=["flat", "tree"])
def test_without_javascript(new_page, open_hit, is_tree):
    project = running(TREE, 2) if is_tree else running(rows=2)
    page = new_page(java_script_enabled=False)
    open_hit(page, project)
    first, second = page.locator(".question").all()
    if is_tree:
        first.get_by_role("textbox", name="Your answer").fill("dog")
        press(page, "Enter")
    else:
        first.get_by_label("Dog").check()
    second.get_by_label("Skip").check()
    page.get_by_role("button", name="Submit").click()
    see(page, "Thank you")
    assert answers(project) == ["Dog"]


def test_sound_plays_at_a_key_and_stops_with_its_question(page, open_hit):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000 * 30))
    open_hit(page, running(rows=[{"sound": ("audio/wav", file.getvalue())}] * 2))
    press(page, "+")
    page.wait_for_function("() => document.querySelector('audio').currentTime > 0")
    assert page.evaluate("document.querySelector('audio').seekable.end(0)") == 30
    press(page, "1")
    assert page.evaluate("document.querySelector('audio').paused")


def test_a_waiting_worker_gets_the_next_hit_unasked(page, open_hit, check_accessibility):
    project = running()
    setup.pause(project, project.owner)
    open_hit(page, project)
    check_accessibility(page)
    page.clock.install()
    page.reload()
    setup.start(project, project.owner)
    page.clock.fast_forward(20_000)
    see(page, "Question 1 of 3")


@pytest.mark.parametrize("count", [len(catalogue.SHORTCUTS), 149])
def test_a_cold_page_is_under_100_kb(page, open_hit, count):
    labels = [NewLabel(f"Label {n}", description="Some words about it. " * 5) for n in range(count)]
    requests = []
    page.on("requestfinished", lambda request: requests.append(request))
    open_hit(page, running(labels, 10, ask_confidence=True, instructions="Look closely. " * 200))
    see(page, re.compile("^Label 1$"))
    assert len(requests) > 10
    sizes = [request.sizes() for request in requests]
    assert sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes) < 100_000
