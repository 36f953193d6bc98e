"""Whatever is done to a file, each reader gives a result or a `BadFile` that names it.

`FUZZ_ROUNDS` in the environment makes the search longer.
"""

import json
import os
import random
from contextlib import suppress
from functools import partial

import pytest

from crowdplatform.exchange.readers.answers import AnswerReader, GoldReader, PredictionReader
from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.labels.taxonomy import read_labels
from crowdplatform.exchange.readers.mapping.wanted import Wanted, WantedField
from crowdplatform.exchange.readers.questions import QuestionReader
from crowdplatform.exchange.readers.tables.number_formats import format_moment, format_number
from crowdplatform.exchange.readers.uploads.bundle import open_bundle
from crowdplatform.exchange.readers.uploads.source import BadFile
from tests.exchange import samples
from tests.exchange.files import source
from tests.exchange.test_formats import EXPORTS
from tests.exchange.test_tables import workbook
from tests.exchange.test_taxonomy_files import NESTED, PARENTS
from tests.exchange.test_untidy_tables import SHOWN

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))
SEEDS = EXPORTS | {
    "answers.csv": 'Top\n\nid,image,worker,label,confidence\n1,a.png,w,yes,0.5\n2,"a.png",v,no,\n',
    "model.csv": "id,p(yes),p(no)\n1,0.2,0.8\n",
    "lines.txt": "One, two\nThree\n",
    "full.json": samples.LABEL_STUDIO,
    "frame.json": '{"text": {"0": "a", "1": "b"}, "size": {"0": 1, "1": 2}}',
    "split.json": '{"columns": ["id", "gold"], "data": [[1, "yes"], [2, "no"]]}',
    "parents.csv": PARENTS,
    "nested.json": json.dumps(NESTED),
    "google.txt": "# Version: 1\n1 - A\n2 - A > B\n",
    "iab.tsv": "Unique ID\tParent\tName\tTier 1\tTier 2\n1\t\tA\tA\t\n2\t1\tB\tA\tB\n",
    "book.xlsx": workbook([["item", "worker", "label"], [1, "w", "yes"]]),
}
PIECES = [*(bytes([byte]) for byte in b'",;\t\n\r\\[]{}>#. 0\0\xff'), b"null", b"id", b"[]", b"```"]
JSON_VALUES = [None, True, 1, "", "x", [], {}, [[]], [{}], {"data": {}}, [1, "a"], {"a": None}]
KNOWS = {"yes", "no"}.__contains__
WANTED = [
    Wanted(),
    Wanted([WantedField(knows=KNOWS), WantedField("fresh", knows=KNOWS, is_list=True)], ["text"]),
]


def mutated(content, rng):
    with suppress(ValueError):
        if rng.random() < 0.6:
            return json.dumps(with_another_value(json.loads(content), rng)).encode()
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 0, 1, 1, 5, 40, 1000])
        piece = rng.choice([b"", rng.choice(PIECES), content[start:end] * 2])
        content = content[:start] + piece + content[end:]
    return content


def with_another_value(value, rng):
    if not value or not isinstance(value, list | dict) or rng.random() < 0.15:
        return rng.choice(JSON_VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_another_value(value[key], rng)
    return value


def read_rows(file, make_reader):
    with open_bundle([file]) as bundle:
        reader = make_reader(bundle.table)
        return list(reader), reader.notes


def read_questions(table, wanted):
    return QuestionReader(recognise(table, wanted), wanted=wanted)


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_gives_a_result_or_a_clear_error(name):
    rng = random.Random(name)
    seed = SEEDS[name] if isinstance(SEEDS[name], bytes) else SEEDS[name].encode()
    messages = set()
    for _ in range(ROUNDS):
        file, wanted = source(name, mutated(seed, rng)), rng.choice(WANTED)
        readers = (AnswerReader, GoldReader, PredictionReader, read_questions)
        reads = [partial(read_rows, file, partial(reader, wanted=wanted)) for reader in readers]
        for read in (*reads, partial(read_labels, file)):
            try:
                read()
            except BadFile as fault:
                messages.add(str(fault))
    assert all(message.endswith((".", "?")) and len(message) < 3000 for message in messages)


def test_any_format_code_gives_text():
    rng = random.Random(0)
    for _ in range(40 * ROUNDS):
        value, code, _ = rng.choice(SHOWN)
        code = mutated(code.encode(), rng).decode(errors="ignore")
        if isinstance(value, int | float):
            assert format_number(value * rng.choice([1, -1, 0, 1e300, 1e-300]), code)
        else:
            assert isinstance(format_moment(value, code), str)
