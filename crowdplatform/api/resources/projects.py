from typing import Any

from rest_framework import serializers

from assignment import POLICIES
from crowdplatform.accounts.models import User
from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Choice, Id, Money, Share, Text
from crowdplatform.api.resources.fields import FieldSerializer, MetricSettings, NewField, specs
from crowdplatform.api.resources.taxonomies import Taxonomy
from crowdplatform.api.routes import ProjectRoute, Route, operation
from crowdplatform.projects.fields.field_edits import MOST_FIELDS
from crowdplatform.projects.lifecycle import cloning, deleting, setup, shorthand
from crowdplatform.projects.models import Project
from crowdplatform.projects.people import sharing
from crowdplatform.projects.people.sharing import Colleague
from crowdplatform.projects.questions import content
from crowdplatform.results import starting


class Settings(MetricSettings, serializers.ModelSerializer):
    name = Text(max_length=200, required=False)
    policy = Choice(
        list(POLICIES),
        required=False,
        allow_null=True,
        help_text="It is null while policies are compared. Setting it ends that, for good.",
    )
    compare = serializers.ListField(
        child=Choice(list(POLICIES)),
        required=False,
        allow_null=True,
        help_text="In place of `policy`, two to six that share the budget and every HIT.",
    )
    learn = serializers.BooleanField(
        required=False,
        help_text="Learn from the questions' text or pictures. It is on in a new project that "
        "compares nothing, whose r_min is then 0.",
    )
    encoder = Text(
        required=False,
        allow_blank=True,
        help_text="`builtin`, `vectors` or an allowed model. By default, one that fits.",
    )
    settle_at = Share(
        required=False,
        allow_null=True,
        help_text="The confidence at which a result is frozen, costs no more and joins the feed.",
    )
    consent = Text(
        required=False,
        allow_blank=True,
        max_length=50_000,
        help_text="Markdown that workers accept before any HIT. A change asks everyone again.",
    )
    keep_withdrawn_answers = serializers.BooleanField(
        required=False, help_text="Makes it a term of the consent that answers stay on withdrawing."
    )
    paid = serializers.BooleanField(
        required=False,
        help_text="If it is false, the budget is a number of answers, nobody is owed anything, "
        "and workers see neither earnings nor a countdown.",
    )
    match = Choice(
        Project.Match.values,
        required=False,
        allow_null=True,
        help_text="In place of `labels`: the project holds records, and finds the same ones "
        "`within` one table or `between` two. It cannot change.",
    )
    one_each = serializers.BooleanField(
        required=False,
        help_text="In matching, a record has at most one match. If false, the data shows that.",
    )
    budget = Money(required=False)
    price = Money(required=False, help_text="Of one answer.")

    class Meta:
        model = Project
        fields: tuple[str, ...] = (*shorthand.SETTINGS, *setup.MATCH_SETTINGS)

    def validate(self, settings: dict[str, Any]) -> dict[str, Any]:
        if policy := settings.pop("policy", None):
            if settings.get("compare"):
                raise serializers.ValidationError({"compare": "Give it or `policy`, not both."})
            settings |= {"policy": policy, "compare": []}
        if "match" in settings:
            settings["match"] = settings["match"] or ""
        if "compare" in settings:
            settings["compare"] = settings["compare"] or []
        return super().validate(settings)


class NewProject(Settings):
    name = Text(max_length=200)
    budget = Money()
    labels = Taxonomy(required=False)
    labels_from = Id(required=False, help_text="Instead of `labels`, a project to copy them from.")
    fields = serializers.ListField(  # type: ignore[assignment]
        child=NewField(), required=False, max_length=MOST_FIELDS, help_text="Instead of `labels`."
    )

    class Meta(Settings.Meta):
        fields = (*Settings.Meta.fields, "labels", "labels_from", "fields")


class Column(Body):
    name = Text(trim_whitespace=False)
    hidden = serializers.BooleanField(required=False, help_text="From workers.")
    kind = Choice(content.KINDS, required=False)
    beside = Text(
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text="The column to stand to the right of. Empty for none.",
    )


class Columns(serializers.ListSerializer):
    child = Column()


class ProjectSerializer(Settings):
    owner = serializers.CharField(read_only=True)
    shared_with = serializers.StringRelatedField(many=True)  # type: ignore[var-annotated]
    target_label = serializers.CharField(read_only=True, allow_null=True)  # type: ignore[assignment]
    reviewers = serializers.StringRelatedField(many=True)  # type: ignore[var-annotated]
    viewers = serializers.StringRelatedField(many=True)  # type: ignore[var-annotated]
    columns = Columns(read_only=True)
    question_count = serializers.IntegerField(source="question_total", read_only=True)
    record_count = serializers.IntegerField(source="record_total", read_only=True)
    is_pairing = serializers.BooleanField(
        read_only=True, help_text="Whether pairs of records have yet to be proposed."
    )
    ending = serializers.CharField(read_only=True, help_text="Why it finished; else empty.")
    fields = FieldSerializer(many=True)  # type: ignore[assignment]

    class Meta(Settings.Meta):
        fields = (
            "id",
            *shorthand.SETTINGS,
            *("state", "ending", "spent", "question_count", "gold_count", "columns"),
            *("owner", "shared_with", "created_at"),
            "settled_count",
            *("reviewers", "viewers"),
            "fields",
            *(*setup.MATCH_SETTINGS, "record_count", "is_pairing"),
        )

    def to_representation(self, project: Any) -> dict[str, Any]:
        own = {name: getattr(project, name, None) for name in self.Meta.fields if name != "fields"}
        own["question_total"] = project.question_total
        own["fields"] = specs(project)
        own |= shorthand.settings_of(project)
        own |= {"match": project.match or None, "record_total": project.record_total}
        own["is_pairing"] = project.pairing_due_at is not None
        return super().to_representation(own | ({"policy": None} if project.compare else {}))


class ProjectQuery(paging.PageQuery):
    state = Choice(Project.State.values, required=False)
    name = serializers.CharField(required=False)


class DeleteQuery(serializers.Serializer):
    owed_at_most = Money(required=False, help_text="A debt to workers that you write off.")


def _usernames(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=Text(), max_length=1000, required=False, help_text=help_text)


class Sharing(Body):
    usernames = _usernames("The managers, who can do all but share or delete the project.")
    reviewers = _usernames("They review, audit, make gold and write to workers.")
    viewers = _usernames("They only read.")


class Projects(Route):
    @operation("listProjects", query=ProjectQuery, reply=paging.page_of(ProjectSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """Your own projects, and those shared with you."""
        projects = Project.objects.seen_by(self.user).filter(**paging.filters(query))
        with_people = projects.select_related("owner").prefetch_related(*Colleague.values)
        return paging.cut(self.request, query, with_people)

    @operation("createProject", body=NewProject, reply=ProjectSerializer, status=201)
    def post(self, body: dict[str, Any]) -> Project:
        """Make a draft. Add questions or records to it, then start it."""
        given = body.keys() & {"labels", "labels_from", "fields"}
        if body.get("match"):
            names = [label.name.casefold() for label in body.pop("labels", ())]
            if given and (given != {"labels"} or sorted(names) != ["different", "same"]):
                reason = "Leave it out: matching always asks `same` or `different`."
                raise serializers.ValidationError({min(given): reason})
            return shorthand.create(self.user, **body)
        if len(given) != 1:
            raise serializers.ValidationError(
                {"labels": "Give one of labels, labels_from, fields and match."}
            )
        if "fields" in body:
            return shorthand.create(self.user, specs=body.pop("fields"), **body)
        if "labels" in body:
            labels = body.pop("labels")
        else:
            source = Project.objects.managed_by(self.user).get(pk=body.pop("labels_from"))
            if not source.main_field.type.has_labels:
                raise serializers.ValidationError({"labels_from": "Its first field has no labels."})
            labels = cloning.copy_labels(source.main_field)
        return shorthand.create(self.user, labels, **body)


class OneProject(ProjectRoute):
    @operation("getProject", reply=ProjectSerializer)
    def get(self) -> Project:
        """A project's settings and state."""
        return self.project

    @operation("changeProject", body=Settings, reply=ProjectSerializer)
    def patch(self, body: dict[str, Any]) -> Project:
        """Change some settings. They govern new work at once."""
        return shorthand.update(self.project, self.user, **body)

    @operation("deleteProject", query=DeleteQuery, status=204)
    def delete(self, query: dict[str, Any]) -> None:
        """Delete a project with its questions, answers and files. This cannot be undone.

        It is refused while workers are owed money.
        """
        deleting.delete(self.project, **query)


class Start(ProjectRoute):
    @operation("startProject", reply=ProjectSerializer)
    def post(self) -> Project:
        """Start a draft, or resume a paused project."""
        return starting.start(self.project, self.user)


class Pause(ProjectRoute):
    @operation("pauseProject", reply=ProjectSerializer)
    def post(self) -> Project:
        """Hand out no more HITs. Those in progress can still be submitted."""
        return setup.pause(self.project, self.user)


class Clone(ProjectRoute):
    @operation("cloneProject", reply=ProjectSerializer, status=201)
    def post(self) -> Project:
        """Make a draft with this project's settings and labels."""
        return cloning.clone(self.project, self.user)


class ProjectColumns(ProjectRoute):
    @operation("changeColumns", body=Columns, reply=ProjectSerializer)
    def patch(self, body: list[dict[str, Any]]) -> Project:
        """Hide or show the named columns, or say what kind of file their URLs are."""
        return setup.set_columns(self.project, self.user, body)


class ProjectSharing(ProjectRoute):
    @operation("shareProject", body=Sharing, reply=ProjectSerializer)
    def put(self, body: dict[str, Any]) -> Project:
        """Give each role that is listed to these requesters, and no others.

        A role that is left out keeps its people, but for any whom another list names.
        """
        if not body:
            raise serializers.ValidationError(
                {"usernames": "Give usernames, reviewers or viewers."}
            )
        lists = {
            Colleague.MANAGER if key == "usernames" else Colleague(key): _requesters(key, names)
            for key, names in body.items()
        }
        sharing.replace(self.project, self.user, lists)
        return self.project


def _requesters(key: str, names: list[str]) -> list[User]:
    found = {u.username: u for u in User.objects.filter(username__in=names) if u.is_requester}
    for name in set(names) - found.keys():
        raise serializers.ValidationError({key: f"There is no requester “{name}”."})
    return list(found.values())
