"""Parquet, as pandas and Hugging Face write it. Its cells are spelt as those of JSON are."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import as_cell, quoted
from crowdplatform.exchange.readers.tables.frames import Column, Frame
from crowdplatform.exchange.readers.tables.table import NumberedRows, Table, check_cells, check_size
from crowdplatform.exchange.readers.uploads.source import Source


class ParquetTable(Table):
    def __init__(self, source: Source) -> None:
        self.source = source
        with self._open() as file:
            facts, schema = file.metadata, _flat(file.schema_arrow.empty_table()).schema
            groups = [facts.row_group(at) for at in range(facts.num_row_groups)]
            size = sum(group.total_byte_size for group in groups)
            self._stated = json.loads((facts.metadata or {}).get(b"huggingface", "{}"))
        if size > 2 * limits.TABLE_BYTES:
            raise source.fault(f"It would expand to {size // limits.MB:,} MB. Split the file.")
        binary = [field.name for field in schema if "binary" in str(field.type)]
        self.columns = [name for name in schema.names if name not in binary]
        self.length, self._step = facts.num_rows, 1 + facts.num_rows * limits.MB // (size + 1)
        self.notes = [f"{quoted(name)} holds files, and is left out." for name in binary]
        check_size(source, self.length, len(self.columns))

    def __iter__(self) -> NumberedRows:
        for frame in self._frames(self.columns):
            rows = zip(*(frame[name].cells() for name in self.columns), strict=True)
            for number, cells in zip(frame.rows.tolist(), rows, strict=False):
                check_cells(self.source, cells, number)
                if any(cells):
                    yield number, dict(zip(self.columns, cells, strict=True))

    def _frames(self, names: Sequence[str]) -> Iterator[Frame]:
        with self._open() as file:
            done = 0
            for batch in file.iter_batches(min(self._step, 100_000), use_threads=False):
                table, rows = _flat(pa.table(batch)), done + 1 + np.arange(len(batch))
                yield Frame(
                    rows, {name: self._column(name, table[name].chunk(0)) for name in names}
                )
                done += len(batch)

    def _column(self, name: str, array: Any) -> Column:
        """Return an Arrow array as a column of text.

        Hugging Face stores a class as its number, and lists the classes' names apart.
        """
        if pa.types.is_nested(array.type):
            return Column.of(map(as_cell, array.to_pylist()))
        array = array.dictionary_encode()
        codes = np.array([-1 if at is None else at for at in array.indices.to_pylist()])
        column = Column.coded(codes, lambda rows: array.take(rows).to_pylist())
        feature = self._stated.get("info", {}).get("features", {}).get(name, {})
        classes = {-1: "", **dict(enumerate(feature["names"]))} if "names" in feature else {}
        return column.map(lambda value: as_cell(classes.get(value, value)))

    @contextmanager
    def _open(self) -> Iterator[Any]:
        """Open the file. Texts stay in their dictionaries, so that repeats take no room."""
        with self.source.open() as file:
            try:
                paths = [column.path for column in parquet.read_metadata(file).schema]
                yield parquet.ParquetFile(file, read_dictionary=paths)
            except (pa.ArrowException, OSError, UnicodeError, json.JSONDecodeError) as error:
                raise self.source.fault("This is not readable Parquet. Is it damaged?") from error


def _flat(table: Any) -> Any:
    return _flat(table.flatten()) if any(map(pa.types.is_struct, table.schema.types)) else table
