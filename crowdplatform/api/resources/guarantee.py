"""A guarantee of one field's results. Its labelling is served with the audit's HITs."""

from typing import Any

from rest_framework import serializers

from assignment.quality.guarantee import Promise
from crowdplatform.api.fields import Body, LabelName, Share
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import FieldQuery
from crowdplatform.results.quality import guarantees


class Wanted(Body):
    """Give one or more of the three figures, each from 0.5 to 1."""

    accuracy = Share(allow_null=True, default=None, help_text="The least share that is right.")
    precision = Share(allow_null=True, default=None)
    recall = Share(allow_null=True, default=None)
    label = LabelName(  # type: ignore[assignment]
        allow_null=True,
        default=None,
        help_text="What precision and recall are of. By default, the field's target label.",
    )


class GuaranteeStatus(serializers.Serializer):
    accuracy = serializers.FloatField(allow_null=True, help_text="Null if it was not asked for.")
    precision = serializers.FloatField(allow_null=True)
    recall = serializers.FloatField(allow_null=True)
    label = LabelName(allow_null=True)  # type: ignore[assignment]
    met = serializers.BooleanField(help_text="Whether it holds today, with 95% certainty.")
    to_label = serializers.IntegerField(
        help_text="About how many questions are still to be labelled, through `audit/hits/`."
    )
    void = serializers.CharField(
        allow_null=True, help_text="Why it has stopped holding, if later changes have voided it."
    )
    covers = serializers.IntegerField(help_text="The results that it is about.")
    labelled = serializers.IntegerField(help_text="Those of them that a requester gave.")
    uncovered = serializers.IntegerField(help_text="Questions that have no result yet.")
    changed = serializers.IntegerField(
        help_text="Results that are new or have changed, and count as wrong until labelled."
    )
    skipped = serializers.IntegerField(help_text="Skipped results, which count as wrong.")


def _described(status: guarantees.Status | None) -> dict[str, Any]:
    if status is None:
        counts = dict.fromkeys(("to_label", "covers", "labelled", "uncovered"), 0)
        return counts | {"met": False, "changed": 0, "skipped": 0}
    standing = status.standing
    own = {"label": status.guarantee.target_id, "met": standing.is_met, "void": status.void or None}
    return vars(status) | standing._asdict() | status.guarantee.promise._asdict() | own


class ProjectGuarantee(ProjectRoute):
    @operation("getGuarantee", query=FieldQuery, reply=GuaranteeStatus)
    def get(self, query: dict[str, Any]) -> dict[str, Any]:
        """Whether the guarantee is met, and how much is left to label."""
        return _described(guarantees.status(self.project, self.field))

    @operation("askGuarantee", query=FieldQuery, body=Wanted, reply=GuaranteeStatus)
    def post(self, query: dict[str, Any], body: dict[str, Any]) -> dict[str, Any]:
        """Ask for a guarantee. Then label what `audit/hits/` gives, until it gives no HIT."""
        promise = Promise(body["accuracy"], body["precision"], body["recall"])
        status = guarantees.ask(self.project, self.user, self.field, promise, body["label"])
        return _described(status)

    @operation("dropGuarantee", query=FieldQuery, status=204)
    def delete(self, query: dict[str, Any]) -> None:
        """Drop the guarantee. The labels that were given for it stay in the results."""
        guarantees.cancel(self.project, self.user, self.field)
