"""A classifier's card in words: the README.md of its file, which says what `card.json` does."""

import re
from typing import Any

from crowdplatform.learning.encoders import BUILT_IN, OWN_VECTORS

_MOST_LABELS = 200
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#!]")


def in_words(card: dict[str, Any]) -> str:
    paragraphs = [
        f"# Classifier of {_plain(card['project'])}",
        f"Version {card['version']}, made by Crowdplatform {card['crowdplatform']} from the "
        f"project as it stood at {card['learnt_at']}. This file never changes.",
        "## Use it",
        "    crowdplatform predict classifier.zip QUESTIONS > results.csv",
        _encoder(card["encoder"]),
        *(paragraph for field in card["fields"] for paragraph in _field(field)),
        "## What it holds",
        "It holds this card and arrays of numbers. It has no code and no pickle, and no question, "
        "answer, id or figure about a worker. " + _leak(card["encoder"]["name"]),
    ]
    return "\n\n".join(paragraphs) + "\n"


def quality(field: dict[str, Any]) -> str:
    """Return a sentence on how good the classifier is at one field that it has learnt."""
    if audit := field["audit"]:
        return (
            f"It is right on {audit['accuracy']:.1%} of {audit['size']:,} audited questions, each "
            "labelled without its own answers. Items unlike the project's may go worse."
        )
    return "It has not been audited, so its confidence is its own estimate."


def _encoder(encoder: dict[str, Any]) -> str:
    if encoder["name"] == OWN_VECTORS:
        return (
            f"It reads your own vectors, of {encoder['dimensions']:,} numbers each. QUESTIONS is "
            "an .npz with the arrays `ids` and `vectors`."
        )
    columns = ", ".join(map(_plain, encoder["columns"]))
    reads = f"It reads the {encoder['reads']} in these columns: {columns}."
    if encoder["name"] == BUILT_IN:
        return f"{reads} Its encoder is the built-in one, which is in this file."
    return (
        f"{reads} Its encoder is {_plain(encoder['name'])} at revision {encoder['revision']}, "
        "which is not in this file, and needs the `learn` extra."
    )


def _field(field: dict[str, Any]) -> list[str]:
    heading = f"## {_plain(field['title'])} ({_plain(field['key'])})"
    if not field["is_learnt"]:
        return [heading, "It has not learnt this field, and leaves it blank."]
    names = [_plain(label["name"]) for label in field["labels"]]
    listed = ", ".join(names[:_MOST_LABELS]) + ", …" * (len(names) > _MOST_LABELS)
    taught, tested = field["learnt_from"], field["held_out"]
    paragraphs = [
        heading,
        f"Labels: {listed}." if names else f"It gives a {field['kind']}.",
        f"It learnt from {taught['answers']:,} answers by people, {taught['predictions']:,} labels "
        f"by models and {taught['known']:,} values that the requester gave.",
        quality(field),
    ]
    if tested["size"]:
        paragraphs[-1] += (
            f" It foresaw {tested['agreement']:.1%} of {tested['size']:,} answers without seeing "
            f"them, where guessing foresees {tested['chance']:.1%}."
        )
    return paragraphs


def _leak(encoder: str) -> str:
    if encoder != BUILT_IN:
        return "Like any trained model, it shows what kinds of question got which label."
    return (
        "It does hold hashes of runs of up to five characters that occur in at least three of the "
        "project's questions. Someone who has the file can test whether a word was common there."
    )


def _plain(text: str) -> str:
    """Return a user's text on one line, with nothing in it that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
