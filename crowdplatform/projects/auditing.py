"""Drawing the random sample that a requester labels blind."""

import numpy as np
from django.core.exceptions import ValidationError

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import AuditLabel, Project, Question

MAX_SIZE = 2000


def draw(project: Project, actor: User, size: int = 100) -> int:
    """Add up to `size` questions to the sample, and return how many were added.

    They are stored in the order drawn and labelled in that order, so half an audit is random too.
    """
    if not 1 <= size <= MAX_SIZE:
        raise ValidationError({"size": f"Draw from 1 to {MAX_SIZE:,} questions at a time."})
    order = np.random.default_rng().permutation(project.question_count)
    with locked(project.pk) as project:
        drawn_before = set(project.audit_labels.values_list("question_id", flat=True))
        sample: list[int] = []
        for start in range(0, len(order), MAX_SIZE):
            numbers = order[start : start + MAX_SIZE].tolist()
            rows = Question.objects.filter(project=project, number__in=numbers)
            ids = {
                number: pk
                for number, pk, role in rows.values_list("number", "pk", "role")
                if role == Question.Role.OPEN and pk not in drawn_before
            }
            sample += [ids[number] for number in numbers if number in ids][: size - len(sample)]
            if len(sample) == size:
                break
        if not sample:
            raise ValidationError("There are no more questions to audit.")
        AuditLabel.objects.bulk_create(AuditLabel(project=project, question_id=pk) for pk in sample)
        history.log(project, actor, f"Drew {len(sample):,} questions to audit.")
    return len(sample)
