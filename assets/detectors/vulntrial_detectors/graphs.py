"""Reads the graphs that vulntrial has cached, and numbers the words in them."""

import gzip
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from typing import TypedDict

import torch
from torch import Tensor

from .rows import Row, Rows
from .run import DEVICE, Run, report

Edges = list[list[int]]
Vocabulary = dict[str, int]
UNKNOWN = 0


class Flow(TypedDict):
    facts: list[list[str] | None]
    edges: Edges


class Graph(TypedDict):
    """`function-graph.ts` says what each part holds."""

    kinds: list[str]
    tokens: list[str]
    spans: list[list[int]]
    syntax: Edges
    control: Edges
    data: Edges
    order: Edges
    flow: Flow


def read_graph(run: Run, row: Row) -> Graph:
    """For rows that `with_graphs` kept. The file of any other may hold null."""
    digest = sha256(row["func"].encode()).hexdigest()
    return json.loads(gzip.decompress((run.graphs / digest[:2] / f"{digest[2:]}.json.gz").read_bytes()))


def with_graphs(run: Run, rows: Rows, what: str, *, required: bool = True) -> Rows:
    limit = run.settings.get("max_nodes") or sys.maxsize

    def has_graph(row: Row) -> bool:
        graph = read_graph(run, row)
        return graph is not None and len(graph["kinds"]) <= limit

    kept = rows.where(has_graph, "reading graphs")
    too_large = f", or one of over {limit} nodes (max_nodes)" if limit < sys.maxsize else ""
    left_out = f"{len(rows) - len(kept)} of {len(rows)} {what} have no graph{too_large}"
    if required and len(kept) == 0:
        sys.exit(f"{left_out}. Graphs are built of C and C++ functions only.")
    if len(kept) < len(rows):
        report(f"{left_out}, and are left out", notable=True)
        print(left_out, file=sys.stderr)
    return kept


def training_rows(run: Run, rows: Rows, valid: Rows) -> tuple[Rows, Rows]:
    kept = with_graphs(run, rows, "training rows")
    if len({row["target"] for row in kept.each("reading labels")}) < 2:
        sys.exit("The training rows that have a graph do not have both labels. Give more rows, or a higher max_nodes.")
    return kept, with_graphs(run, valid, "validation rows", required=False)


def learn_vocabularies(
    run: Run, rows: Rows, words_of: Callable[[Graph], Sequence[Iterable[str]]], size: int
) -> list[Vocabulary]:
    """Numbers the commonest words of each kind from 1, and stores them with the model."""
    counts: list[Counter[str]] = []
    for row in rows.each("counting words"):
        kinds = words_of(read_graph(run, row))
        counts = counts or [Counter() for _ in kinds]
        for count, words in zip(counts, kinds, strict=True):
            count.update(words)
    common = [[word for word, _ in count.most_common(size)] for count in counts]
    (run.folder / "words.json").write_text(json.dumps(common))
    return stored_vocabularies(run)


def stored_vocabularies(run: Run) -> list[Vocabulary]:
    lists = json.loads((run.folder / "words.json").read_text())
    return [{word: number for number, word in enumerate(words, UNKNOWN + 1)} for words in lists]


def numbered(vocabulary: Vocabulary, words: Iterable[str]) -> list[int]:
    return [vocabulary.get(word, UNKNOWN) for word in words]


def integers(values: Sequence[int] | Sequence[Sequence[int]]) -> Tensor:
    return torch.tensor(values, dtype=torch.long, device=DEVICE)


def joined_edges(edges: Sequence[Edges], sizes: Sequence[int]) -> Tensor:
    """The edges of several graphs as those of one, in two rows."""
    joined: list[tuple[int, int]] = []
    first = 0
    for pairs, size in zip(edges, sizes, strict=True):
        joined += [(first + source, first + target) for source, target in pairs]
        first += size
    return integers(joined).view(-1, 2).T


def owners(sizes: Sequence[int]) -> Tensor:
    """The number of each node's graph."""
    return torch.repeat_interleave(torch.tensor(sizes)).to(DEVICE)
