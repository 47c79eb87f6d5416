"""DeepDFA (Steenhoek et al., 2024): abstract facts of definitions, passed along the control flow."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch_geometric.nn import AttentionalAggregation, SimpleConv
from torch_geometric.utils import add_self_loops

from .fit import Stage, fit, load_weights, shuffled
from .graphs import (
    Graph,
    Vocabulary,
    integers,
    joined_edges,
    learn_vocabularies,
    numbered,
    owners,
    read_graph,
    stored_vocabularies,
    training_rows,
    with_graphs,
)
from .rows import Row, Rows
from .run import DEVICE, Run
from .scoring import loss_of, validate, write_scores

STAGE = "flow network"
FACT_KINDS = 4
MAX_WORDS = 1000
NO_DEFINITION = MAX_WORDS + 1
WEIGHT_DECAY = 1e-2


class Propagation(nn.Module):
    """Every round applies the same transfer, as in a data-flow analysis. `GatedGraphConv` has one for each."""

    def __init__(self, width: int, steps: int) -> None:
        super().__init__()
        self.steps = steps
        self.message, self.meet, self.update = nn.Linear(width, width), SimpleConv(), nn.GRUCell(width, width)
        nn.init.xavier_normal_(self.message.weight, gain=nn.init.calculate_gain("relu"))
        nn.init.zeros_(self.message.bias)

    def forward(self, states: Tensor, edges: Tensor) -> Tensor:
        for _ in range(self.steps):
            states = self.update(self.meet(self.message(states), edges), states)
        return states


class DeepDfa(nn.Module):
    def __init__(self, run: Run, vocabularies: list[Vocabulary]) -> None:
        super().__init__()
        self.run, self.vocabularies = run, vocabularies
        hidden = run.settings["hidden"]
        self.embeddings = nn.ModuleList(nn.Embedding(NO_DEFINITION + 1, hidden) for _ in range(FACT_KINDS))
        self.propagate = Propagation(FACT_KINDS * hidden, run.settings["steps"])
        width = 2 * FACT_KINDS * hidden
        self.pool = AttentionalAggregation(nn.Linear(width, 1))
        self.head = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
        )

    def numbers(self, facts: list[str] | None) -> list[int]:
        if facts is None:
            return [NO_DEFINITION] * FACT_KINDS
        return [numbered(words, [fact])[0] for words, fact in zip(self.vocabularies, facts, strict=True)]

    def forward(self, rows: list[Row]) -> Tensor:
        flows = [read_graph(self.run, row)["flow"] for row in rows]
        sizes = [len(flow["facts"]) for flow in flows]
        facts = integers([self.numbers(facts) for flow in flows for facts in flow["facts"]])
        features = torch.cat([embed(facts[:, kind]) for kind, embed in enumerate(self.embeddings)], dim=1)
        edges, _ = add_self_loops(joined_edges([flow["edges"] for flow in flows], sizes), num_nodes=len(facts))
        nodes = torch.cat([self.propagate(features, edges), features], dim=1)
        return self.head(self.pool(nodes, owners(sizes))).squeeze(-1)


def facts_by_kind(graph: Graph) -> list[list[str]]:
    return [[facts[kind] for facts in graph["flow"]["facts"] if facts] for kind in range(FACT_KINDS)]


def train(run: Run, rows: Rows, valid: Rows) -> None:
    settings = run.settings
    rows, valid = training_rows(run, rows, valid)
    vocabularies = learn_vocabularies(run, rows, facts_by_kind, MAX_WORDS)
    labels = [row["target"] for row in rows.each("reading labels")]
    positives, negatives = ([index for index, label in enumerate(labels) if label == side] for side in (1, 0))
    run.reseed(STAGE)
    model = DeepDfa(run, vocabularies).to(DEVICE)

    def undersampled() -> list[int]:
        """Every positive, and as many negatives, which are drawn anew for each epoch."""
        chosen = positives + [negatives[index] for index in shuffled(len(negatives))[: len(positives)]]
        return [chosen[index] for index in shuffled(len(chosen))]

    def likelihood() -> dict[str, float]:
        figures = validate(model, valid, settings["batch_size"])
        return {name: value for name, value in figures.items() if name != "F1"}

    stage = Stage(
        name=STAGE,
        model=model,
        optimizer=torch.optim.Adam(model.parameters(), lr=settings["learning_rate"], weight_decay=WEIGHT_DECAY),
        epochs=settings["epochs"],
        batch_size=settings["batch_size"],
        order=undersampled,
        loss=lambda indexes: loss_of(model, rows.take(indexes)),
        quality=likelihood,
        patience=settings["patience"],
    )
    fit(run, stage)


def predict(run: Run, rows: Rows, output: Path) -> None:
    model = DeepDfa(run, stored_vocabularies(run))
    load_weights(run, STAGE, model)
    write_scores(model, with_graphs(run, rows, "rows to score"), run.settings["batch_size"], output)
