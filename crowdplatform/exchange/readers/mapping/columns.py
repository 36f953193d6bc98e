"""What a column's name suggests, here and in other tools. The likeliest name comes first."""

import re
from collections.abc import Collection, Iterable, Sequence

ID = ("questionid", "itemid", "taskid", "id", "hitid")
ID_OR_TEXT = ("question", "item", "task")
FILE = ("file", "filename", "path", "image", "audio", "video")
MODEL = ("model", "modelversion", "modelname")
GOLD = ("gold", "truth", "groundtruth", "truelabel", "goldlabel")
LABEL = ("label", "answer", "response", "choice", "class", "winner")
PREDICTION = ("prediction", "predicted", "predictedlabel")
CONFIDENCE = ("confidence", "probability", "prob")
PARENT = ("parent", "parentid", "parentlabel", "parentname")

# Single words, as `words` finds them in a longer name.
WORKER_WORDS = (
    *("worker", "annotator", "performer", "rater", "coder", "judge", "labeler", "labeller"),
    *("assessor", "grader", "contributor", "participant", "respondent", "user", "reviewer"),
)
LABEL_WORDS = {
    *LABEL,
    *("labels", "answers", "choices", "tags", "annotation", "judgment", "judgement", "vote"),
    *("rating", "verdict", "decision", "result", "code"),
}
GOLD_WORDS = {"gold", "golden", "truth", "groundtruth", "true", "correct", "expected", "gt"}
PREDICTION_WORDS = {"prediction", "predictions", "predicted", "pred"}
CONTENT_WORDS = {
    *FILE,
    *("text", "sentence", "prompt", "content", "document", "doc", "tweet", "review", "query"),
    *("url", "img", "photo", "picture", "clip", "stimulus", "word", "title", "headline"),
}
#: Columns that say when and how an answer was given, and never what it is or is about.
BOOKKEEPING_WORDS = {
    *("time", "timestamp", "date", "at", "seconds", "duration", "price", "reward", "status"),
    *("ip", "country", "batch", "session", "project", "workflow", "assignment", "row", "index"),
}

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_FAMILIAR = {
    *(*ID, *ID_OR_TEXT, *LABEL, *GOLD, *PARENT, *CONTENT_WORDS, *WORKER_WORDS),
    *(f"{word}id" for word in WORKER_WORDS),
    *("imageurl", "name", "labels", "timestamp", "responseid"),
}


def spelling(name: str) -> str:
    """Return a column's name in the form in which names are compared.

    ` Worker ID `, `worker_id` and `WorkerId` are one name.
    """
    return re.sub(r"[\W_]", "", name.casefold()) or name


def words(name: str) -> list[str]:
    """Split a column's name into words.

    `WorkerID`, `_worker_id` and `worker id` all give `worker` and `id`.
    """
    return [word.casefold() for word in _WORD.findall(name[:200])] or [name]


def find(columns: Iterable[str], names: Sequence[str]) -> str:
    """Return the column that has the first of these spellings, or ""."""
    by_spelling = {spelling(column): column for column in reversed(list(columns))}
    return next((by_spelling[name] for name in names if name in by_spelling), "")


def meant(columns: Collection[str], name: str) -> str:
    """Return the column that a person means.

    In a table with no header, they may give its number.
    """
    return name if name in columns else find(columns, [spelling(name), f"column{spelling(name)}"])


def count_familiar(cells: Iterable[str]) -> int:
    return sum(spelling(cell) in _FAMILIAR for cell in cells if len(cell) < 30)


def is_bookkeeping(name: str) -> bool:
    return len(words(name)) < 5 and has_word(name, BOOKKEEPING_WORDS)


def is_id(name: str) -> bool:
    return words(name)[-1] == "id"


def has_word(name: str, among: Iterable[str]) -> bool:
    return not set(words(name)).isdisjoint(among)


def is_gold(name: str) -> bool:
    return spelling(name) in GOLD or (len(words(name)) < 5 and has_word(name, GOLD_WORDS))


def is_label(name: str) -> bool:
    """Whether a name is like `label`, `worker_answer` or `label_2`. `answer_id` is not."""
    return next((word for word in words(name)[::-1] if not word.isdigit()), "") in LABEL_WORDS


def prefixed(columns: Iterable[str], prefix: str) -> dict[str, str]:
    """Return the columns that start with `prefix`, by the rest of their name."""
    return {
        column[len(prefix) :]: column
        for column in columns
        if column.casefold().startswith(prefix.casefold())
    }
