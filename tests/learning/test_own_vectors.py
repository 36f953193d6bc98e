import io
import tracemalloc

import numpy as np
import pytest

from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.exchange.readers.vectors import read_vectors
from crowdplatform.learning import encoding, vectors
from tests import factories
from tests.api.client import Api, file
from tests.learning.scenes import npz

IDS = np.array([f"q{n}" for n in range(10)])
VECTORS = np.random.default_rng(0).normal(size=(10, 4))


@pytest.fixture
def upload(requester, project):
    def send(status, content=None, **arrays):
        sent = file("own.npz", content or npz(**arrays))
        reply = Api.of(requester, project).upload("vectors/", status, file=sent)
        project.refresh_from_db()
        return reply

    return send


def distances(matrix):
    apart = np.linalg.norm(matrix[:, None].astype(float) - matrix, axis=2)
    return apart / apart.mean()


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e9, 0), (1e-9, 0), (1, 1e6)])
def test_vectors_of_any_size_and_order_keep_their_shape(upload, project, scale, shift):
    reply = upload(201, ids=IDS[::-1], vectors=VECTORS[::-1] * scale + shift)
    assert (reply["state"], reply["encoder"], reply["encoded"]) == ("ready", "vectors", 10)
    assert distances(vectors.load(project)) == pytest.approx(distances(VECTORS), abs=0.01)
    assert not encoding.due().exists()


def test_added_questions_wait_for_a_further_upload(upload, project, requester):
    upload(201, ids=IDS, vectors=VECTORS)
    factories.add_questions(project, 1)
    assert "1 of the questions" in Api.of(requester, project).get("learning/")["problem"]
    assert "earlier ones 4" in upload(400, ids=["q10"], vectors=[[1, 2]])["error"]["message"]
    assert upload(201, ids=[b"q10"], vectors=VECTORS[3:4])["problem"] == ""
    stored = vectors.load(project)
    assert np.array_equal(stored[10], stored[3])
    assert project.vector_pages.count() == 1


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"ids": np.arange(10)}, "No question has the id “0”"),
        ({"ids": IDS.astype(object)}, "dtype=str"),
        ({"ids": np.array(["q1"] * 10)}, "listed twice"),
        ({"ids": IDS.reshape(2, 5)}, "list of texts"),
        ({"vectors": VECTORS[:9]}, "for each of the 10 ids"),
        ({"vectors": VECTORS[:, 0]}, "shape (10,)"),
        ({"vectors": VECTORS.astype(str)}, "real numbers"),
        ({"vectors": np.where(IDS[:, None] == "q7", np.nan, VECTORS)}, "“q7” has NaN"),
        ({"vectors": np.zeros((10, 5000))}, "at most 4,096"),
        ({"content": npz(ids=IDS, embeddings=VECTORS)}, "no array `vectors`"),
        ({"content": b"id,x\nq0,1\n"}, "not an .npz"),
        ({"content": npz(ids=IDS, vectors=VECTORS)[:-40]}, "not an .npz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_vectors_are_refused_with_the_cause_and_lose_nothing(upload, project, arrays, message):
    upload(201, ids=IDS, vectors=VECTORS)
    before = vectors.load(project)
    assert message in upload(400, **{"ids": IDS, "vectors": VECTORS} | arrays)["error"]["message"]
    assert np.array_equal(vectors.load(project), before)


@pytest.mark.parametrize("order", "CF")
def test_a_large_file_is_read_in_a_fraction_of_its_size(order):
    matrix = np.arange(4_000_000, dtype=np.float32).reshape(40_000, 100).copy(order)
    source = Source.from_bytes("v.npz", npz(ids=np.arange(len(matrix)), vectors=matrix))
    tracemalloc.start()
    _, stored = read_vectors(source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < matrix.nbytes / 2
    for rows in (slice(None, None, 7), slice(39_990, 41_000), slice(None, None, 3001)):
        assert np.array_equal(stored[rows], matrix[rows])


@pytest.mark.parametrize(("count", "cause"), [(9_000_000, "twice"), (25_000_000, "at most")])
def test_a_small_file_that_expands_is_refused_before_it_does(count, cause):
    file = io.BytesIO()
    np.savez_compressed(file, ids=np.zeros(count, "i1"), vectors=np.zeros((count, 1), bool))
    tracemalloc.start()
    with pytest.raises(BadFile, match=cause):
        read_vectors(Source.from_bytes("v.npz", file.getvalue()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000
