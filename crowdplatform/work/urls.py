"""The addresses of workers' pages, each with the permission that it needs."""

from django.urls import path
from django.views.i18n import JavaScriptCatalog

from crowdplatform.accounts.pages.submissions import repeatable
from crowdplatform.projects.access.roles import Can, Site
from crowdplatform.projects.access.rule import needs
from crowdplatform.work.views import (
    consent,
    drafts,
    hits,
    home,
    joining,
    labels,
    media,
    own_answers,
    requesters,
    training,
)

app_name = "work"
urlpatterns = [
    path("", needs(home.home, read=Site.SIGNED_IN), name="home"),
    path("projects/<int:project_id>/", needs(hits.next_hit, read=Can.WORK), name="hit"),
    path(
        "projects/<int:project_id>/consent/",
        needs(consent.page, read=Can.WORK, write=Can.WORK),
        name="consent",
    ),
    path(
        "hits/<int:hit_id>/",
        needs(repeatable(hits.submit), read=Can.WORK, write=Can.WORK),
        name="submit",
    ),
    path(
        "hits/<int:hit_id>/state/",
        needs(drafts.hit_state, read=Can.WORK, takes_token=True),
        name="hit-state",
    ),
    path("hits/<int:hit_id>/renew/", needs(repeatable(drafts.renew), write=Can.WORK), name="renew"),
    path(
        "hits/<int:hit_id>/<slug:key>/correct/",
        needs(repeatable(own_answers.correct), read=Can.WORK, write=Can.WORK),
        name="correct",
    ),
    path(
        "projects/<int:project_id>/answers/",
        needs(own_answers.recent, read=Can.WORK),
        name="recent",
    ),
    path(
        "hits/<int:hit_id>/<slug:key>/<int:position>/",
        needs(media.of_hit, read=Can.WORK, takes_token=True),
        name="hit-media",
    ),
    path(
        "projects/<int:project_id>/labels.json",
        needs(labels.as_json, read=Can.SEE_LABELS, takes_token=True),
        name="labels",
    ),
    path(
        "projects/<int:project_id>/labels/", needs(labels.guide, read=Can.SEE_LABELS), name="guide"
    ),
    path(
        "projects/<int:project_id>/practice/",
        needs(training.next_practice, read=Can.WORK),
        name="practice",
    ),
    path(
        "projects/<int:project_id>/practice/<int:question_id>/",
        needs(repeatable(training.try_question), read=Can.WORK, write=Can.WORK),
        name="try",
    ),
    path(
        "projects/<int:project_id>/feedback/",
        needs(training.read_feedback, read=Can.WORK),
        name="feedback",
    ),
    path(
        "projects/<int:project_id>/lessons/<int:question_id>/<int:position>/",
        needs(training.media, read=Can.WORK, takes_token=True),
        name="lesson-media",
    ),
    path(
        "projects/<int:project_id>/preview/",
        needs(requesters.preview, read=Can.VIEW, write=Can.VIEW),
        name="preview",
    ),
    path(
        "projects/<int:project_id>/audit/", needs(requesters.audit, read=Can.REVIEW), name="audit"
    ),
    path(
        "translations.js",
        needs(JavaScriptCatalog.as_view(packages=["crowdplatform.work"]), read=Site.PUBLIC),
        name="translations",
    ),
    path(
        "join/<slug:secret>/",
        needs(joining.invitation, read=Site.PUBLIC, write=Site.PUBLIC),
        name="invitation",
    ),
    path(
        "media/<int:media_id>/",
        needs(media.original, read=Can.VIEW, takes_token=True),
        name="media",
    ),
    path(
        "media/<int:media_id>/thumbnail/",
        needs(media.thumbnail, read=Can.VIEW, takes_token=True),
        name="thumbnail",
    ),
    path(
        "examples/<int:example_id>/",
        needs(media.example, read=Can.SEE_LABELS, takes_token=True),
        name="example",
    ),
]
