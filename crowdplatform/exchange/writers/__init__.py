"""Writing tables as a stream of bytes, in bounded memory. Nothing here needs Django."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from crowdplatform.exchange.writers.parquet import write_parquet
from crowdplatform.exchange.writers.text import write_csv, write_jsonl
from crowdplatform.exchange.writers.xlsx import write_xlsx

Writer = Callable[[Sequence[str], Iterable[Sequence[object]]], Iterator[bytes]]


class Format(NamedTuple):
    title: str
    content_type: str
    write: Writer


FORMATS = {
    "csv": Format("CSV", "text/csv; charset=utf-8", write_csv),
    "xlsx": Format(
        "Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", write_xlsx
    ),
    "jsonl": Format("JSON Lines", "application/jsonl; charset=utf-8", write_jsonl),
    "parquet": Format("Parquet", "application/vnd.apache.parquet", write_parquet),
}
