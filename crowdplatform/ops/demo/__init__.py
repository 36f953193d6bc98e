"""Half-done projects, so that a new site has something to see and something to label."""

import uuid
from collections.abc import Iterable, Mapping

import numpy as np
from django.core.files.base import ContentFile

from crowdplatform.accounts.models import User
from crowdplatform.ops.database.first_start import SignIn, new_account
from crowdplatform.ops.demo import crowd, diary, forum, listings, meadow, messages, wildlife
from crowdplatform.projects.fields import values
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Media, Project, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import batches, decisions

GOLD_QUESTIONS = 6


def is_welcome() -> bool:
    """Only on a site that nobody has begun to use. A deleted demo leaves its accounts behind."""
    return not (Project.objects.exists() or User.objects.filter(is_superuser=False).exists())


def create() -> list[SignIn]:
    rng = np.random.default_rng(0)
    requester, as_requester = new_account("requester", "owns the demo projects", is_staff=True)
    worker, as_worker = new_account("worker", "labels in them")

    pictures = wildlife.create(requester, rng)
    _launch(pictures, worker, _add_pictures(pictures, wildlife.questions(rng)), 35, rng)
    shops, truths = listings.create(requester, rng)
    _launch(shops, worker, truths, 12, rng)
    posts = forum.create(requester)
    _launch(posts, worker, _add_texts(posts, "post", forum.questions()), 12, rng)
    entries = diary.create(requester)
    _launch(entries, worker, _add_texts(entries, "entry", diary.questions(rng)), 12, rng)
    insects = meadow.create(requester)
    _launch(insects, worker, _add_pictures(insects, meadow.questions(rng)), 12, rng)
    desks = messages.create(requester)
    truths = _add_texts(desks, "message", messages.questions(rng))
    _make_gold(desks, truths, messages.GOLD_QUESTIONS)
    messages.add_models(desks)
    _launch(desks, worker, truths, 14, rng)
    return [as_requester, as_worker]


def _add_pictures(
    project: Project, questions: Iterable[tuple[str, bytes, crowd.Truth]]
) -> dict[str, crowd.Truth]:
    truths, rows = {}, []
    for name, content, truths[name] in questions:
        # They are small enough to be their own thumbnails.
        file = ContentFile(content, f"{uuid.uuid4().hex}.jpg")
        media = Media.objects.create(
            project=project, name=name, file=file, content_type="image/jpeg"
        )
        rows.append(Question(name=name, data={"image": name}, media={"image": media.pk}))
    _publish(project, rows)
    return truths


def _add_texts(
    project: Project, noun: str, questions: Iterable[tuple[dict[str, str], crowd.Truth]]
) -> dict[str, crowd.Truth]:
    named = {f"{noun}-{n:03}": question for n, question in enumerate(questions, 1)}
    _publish(project, [Question(name=name, data=data) for name, (data, _) in named.items()])
    return {name: truth for name, (_, truth) in named.items()}


def _publish(project: Project, rows: list[Question]) -> None:
    with locked(project.pk) as project:
        for number, row in enumerate(rows):
            row.project, row.number = project, number
        Question.objects.bulk_create(rows)
        batches.publish(
            project,
            project.owner,
            question_count=len(rows),
            columns=[{"name": name} for name in rows[0].data],
            message=f"Imported {len(rows)} questions.",
        )


def _launch(
    project: Project,
    worker: User,
    truths: Mapping[str, crowd.Truth],
    hits: int,
    rng: np.random.Generator,
) -> None:
    if not project.gold_count:
        _make_gold(project, truths, GOLD_QUESTIONS)
    members.join(members.invite(project, project.owner), worker)
    crowd.work(setup.start(project, project.owner), truths, hits, rng)


def _make_gold(project: Project, truths: Mapping[str, crowd.Truth], count: int) -> None:
    project.refresh_from_db()
    fair = [name for name, truth in truths.items() if truth.difficulty <= 0.5][:count]
    gold = Question.objects.of(project).filter(name__in=fair)
    labels = {question.pk: values.clean(project, truths[question.name].public) for question in gold}
    decisions.set_gold(project, project.owner, labels)
    project.refresh_from_db()
