"""A report as CSV and as JSON, written as its rows come."""

import csv
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Self

import msgspec

from accessio.shared.tabular.csv_writing import csv_line

_encode = msgspec.json.Encoder().encode


class Table:
    def __init__(
        self, folder: Path, name: str, columns: str, unknown: Collection[str] = ()
    ) -> None:
        self._columns = columns.split()
        self._blank = [at for at, column in enumerate(self._columns) if column in unknown]
        self._csv = (folder / f"{name}.csv").open("w", encoding="utf-8", newline="")
        self._json = (folder / f"{name}.json").open("wb")
        self._writer = csv.writer(self._csv)
        self._writer.writerow(self._columns)
        self._json.write(b"[")
        self.count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._json.write(b"\n]\n")
        self._json.close()
        self._csv.close()

    def add(self, *cells: object) -> None:
        row: Sequence[object] = cells
        if self._blank:
            row = [None if at in self._blank else cell for at, cell in enumerate(cells)]
        for cell in row:
            if type(cell) is str and cell and not cell[0].isalnum():
                self._csv.write(csv_line(row))  # keeps it from being taken for a formula
                break
        else:
            self._writer.writerow(row)
        item = _encode(dict(zip(self._columns, row, strict=True)))
        self._json.write((b",\n" if self.count else b"\n") + item)
        self.count += 1
