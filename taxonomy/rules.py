"""What holds for every taxonomy, however it was built or edited."""

from collections import Counter
from collections.abc import Iterable

from django.core.exceptions import ValidationError

from taxonomy.labelset import LabelSet
from taxonomy.models import Taxonomy
from taxonomy.names import MAX_DEPTH, MAX_LABELS, MAX_NAME_LENGTH, fold

MAX_DESCRIPTION_LENGTH = 5000
MAX_SYNONYMS = 100


def clean_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise ValidationError(f"A label's name has 1 to {MAX_NAME_LENGTH} characters.")
    return name


def clean_description(description: str) -> str:
    if len(description) > MAX_DESCRIPTION_LENGTH:
        raise ValidationError(f"A description has at most {MAX_DESCRIPTION_LENGTH:,} characters.")
    return description.strip()


def clean_synonyms(synonyms: Iterable[str]) -> list[str]:
    distinct: dict[str, str] = {}
    for synonym in filter(None, map(str.strip, synonyms)):
        distinct.setdefault(fold(synonym), synonym)
    if len(distinct) > MAX_SYNONYMS or any(len(s) > MAX_NAME_LENGTH for s in distinct.values()):
        raise ValidationError(
            f"A label has at most {MAX_SYNONYMS} synonyms, of up to {MAX_NAME_LENGTH} characters."
        )
    return list(distinct.values())


def check_size(count: int) -> None:
    if count > MAX_LABELS:
        raise ValidationError(f"A project has at most {MAX_LABELS:,} labels.")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValidationError(f"A taxonomy is at most {MAX_DEPTH} levels deep.")


def check(taxonomy: Taxonomy) -> None:
    """Refuse a taxonomy that breaks the rules.

    Call it at the end of a write, inside its transaction, so that a refusal undoes the write.
    """
    labels = taxonomy.listed
    check_size(labels.count())
    if labels.filter(retired=False)[:2].count() < 2:
        raise ValidationError("Workers need at least two labels to choose from.")
    check_depth(labels.latest("level").level)
    # Siblings differ, so two paths can read alike only if a name holds the separator.
    if labels.filter(name__contains=">").exists():
        [(path, count)] = Counter(map(fold, LabelSet.load(taxonomy.pk).names.paths)).most_common(1)
        if count > 1:
            raise ValidationError(f"Two labels would have the same path, “{path}”.")
