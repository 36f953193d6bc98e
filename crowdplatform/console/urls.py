"""The console's own pages. Their names are in the `admin` namespace."""

from django.urls import URLPattern, URLResolver, include, path

from crowdplatform.accounts.pages.submissions import repeatable
from crowdplatform.console.accounts import tokens, users
from crowdplatform.console.matching import clusters, records
from crowdplatform.console.people import consent, invitations, links, payouts, sharing, workers
from crowdplatform.console.progress import (
    agreement,
    comparison,
    dashboard,
    leaderboard,
    log,
    report,
)
from crowdplatform.console.project_form import pages as form
from crowdplatform.console.review import audit, editing, guarantee, question, questions, results
from crowdplatform.console.setup import classifier, columns, labelling, learning, lifecycle
from crowdplatform.projects.access.roles import Can, Site
from crowdplatform.projects.access.rule import needs

project_pages: list[URLPattern | URLResolver] = [
    path("", needs(dashboard.Dashboard, read=Can.VIEW), name="dashboard"),
    path("", include("crowdplatform.console.files.imports")),
    path("", include("crowdplatform.console.files.downloads")),
    path(
        "change/",
        needs(form.Settings, read=Can.VIEW, write=Can.CONFIGURE),
        name="projects_project_change",
    ),
    path("quote/", needs(form.Quote, read=Can.VIEW), name="quote"),
    path("start/", needs(lifecycle.Start, write=Can.CONFIGURE), name="start"),
    path(
        "label/",
        needs(labelling.LabelNow, read=Can.CONFIGURE, write=Can.CONFIGURE),
        name="label-now",
    ),
    path("pause/", needs(lifecycle.Pause, write=Can.CONFIGURE), name="pause"),
    path("clone/", needs(lifecycle.Clone, write=Can.CONFIGURE), name="clone"),
    path(
        "delete/",
        needs(lifecycle.Delete, read=Can.VIEW, write=Can.OWN),
        name="projects_project_delete",
    ),
    path("questions/", needs(questions.Questions, read=Can.VIEW), name="questions"),
    path("results/", needs(results.Gallery, read=Can.VIEW), name="results"),
    path("records/", needs(records.Records, read=Can.VIEW, write=Can.CONFIGURE), name="records"),
    path(
        "records/delete/", needs(records.DeleteRecords, write=Can.CONFIGURE), name="delete-records"
    ),
    path("clusters/", needs(clusters.Clusters, read=Can.VIEW), name="clusters"),
    path("clusters/split/", needs(clusters.Split, write=Can.REVIEW), name="split"),
    path("clusters/join/", needs(clusters.Join, write=Can.REVIEW), name="join"),
    path("mends/<int:mend_id>/undo/", needs(clusters.Undo, write=Can.REVIEW), name="undo-mend"),
    path("leaderboard/", needs(leaderboard.Leaderboard, read=Can.VIEW), name="leaderboard"),
    path("comparison/", needs(comparison.Comparison, read=Can.VIEW), name="comparison"),
    path(
        "comparison/end/",
        needs(comparison.EndComparison, write=Can.CONFIGURE),
        name="end-comparison",
    ),
    path("agreement/", needs(agreement.AgreementPage, read=Can.VIEW), name="agreement"),
    path("report/", needs(report.Report, read=Can.VIEW), name="report"),
    path("", include("crowdplatform.console.review.bulk")),
    path(
        "results/<int:question_id>/",
        needs(question.QuestionPage, read=Can.VIEW, write=Can.REVIEW),
        name="question",
    ),
    path(
        "results/<int:question_id>/correct/",
        needs(editing.CorrectQuestion, read=Can.CONFIGURE, write=Can.CONFIGURE),
        name="correct-question",
    ),
    path(
        "results/<int:question_id>/delete/",
        needs(editing.DeleteQuestion, read=Can.CONFIGURE, write=Can.CONFIGURE),
        name="delete-question",
    ),
    path(
        "results/<int:question_id>/flags/",
        needs(question.DismissFlags, write=Can.REVIEW),
        name="dismiss-flags",
    ),
    path(
        "learning/", needs(learning.Learning, read=Can.VIEW, write=Can.CONFIGURE), name="learning"
    ),
    path(
        "learning/retry/", needs(learning.RetryEncoding, write=Can.CONFIGURE), name="retry-encoding"
    ),
    path(
        "learning/try/",
        needs(repeatable(learning.TryClassifier.as_view()), read=Can.VIEW, write=Can.VIEW),
        name="try-classifier",
    ),
    path(
        "learning/classifier.zip",
        needs(classifier.Download, read=Can.VIEW),
        name="download-classifier",
    ),
    path(
        "results/update/",
        needs(lifecycle.UpdateResults, write=Can.CONFIGURE),
        name="update-results",
    ),
    path("audit/", needs(audit.Audit, read=Can.VIEW, write=Can.REVIEW), name="audit"),
    path(
        "audit/restart/",
        needs(audit.Restart, read=Can.REVIEW, write=Can.REVIEW),
        name="restart-audit",
    ),
    path(
        "audit/<int:question_id>/",
        needs(audit.Correct, read=Can.REVIEW, write=Can.REVIEW),
        name="correct-audit",
    ),
    path(
        "guarantee/", needs(guarantee.Guarantee, read=Can.VIEW, write=Can.REVIEW), name="guarantee"
    ),
    path("guarantee/drop/", needs(guarantee.Drop, write=Can.REVIEW), name="drop-guarantee"),
    path("workers/", needs(workers.Workers, read=Can.VIEW), name="workers"),
    path("workers/<int:worker_id>/", needs(workers.WorkerPage, read=Can.VIEW), name="worker"),
    path(
        "workers/<int:worker_id>/change/",
        needs(workers.ChangeWorker, write=Can.MANAGE_PEOPLE),
        name="change-worker",
    ),
    path(
        "workers/<int:worker_id>/link/",
        needs(links.LinkWorker, write=Can.MANAGE_PEOPLE),
        name="link-worker",
    ),
    path("workers/<int:worker_id>/", include("crowdplatform.console.people.personal_data")),
    path("consent/", needs(consent.ConsentVersions, read=Can.VIEW), name="consent"),
    path(
        "invitations/",
        needs(invitations.Invitations, read=Can.MANAGE_PEOPLE, write=Can.MANAGE_PEOPLE),
        name="invitations",
    ),
    path(
        "invitations/<int:invitation_id>/revoke/",
        needs(invitations.Revoke, write=Can.MANAGE_PEOPLE),
        name="revoke",
    ),
    path("payouts/", needs(payouts.Payouts, read=Can.VIEW, write=Can.PAY), name="payouts"),
    path("payouts/<int:payout_id>/", needs(payouts.PayoutPage, read=Can.VIEW), name="payout"),
    path(
        "payouts/<int:payout_id>/list.csv",
        needs(payouts.Download, read=Can.VIEW),
        name="payout-list",
    ),
    path(
        "payouts/<int:payout_id>/confirm/", needs(payouts.Confirm, write=Can.PAY), name="mark-paid"
    ),
    path("payouts/<int:payout_id>/void/", needs(payouts.Void, write=Can.PAY), name="void-payout"),
    path("columns/", needs(columns.Columns, read=Can.VIEW, write=Can.CONFIGURE), name="columns"),
    path("sharing/", needs(sharing.Sharing, read=Can.VIEW, write=Can.OWN), name="sharing"),
    path("sharing/<int:user_id>/remove/", needs(sharing.Unshare, write=Can.OWN), name="unshare"),
    path("log/", needs(log.Log, read=Can.VIEW), name="log"),
    path("", include("crowdplatform.console.review.queue")),
    path("", include("crowdplatform.console.review.lessons")),
    path("", include("crowdplatform.console.fields.pages")),
    path("", include("crowdplatform.console.labels.editor")),
    path("", include("crowdplatform.console.setup.webhooks")),
    path("", include("crowdplatform.console.llm.pages")),
]

account_pages = [
    path(
        "change/",
        needs(users.EditUser, read=Site.ADMINISTRATOR, write=Site.ADMINISTRATOR),
        name="accounts_user_change",
    ),
    path(
        "delete/",
        needs(users.DeleteUser, read=Site.ADMINISTRATOR, write=Site.ADMINISTRATOR),
        name="accounts_user_delete",
    ),
    path("data.json", needs(users.ExportUser, read=Site.ADMINISTRATOR), name="user-data"),
    path(
        "password-link/", needs(users.PasswordLink, write=Site.ADMINISTRATOR), name="password-link"
    ),
]

urlpatterns = [
    path("projects/project/add/", include("crowdplatform.console.new_project.pages")),
    path("projects/project/<int:project_id>/", include(project_pages)),
    path(
        "accounts/user/add/",
        needs(users.EditUser, read=Site.ADMINISTRATOR, write=Site.ADMINISTRATOR),
        name="accounts_user_add",
    ),
    path("accounts/user/<int:user_id>/", include(account_pages)),
    path("tokens/", needs(tokens.Tokens, read=Site.REQUESTER, write=Site.REQUESTER), name="tokens"),
    path(
        "tokens/<int:token_id>/revoke/",
        needs(tokens.RevokeToken, write=Site.REQUESTER),
        name="revoke-token",
    ),
]
