"""Functions are read from disk as they are needed, so memory does not grow with a dataset's text."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Self, TypedDict, TypeVar

import torch

from .run import DEVICE, report

Item = TypeVar("Item")
REPORT_EVERY = 256


class Row(TypedDict):
    id: str
    func: str
    target: int  # Absent from the rows to predict.


class Rows:
    """A JSON Lines file, of which only each line's offset is held."""

    def __init__(self, path: Path) -> None:
        self.file = path.open("rb")
        self.offsets: list[int] = []
        offset = 0
        for line in self.file:
            self.offsets.append(offset)
            offset += len(line)

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, index: int) -> Row:
        self.file.seek(self.offsets[index])
        return json.loads(self.file.readline())

    def take(self, indexes: Iterable[int]) -> list[Row]:
        return [self[index] for index in indexes]

    def each(self, stage: str) -> Iterator[Row]:
        for batch in self.batches(REPORT_EVERY, stage):
            yield from batch

    def batches(self, size: int, stage: str) -> Iterator[list[Row]]:
        for indexes in chunks(range(len(self)), size):
            report(stage, indexes[0] / len(self))
            yield self.take(indexes)

    def where(self, keeps: Callable[[Row], bool], stage: str) -> Self:
        kept = copy(self)
        kept.offsets = [offset for offset, row in zip(self.offsets, self.each(stage), strict=True) if keeps(row)]
        return kept


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def targets(rows: Iterable[Row]) -> torch.Tensor:
    return torch.tensor([row["target"] for row in rows], dtype=torch.float, device=DEVICE)
