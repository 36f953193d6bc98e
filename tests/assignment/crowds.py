"""Small simulated crowds for the library's tests."""

import numpy as np

from assignment import Answers, Tree

# 0 animal > (1 dog > (3 beagle, 4 pug), 2 cat > (5 siamese, 6 manx, 7 persian))
PETS = Tree([-1, 0, 0, 1, 1, 2, 2, 2])


def listed(rows, n_questions=None, **options):
    """Answers from (question, worker, label[, confidence]) rows."""
    columns = list(zip(*rows, strict=True)) or [(), (), ()]
    n_questions = n_questions or max(columns[0], default=0) + 1
    n_workers = max(columns[1], default=-1) + 1
    return Answers(*columns, n_questions=n_questions, n_workers=n_workers, **options)


def simulated(
    tree, n_questions=40, per_question=4, accuracy=(0.9, 0.8, 0.8, 0.7, 0.6, 0.6), seed=0
):
    """(answers, truth): each worker names the true leaf with their accuracy, or else any label."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(tree.leaves, n_questions)
    question = np.arange(n_questions).repeat(per_question)
    worker = rng.random((n_questions, len(accuracy))).argsort()[:, :per_question].ravel()
    right = rng.random(len(worker)) < np.array(accuracy)[worker]
    label = np.where(right, truth[question], rng.integers(tree.size, size=len(worker)))
    confidence = rng.integers(1, 6, len(worker)) / 5
    sizes = {"n_questions": n_questions, "n_workers": len(accuracy)}
    return Answers(question, worker, label, confidence, **sizes), truth
