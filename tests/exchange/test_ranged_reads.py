import io
import random

import pytest

from crowdplatform.exchange.files.ranged_reads import RangedFile

CONTENT = random.Random(0).randbytes(3_000_000)


def opened(spans):
    def fetch(span):
        spans.append(span)
        return CONTENT[span.start : span.stop]

    return io.BufferedReader(RangedFile(len(CONTENT), fetch))


def test_it_reads_as_a_file_does():
    ranged, plain, rng = opened([]), io.BytesIO(CONTENT), random.Random(1)
    for _ in range(200):
        place = rng.choice([(rng.randrange(3_100_000), 0), (-rng.randrange(999), 2), (5, 1)])
        size = rng.choice([1, 9_000, 400_000])
        assert ranged.seek(*place) == plain.seek(*place)
        assert ranged.read(size) == plain.read(size)
    with pytest.raises(OSError, match="before the start"):
        ranged.seek(-len(CONTENT) - 1, io.SEEK_END)


def test_reading_in_order_takes_few_requests_and_fetches_nothing_twice():
    spans = []
    assert opened(spans).read() == CONTENT
    assert len(spans) <= 5
    assert sum(map(len, spans)) == len(CONTENT)
