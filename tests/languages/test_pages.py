import re

import pytest
from django.test import Client
from django.urls import reverse

from crowdplatform.projects.people import members
from tests.api.client import Api
from tests.console.page_forms import press
from tests.work.scenes import HitPage, joined, running, signed_in

pytestmark = pytest.mark.django_db
#: Names of keys, of languages and of the site.
KEPT_IN_ENGLISH = {"Crowdplatform", "English", "Espa", "Enter", "Esc", "Tab", "Backspace"}


@pytest.mark.parametrize(
    ("asked", "opening", "words"),
    [
        ("es-MX,en;q=0.5", 'lang="es" dir="ltr"', "Iniciar sesión"),
        ("zh-CN", 'lang="zh-Hans" dir="ltr"', "忘记密码"),
        ("ar-EG", 'lang="ar" dir="rtl"', "هل نسيت كلمة المرور"),
        ("fi", 'lang="en-GB" dir="ltr"', "Forgotten your password?"),
    ],
)
def test_a_page_is_in_the_browsers_language(asked, opening, words):
    page = Client(headers={"Accept-Language": asked}).get(reverse("accounts:sign-in")).text
    assert opening in page
    assert words in page


def test_a_link_can_choose_the_language_and_keeps_the_panels_ids(client):
    project = running()
    link = members.invite(project, project.owner, for_panel=True, quota=2)
    address = reverse("work:invitation", args=[link.secret])
    page = client.get(f"{address}?PROLIFIC_PID=p1&language=ar", follow=True)
    assert 'value="p1"' in page.text
    assert "بعد إجابتين" in page.text


def test_the_admin_and_the_api_stay_in_english():
    project = running()
    client, api = signed_in(project.owner), Api.of(joined(project).user, project)
    client.get("/?language=es")
    assert "Su trabajo" in client.get(reverse("work:home")).text
    assert "Your work" in client.get(reverse("admin:index"), follow=True).text
    body = {"version": 1, "accepted": True}
    reply = api.send("POST", "consent/", body, headers={"Accept-Language": "es"})
    assert "no such consent text" in reply.text


def test_a_participant_meets_no_english_from_the_link_to_the_code():
    project = running(["猫", "狗"], [{"文本": "一"}], name="宠物", consent="同意书")
    link = members.invite(project, project.owner, for_panel=True, completion_code="1234", reward=1)
    client = Client(headers={"Accept-Language": "zh-CN"})
    welcome = client.get(reverse("work:invitation", args=[link.secret]))
    consent = press(client, welcome, "开始", participant="7")
    pages = [welcome, consent, press(client, consent, "我同意")]
    pages.append(HitPage(client, project).submit("猫"))
    pages += [client.get(reverse("work:home")), client.get("/nowhere/")]
    pages += [client.get(reverse(f"work:{n}", args=[project.pk])) for n in ("guide", "consent")]
    for page in pages:
        attributes = re.findall(r'(?:aria-label|placeholder|title|alt)="([^"]*)"', page.text)
        text = re.sub(r"<bdi>.*?</bdi>|<[^>]+>|&\w+;", " ", page.text) + " ".join(attributes)
        assert set(re.findall(r"[A-Za-z]{3,}", text)) <= KEPT_IN_ENGLISH
