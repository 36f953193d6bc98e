"""The feed, checked against the questions. Each check yields what it finds broken."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count, F, Max, OuterRef, Q, Subquery

from crowdplatform.projects import feed
from crowdplatform.projects.fields.values import is_asked, public
from crowdplatform.projects.models import Answer, Project, Question, Settlement


def feed_has_no_gaps(project: Project) -> Iterator[str]:
    # Numbers are unique, so these two agree only if there is no gap.
    found = project.settlements.aggregate(count=Count("*"), last=Max("number", default=0))
    if not found["count"] == found["last"] == project.last_settlement:
        yield f"The feed has had {project.last_settlement} events, and {found['count']} are stored."


def feed_ends_in_what_is_settled(project: Project) -> Iterator[str]:
    """Whoever has read the whole feed knows of every settled question, and of no other."""
    questions = Question.objects.of(project)
    settled = dict(questions.filter(settlement__isnull=False).values_list("name", "settlement"))
    told: dict[str, int] = {}
    reasons: dict[str, str] = {}
    events = project.settlements.order_by("number").values_list("name", "number", "reason")
    for name, number, reason in events.iterator():
        if reason in Settlement.SETTLING:
            # A result whose label has changed its name is told again, for the same reason.
            if name in told and reason not in (Settlement.Reason.REQUESTER, reasons[name]):
                yield f"Question “{name}” was settled twice, in events {told[name]} and {number}."
            told[name], reasons[name] = number, reason
        elif told.pop(name, None) is None:
            yield f"Event {number} takes back “{name}”, which was not settled."
    for name in sorted(settled.keys() | told.keys()):
        if settled.get(name) != told.get(name):
            yield (
                f"Question “{name}” is settled by event {settled.get(name)}, "
                f"but the feed gives {told.get(name)}."
            )
    if len(settled) != project.settled_count:
        yield f"The project counts {project.settled_count} settled questions, of {len(settled)}."
    elif (found := dict(Counter(reasons[name] for name in told))) != project.settled_by_reason:
        yield f"The project counts settled questions as {project.settled_by_reason}, not {found}."


def feed_follows_the_requester(project: Project) -> Iterator[str]:
    settled = Question.objects.of(project).filter(settlement__isnull=False)
    for question in settled.filter(role=Question.Role.WITHDRAWN):
        yield f"Question “{question}” is withdrawn, but settled."
    known = settled.filter(known__isnull=False)
    frozen = dict(feed.in_force(known))
    for number, name, values in known.values_list("number", "name", "known").iterator():
        told = {key: result["value"] for key, result in (frozen[number] or {}).items()}
        decided = (values or {}).items()
        due = {k: v for k, v in decided if is_asked(project, project.fields[k], told)}
        # A merged label and its target have different ids, so names are compared.
        decided, read = public(project, due), public(project, told)
        if any(decided[key] != read[key] for key in due):
            yield f"The feed lacks the requester's decision on “{name}”."


def nothing_is_bought_once_settled(project: Project) -> Iterator[str]:
    """Check that no question was handed out after it had settled.

    A HIT that was handed out before is still paid, and so is gold.
    """
    own = project.settlements.filter(number=OuterRef("question__settlement"))
    answers = Answer.objects.filter(
        Q(project=project, question__settlement__isnull=False), question__role=Question.Role.OPEN
    ).alias(settled_at=Subquery(own.values("created_at")))
    for name in answers.filter(hit__created_at__gt=F("settled_at")).values_list(
        "question__name", flat=True
    ):
        yield f"Question “{name}” was handed out after it had settled."


CHECKS = [
    feed_has_no_gaps,
    feed_ends_in_what_is_settled,
    feed_follows_the_requester,
    nothing_is_bought_once_settled,
]
