"""Which questions a search finds."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Value
from django.db.models.functions import StrIndex
from numpy.typing import NDArray

from crowdplatform.projects.models import Project
from crowdplatform.search import folding, pages, sieves
from crowdplatform.search.pages import PAGE

#: Characters in a query.
LONGEST = 500
ABOUT = 'Words, in any order, from the id or any column. Put a phrase in quotes: "no refund".'


def matching(project: Project, query: str) -> NDArray:
    """Return, by question number, whether its id and columns hold every term of the query.

    A term is a word or a quoted phrase, and may be part of a longer word. So scripts that put no
    spaces between words need no dictionary.
    """
    if len(query) > LONGEST:
        raise ValidationError({"q": f"A search has at most {LONGEST} characters."})
    version = project.created_at, project.revision, project.question_count
    bits = _found(project, version, folding.terms(query))
    return np.unpackbits(bits, count=project.question_count).view(bool)


@lru_cache(maxsize=32)
def _found(project: Project, version: object, terms: tuple[str, ...]) -> NDArray:
    """Search, and keep the outcome for the list's other pages until the `version` changes."""
    found, (longest, *others) = np.zeros(project.question_count, bool), terms or ("",)
    for first, lines in _candidates(project, terms):
        rows = [row for row, line in enumerate(lines) if longest in line and line]
        for term in others:
            rows = [row for row in rows if term in lines[row]]
        found[first : first + len(lines)][rows] = True
    return np.packbits(found)


def _candidates(project: Project, terms: tuple[str, ...]) -> Iterator[tuple[int, list[str]]]:
    """Yield runs of questions that may match, each as its first number and its lines."""
    kept = pages.current(project).filter(
        is_too_long=False, number__lt=project.question_count // PAGE
    )
    written = set(kept.values_list("number", flat=True))
    passing = sieves.passing(kept.values_list("number", "sieve").iterator(50), terms)
    kept = kept.filter(number__in=passing)
    for term in terms[:2]:  # The database passes over the pages that lack the longest terms.
        kept = kept.alias(place=StrIndex("text", Value(term))).filter(place__gt=0)
    for number, text in kept.values_list("number", "text").iterator(4):
        yield number * PAGE, text.split("\n")
    for page in set(range(-(-project.question_count // PAGE))) - written:
        for number, line in pages.lines(project, page):
            if all(term in line for term in terms):
                yield number, [line]
