"""A participant goes from a stand-in for Prolific to the study and back, in each language."""

import re

import pytest
from django.utils import timezone

from crowdplatform.projects.panels import prolific as our_prolific
from tests import factories
from tests.browser.labelling import click, expire_hits, follow, press, see
from tests.panel import prolific
from tests.panel.scenes import CONSENT, add_quiz, publish
from tests.work.scenes import running

pytestmark = pytest.mark.browser

#: Start, agree, the script's own words, the key that goes back, and the link to the panel.
WORDS = {
    "es-ES": ("Empezar", "Acepto", "Pregunta 1: Cat", "ArrowLeft", "Terminar en su panel"),
    "zh-CN": ("开始", "我同意", "第 1 题：Cat", "ArrowLeft", "前往招募平台完成"),
    "ar-EG": ("ابدأ", "أوافق", re.compile("السؤال 1: .+Cat"), "ArrowRight", "الإنهاء على منصتك"),
}


@pytest.mark.parametrize("locale", WORDS)
def test_a_participant_consents_meets_the_quota_and_is_approved(
    new_page, site_url, check_accessibility, monkeypatch, locale
):
    start, agree, answered, back, finish = WORDS[locale]
    project = running(consent=CONSENT)
    study = publish(project, quota=2, reward=1)
    study.external_study_url = study.external_study_url.replace("http://testserver", site_url)
    page = new_page("phone", locale=locale)

    def check():
        check_accessibility(page)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    with prolific.serving(study) as address:
        monkeypatch.setattr(our_prolific, "COMPLETION_URL", study.completion)
        page.goto(f"{address}/start")
        click(page, start)
        see(page, "We keep your")
        check()
        click(page, agree)
        see(page, "Text")
        check()
        press(page, "1")
        page.get_by_label(answered).wait_for(state="attached")
        press(page, f"{back} 2 2 Enter")
        see(page, finish)
        check()
        follow(page, finish)
        see(page, "APPROVED")
    dog = project.labels.find_id("Dog")
    assert [answer.values["label"] for answer in project.workers.get().answers.all()] == [dog] * 2


def start(page, study):
    page.goto(study.link_for(study.start()).removeprefix("http://testserver"))
    click(page, "Start")
    page.wait_for_url(re.compile("^(?!.*PROLIFIC_PID)"))


@pytest.mark.usefixtures("live_server")
def test_a_participant_who_returns_the_quiz_is_screened_out(page):
    project = running(rows=4)
    add_quiz(project)
    study = publish(project, quota=2)
    start(page, study)
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "Return HIT")
    see(page, project.invitations.get().screened_out_code)


@pytest.mark.usefixtures("live_server")
def test_a_participant_whose_answers_came_too_late_is_asked_to_write_about_them(page):
    project = running(r_max=1)
    study = publish(project, quota=3)
    start(page, study)
    expire_hits()
    factories.work(factories.worker(project, "quicker"), "Cat")
    press(page, "1 1 1 Enter")
    see(page, "about the work that you did")
    start(page, study)
    see(page, "There is no completion code. Please return the study")


@pytest.mark.usefixtures("live_server")
def test_an_expired_link_does_not_show_the_previous_participants_code(page, console_errors):
    project = running()
    study = publish(project, quota=1)
    start(page, study)
    press(page, "1 Enter")
    code = project.invitations.get().completion_code
    see(page, code)
    project.invitations.update(expires_at=timezone.now())
    page.goto(study.link_for(study.start()).removeprefix("http://testserver"))
    click(page, "Continue")
    see(page, "that ID is not in it")
    assert code not in page.content()
    assert "410" in console_errors.pop()


@pytest.mark.usefixtures("live_server")
@pytest.mark.parametrize("terms", [{"quota": 3}, {}])
def test_your_work_says_finished_to_a_participant_who_has_their_code(page, terms):
    project = running()
    start(page, publish(project, **terms))
    press(page, "1 1 1 Enter")
    follow(page, "See your work")
    see(page, "The projects that you have joined")
    assert page.locator(".membership .badge").inner_text() == "Finished"
    follow(page, "Details")
    see(page, project.invitations.get().completion_code)
