"""Language models' books, checked against their replies."""

from collections.abc import Iterator

from crowdplatform.projects.models import Project


def replies_are_in_the_books(project: Project) -> Iterator[str]:
    """The books may hold more, since they keep what deleted questions and lost calls cost."""
    for model in project.model_workers.all():
        every = model.replies.values_list("calls", flat=True).iterator()
        billed = sum(c["input_tokens"] + c["output_tokens"] for calls in every for c in calls)
        if billed > model.tokens:
            yield f"The model “{model}” has spent {model.tokens} tokens, but its replies {billed}."


def published_replies_are_answers(project: Project) -> Iterator[str]:
    for model in project.model_workers.exclude(worker=None).select_related("worker"):
        assert model.worker is not None
        published = model.replies.filter(is_published=True)
        if lost := published.exclude(question__in=model.worker.answers.values("question")).count():
            yield f"The model “{model}” has {lost} published replies that are no answers."


CHECKS = [replies_are_in_the_books, published_replies_are_answers]
