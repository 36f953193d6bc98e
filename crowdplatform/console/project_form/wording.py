"""What each setting is called, what it means, and when it applies."""

from typing import NamedTuple

from django.conf import settings

from assignment import POLICIES
from assignment.metrics import METRIC_TYPES
from assignment.policies.policy import Policy
from crowdplatform.learning.encoders import BUILT_IN, MODELS, OWN_VECTORS
from crowdplatform.projects.fields.field_specs import METRIC_SETTINGS


class Setting(NamedTuple):
    label: str
    help: str = ""
    #: Shown if any of these holds: `field=value`, or `field` for a number above zero.
    when: str = ""


class Section(NamedTuple):
    title: str
    about: str
    settings: dict[str, Setting]


_WITH_TARGET = " ".join(f"metric={name}" for name, m in METRIC_TYPES.items() if m.needs_target)
_WITH_SIGMA = " ".join(f"metric={name}" for name, m in METRIC_TYPES.items() if m.uses_sigma)
_ROUNDS = [name for name, policy in POLICIES.items() if policy.uses_rounds]
_WITH_ROUNDS = " ".join(f"policy={name} compare={name}" for name in _ROUNDS)
DECLINING_POLICIES = [
    name for name, policy in POLICIES.items() if type(policy).declined is not Policy.declined
]
_DECLINING = " ".join(f"policy={name} compare={name}" for name in DECLINING_POLICIES)

BASICS = {
    "name": Setting("Name", "Workers see it too."),
    "instructions": Setting(
        "Instructions",
        "Optional, in Markdown. Say what to look for, and what to do in the unclear cases.",
    ),
    "paid": Setting(
        "Workers are paid for each answer",
        "They then see their earnings and a countdown, and you get lists of what is owed.",
    ),
    "budget": Setting("Budget", "The most that all answers together may cost."),
    "price": Setting("Price of an answer", "In any currency."),
    "learn": Setting(
        "Learn from the questions' text or pictures",
        "People are asked about the questions that teach most, and content decides the plain "
        "ones. The budget can then be below one answer a question.",
    ),
    "encoder": Setting(
        "Encoder",
        "What turns a question into numbers. Automatic takes a pretrained model for pictures, "
        "where the site has one, and the built-in encoder for text.",
    ),
}

SECTIONS = [
    Section(
        "What counts as a good result",
        "The metric steers which questions are asked, and which label is reported.",
        {
            "metric": Setting("Metric"),
            "target_label": Setting(
                "Target label",
                "The label that F-score is about: the one that you are looking for.",
                _WITH_TARGET,
            ),
            "f_alpha": Setting(
                "Weight of precision (f_alpha)",
                "At 0.5, a false alarm and a miss count alike. Go towards 1 if false alarms cost "
                "you more, and towards 0 if misses do.",
                _WITH_TARGET,
            ),
            "sigma": Setting(
                "How sure a result must be (σ)",
                "The most specific label that is right with this probability is reported. Higher "
                "gives safer, more general labels.",
                f"{_WITH_SIGMA} method=profull",
            ),
        },
    ),
    Section(
        "Answers per question, and when to stop",
        "Between the fewest and the most, answers go to the questions that are still in doubt.",
        {
            "r_min": Setting(
                "Fewest answers per question (r_min)",
                "Every question gets this many, and their cost is set aside first. At 0, content "
                "can decide a question that nobody has answered.",
            ),
            "r_max": Setting(
                "Most answers per question (r_max)",
                "No question gets more, however doubtful it is. Leave it empty for no limit.",
            ),
            "settle_at": Setting(
                "Settle a result at this confidence (settle_at)",
                "From 0 to 1, such as 0.95. A settled result is frozen, costs no more and joins "
                "the feed, and the project waits for new questions. Audit early, since the model "
                "is often too sure until then. Leave it empty for one batch.",
            ),
            "target_quality": Setting(
                "Stop at this quality",
                "From 0 to 1, such as 0.95. It is held against the site's own estimate, so "
                "check it with an audit. Leave it empty to spend the whole budget.",
            ),
            "stop_when_no_gain": Setting(
                "Stop when further answers no longer help", "What is left of the budget is kept."
            ),
        },
    ),
    Section(
        "HITs",
        "A HIT is the batch of questions that a worker takes at one time.",
        {
            "hit_size": Setting(
                "Questions in a HIT", "Smaller HITs adapt sooner; larger ones flow better."
            ),
            "hit_seconds": Setting(
                "Time limit, in seconds",
                "After this, its questions are free for others. 1800 is half an hour. Where "
                "nobody is paid, the time runs only while the worker is away from the page.",
            ),
            "ask_confidence": Setting(
                "Ask workers how sure they are", "One more key a question. It helps on hard jobs."
            ),
            "show_suggestions": Setting(
                "Show workers a model's suggestion",
                "From the predictions that you import, to a question's first worker. Their answer "
                "then counts in place of the model's. Predict your gold too, or it stands out.",
            ),
            "show_earnings": Setting(
                "Show workers what they earn",
                "Turn it off where they are told of their pay elsewhere, as by a panel.",
                "paid",
            ),
            "show_standing": Setting(
                "Show workers how they are doing",
                "How often their answers match the results. It tells nothing of gold in use.",
            ),
        },
    ),
    Section(
        "Checking workers",
        "Gold questions, whose answers you know, show who is reliable. They are optional.",
        {
            "gold_rate": Setting(
                "Share of gold questions",
                "At 0.1, one question in ten is gold, and more at a worker's start. They are paid "
                "like any other.",
            ),
            "worker_cap": Setting("Most answers from one worker", "Leave it empty for no cap."),
            "quiz_size": Setting(
                "Questions in the qualification quiz",
                "Gold questions that a worker must pass first. 0 means no quiz.",
            ),
            "quiz_pass_mark": Setting(
                "Pass mark", "The share of the quiz to get right, from 0 to 1.", "quiz_size"
            ),
            "decline_workers": Setting(
                "Stop giving HITs to workers who add nothing",
                "Only on enough evidence, and their work is paid. You see the reason and can "
                "override it.",
                _DECLINING,
            ),
        },
    ),
    Section(
        "Consent",
        "A text that workers accept before their first HIT. It is optional.",
        {
            "consent": Setting(
                "Consent text",
                "In Markdown. Each decision is recorded with its time and the text's version. If "
                "you change the text, everyone is asked again.",
            ),
            "keep_withdrawn_answers": Setting(
                "Keep the answers of a worker who withdraws",
                "The consent page then says so, and everyone is asked again. Otherwise their "
                "answers leave the results and downloads. They are paid either way.",
            ),
        },
    ),
    Section(
        "Policy and method",
        "The defaults need no tuning. The others are there to compare with.",
        {
            "policy": Setting("Policy: who is asked what"),
            "compare": Setting(
                "Or compare policies",
                "Tick two to six before the project starts. Each gets an equal share of the budget "
                "and of every HIT, and one audit tells which did best.",
            ),
            "method": Setting("Method: how answers become results"),
            "round_alpha": Setting(
                "Share of questions in a round (round_alpha)",
                "Each round, this share of the questions gets one more answer. Smaller rounds aim "
                "better, but keep fewer workers busy.",
                _WITH_ROUNDS,
            ),
            "beta": Setting(
                "Weight passed down the taxonomy (β)",
                "How much a vote for a general label supports the more specific votes under it.",
                "method=mwk-plus",
            ),
        },
    ),
]

SETTINGS = BASICS | {name: text for part in SECTIONS for name, text in part.settings.items()}

OF_A_FIELD = Section(
    "What counts as a good result",
    "This field's metric, and how its answers become results.",
    {name: SETTINGS[name] for name in METRIC_SETTINGS},
)


def encoder_title(name: str) -> str:
    if name in MODELS:
        return f"{name.rpartition('/')[2]}, for {MODELS[name]}"
    return {"": "Automatic", BUILT_IN: "Built in, for text", OWN_VECTORS: "Your own vectors"}.get(
        name, name
    )


def encoder_choices(current: str) -> dict[str, str]:
    return {name: encoder_title(name) for name in ("", *settings.ENCODERS, current)}
