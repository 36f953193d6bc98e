"""How far the workers agree on one field: overall, by label and in pairs."""

from typing import Any

from django.core.paginator import Paginator

from crowdplatform.console.parts.by_field import FieldPage
from crowdplatform.projects.models import Field
from crowdplatform.results.quality.agreement import Overlap

PAGE_SIZE = 15
#: A kappa from fewer shared questions is mostly chance, so such pairs are not called the lowest.
FEWEST_TO_RANK = 10
LEVELS = {
    "nominal": "any two different answers disagree in full",
    "interval": "ratings disagree by the square of their difference",
    "set": "answers disagree by the number of tags that only one has",
    "objects": "answers disagree by the number of marks that only one has, by place and label",
    "places": "answers disagree by the number of objects that only one has marked in any way",
    "ordinal": "answers disagree by how far apart they rank",
    "hierarchical": "labels disagree by the steps between them in the taxonomy",
}


def agreement_figures(overlap: Overlap, field: Field) -> dict[str, Any]:
    """Return the figures that this page and the report both show."""
    found, names = overlap.agreement(field), field.type.label_names()
    return {
        "agreement": found,
        "level": LEVELS[found.level],
        "other_levels": [(name, LEVELS[name], alpha) for name, alpha in found.other_levels.items()],
        "caveats": overlap.caveats(found),
        "by_label": [(names[row.label], row) for row in found.labels],
        "confused": [(names[row.first], names[row.second], row) for row in found.confused],
    }


class AgreementPage(FieldPage):
    template_name = "console/agreement.html"
    title = "Agreement"
    tab = "agreement"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        overlap, query = Overlap.of(self.project), self.request.GET
        figures = agreement_figures(overlap, self.field)
        pairs, workers = figures["agreement"].pairs, overlap.workers(figures["agreement"])
        if lowest_first := query.get("order") == "kappa":
            pairs = sorted(
                pairs, key=lambda p: (p.kappa is None, p.questions < FEWEST_TO_RANK, p.kappa)
            )
        page = Paginator(pairs, PAGE_SIZE).get_page(query.get("page"))
        return super().get_context_data(
            page=page,
            pairs=[(workers[pair.first], workers[pair.second], pair) for pair in page],
            lowest_first=lowest_first,
            **figures | context,
        )
