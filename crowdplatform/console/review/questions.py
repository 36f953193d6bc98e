"""The list of a project's questions, in the order in which they were added."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator

from crowdplatform.console.parts.base import ProjectPage
from crowdplatform.console.parts.tiles import Tile
from crowdplatform.projects.models import Question

PAGE_SIZE = 50


class Questions(ProjectPage):
    template_name = "console/questions.html"
    title = "Questions"
    tab = "questions"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project = self.project
        # Paging by number makes the last page as quick as the first, which an OFFSET would not.
        numbers: Any = range(project.question_count)
        if deleted := Question.objects.deleted_numbers(project):
            numbers = np.delete(np.arange(project.question_count), deleted)
        page = Paginator(numbers, PAGE_SIZE).get_page(self.request.GET.get("page"))
        questions = Question.objects.filter(project=project, number__in=[int(n) for n in page])
        tiles = [Tile(project, question) for question in questions.order_by("number")]
        has_words = any(tile.words for tile in tiles)
        return super().get_context_data(page=page, tiles=tiles, has_words=has_words, **context)
