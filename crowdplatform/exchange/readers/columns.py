"""The names that columns go by, here and in other tools. The likeliest comes first."""

import re
from collections.abc import Iterable, Sequence

# Turkle and MTurk mark a question's columns and the answers to it. Label Studio is read likewise.
INPUT = "Input."
ANSWER = "Answer."

ID = ("questionid", "itemid", "taskid", "id", "hitid")
ID_OR_TEXT = ("question", "item", "task")
FILE = ("file", "filename", "path", "image", "audio", "video")
WORKER = ("worker", "workerid", "annotator", "annotatorid", "performer", "rater", "user", "userid")
MODEL = ("model", "modelversion", "modelname")
GOLD = ("gold", "truth", "groundtruth", "truelabel", "goldlabel")
LABEL = ("label", "answer", *GOLD, "response", "choice", "class")
PREDICTION = ("prediction", "predicted", "predictedlabel")
CONFIDENCE = ("confidence", "probability", "prob")
PARENT = ("parent", "parentid", "parentlabel", "parentname")

_FAMILIAR = {*ID, *ID_OR_TEXT, *FILE, *WORKER, *LABEL, *PARENT, "text", "url", "imageurl", "name"}


def spelling(name: str) -> str:
    """` Worker ID `, `worker_id` and `WorkerId` are one name."""
    return re.sub(r"[\W_]", "", name.casefold()) or name


def find(columns: Iterable[str], names: Sequence[str]) -> str | None:
    by_spelling = {spelling(column): column for column in reversed(list(columns))}
    return next((by_spelling[name] for name in names if name in by_spelling), None)


def count_familiar(cells: Iterable[str]) -> int:
    return sum(spelling(cell) in _FAMILIAR for cell in cells if len(cell) < 30)


def prefixed(columns: Iterable[str], prefix: str) -> dict[str, str]:
    """The columns that start with `prefix`, by the rest of their name."""
    return {
        column[len(prefix) :]: column
        for column in columns
        if column.casefold().startswith(prefix.casefold())
    }
