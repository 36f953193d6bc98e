"""The project with a simulated language model: messages to an invented garden centre."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from crowdplatform.accounts.models import User
from crowdplatform.llm import managing, running
from crowdplatform.llm.models import SIMULATED_ENDPOINT
from crowdplatform.ops.demo.crowd import Truth
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project
from taxonomy.building import NewLabel

GOLD_QUESTIONS = 30
INSTRUCTIONS = "Say which desk of the garden centre should answer each message."
GOODS = ["olive tree", "hose", "greenhouse", "rose bush", "bird bath", "lemon tree"]
#: Each label's description, and its messages. The last of each misleads a reader of keywords.
DESKS = {
    "Advice": (
        "Looking after things: when to water, prune or feed, yellow leaves, frost in winter.",
        [
            "How do I protect the {} from frost?",
            "Any advice on where to put the {}?",
            "There are yellow leaves all round the {}. What is wrong?",
            "Can the {} stay outside in winter?",
            "The courier said that the {} needs shade. Is that true?",
        ],
    ),
    "Billing": (
        "Payments: a card was charged, an invoice or a receipt, a wrong price.",
        [
            "I was charged twice for the {}.",
            "Please send an invoice for the {}.",
            "The price of the {} was lower on your website.",
            "My card was declined when I ordered the {}.",
            "You took the money for the {} two times.",
        ],
    ),
    "Delivery": (
        "A parcel is late or has not arrived, tracking, the courier, a new address.",
        [
            "My {} has still not arrived.",
            "Can you change the address for the {}?",
            "The tracking for my {} has shown nothing for a week.",
            "Is delivery of the {} possible on a Saturday?",
            "I have the receipt, but where is my {}?",
        ],
    ),
    "Returns": (
        "Sending goods back for a refund or an exchange, broken or damaged goods.",
        [
            "The {} is damaged, and I would like a refund.",
            "May I exchange the {} for a larger one?",
            "How do I send the {} back?",
            "Do you take returns? The {} is too big for us.",
            "The {} arrived late and in pieces. Please collect it.",
        ],
    ),
}


def create(owner: User) -> Project:
    labels = [NewLabel(name, description=about) for name, (about, _) in DESKS.items()]
    return setup.create(
        owner,
        [{"key": "label", "labels": labels}],
        name="Demo: a simulated language model",
        instructions=INSTRUCTIONS,
        budget=Decimal(10),
        price=Decimal("0.05"),
        r_min=0,
        r_max=5,
        learn=False,
    )


def questions(rng: np.random.Generator) -> Iterator[tuple[dict[str, str], Truth]]:
    every = [
        ({"Message": text.format(goods)}, Truth(label, 0.3))
        for label, (_, texts) in DESKS.items()
        for text in texts
        for goods in GOODS
    ]
    return (every[at] for at in rng.permutation(len(every)))


def add_models(project: Project) -> None:
    """Try a bare prompt on the gold, and put the project's own prompt to work."""
    owner = project.owner
    prices = {"input_price": Decimal("2.5"), "output_price": Decimal(10), "concurrency": 64}
    bare, full = (
        managing.add_at(
            SIMULATED_ENDPOINT, project, owner, prompt, name=name, model="simulated", **prices
        )
        for name, prompt in [
            ("simulated, bare prompt", INSTRUCTIONS),
            ("simulated, full prompt", None),
        ]
    )
    running.run(managing.try_out(bare, owner, "gold").pk)
    running.run(managing.start(full, owner).pk)
