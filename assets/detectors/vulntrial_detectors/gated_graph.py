"""The gated graph network that Devign and ReVeal share, over syntax, control flow, data flow and token order."""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch_geometric.nn import RGCNConv

from .fit import Stage, fit, load_weights, shuffled
from .graphs import Vocabulary, integers, joined_edges, learn_vocabularies, numbered, read_graph, stored_vocabularies
from .rows import Row, Rows
from .run import DEVICE, Run
from .scoring import loss_of, validate
from .word2vec import WIDTH, token_vectors

Network = TypeVar("Network", bound=nn.Module)
EDGE_KINDS = ("syntax", "control", "data", "order")
MAX_WORDS = 50_000
WEIGHT_DECAY = 1e-3
STAGE = "graph network"


class Nodes(NamedTuple):
    """The nodes of a batch of graphs, before and after their messages."""

    features: Tensor
    states: Tensor
    sizes: list[int]


class GatedGraph(nn.Module):
    def __init__(self, run: Run, kinds: Vocabulary, tokens: Vocabulary) -> None:
        super().__init__()
        self.run, self.kinds, self.tokens = run, kinds, tokens
        self.feature_width, self.width = len(kinds) + 1 + WIDTH, run.settings["hidden"]
        self.vectors = nn.EmbeddingBag(len(tokens) + 1, WIDTH, mode="mean").requires_grad_(False)
        # The papers pad the features with zeros, which needs a state at least as wide as they are.
        self.start = nn.Linear(self.feature_width, self.width)
        self.messages = RGCNConv(self.width, self.width, len(EDGE_KINDS), aggr="add", root_weight=False)
        self.update = nn.GRUCell(self.width, self.width)

    def forward(self, rows: list[Row]) -> Nodes:
        graphs = [read_graph(self.run, row) for row in rows]
        sizes = [len(graph["kinds"]) for graph in graphs]
        kinds = integers([number for graph in graphs for number in numbered(self.kinds, graph["kinds"])])
        bags: list[list[int]] = []
        for graph in graphs:
            tokens = numbered(self.tokens, graph["tokens"])
            bags += [tokens[start:end] for start, end in graph["spans"]]
        starts = list(accumulate(map(len, bags[:-1]), initial=0))
        code = self.vectors(integers([token for bag in bags for token in bag]), integers(starts))
        features = torch.cat([nn.functional.one_hot(kinds, len(self.kinds) + 1), code], dim=1)

        edges = [joined_edges([graph[kind] for graph in graphs], sizes) for kind in EDGE_KINDS]
        edge_kinds = torch.cat([torch.full_like(pairs[0], number) for number, pairs in enumerate(edges)])
        all_edges = torch.cat(edges, dim=1)
        states = self.start(features)
        for _ in range(self.run.settings["steps"]):
            states = self.update(self.messages(states, all_edges, edge_kinds), states)
        return Nodes(features, states, sizes)


def train_network(run: Run, rows: Rows, valid: Rows, network_on: Callable[[GatedGraph], Network]) -> Network:
    """Trains the token vectors, and then the classifier that `network_on` puts on the gated graph."""
    settings = run.settings
    kinds, tokens = learn_vocabularies(run, rows, lambda graph: [graph["kinds"], graph["tokens"]], MAX_WORDS)
    vectors = token_vectors(run, rows, tokens)
    run.reseed(STAGE)
    encoder = GatedGraph(run, kinds, tokens)
    encoder.vectors.weight.copy_(vectors)
    model = network_on(encoder).to(DEVICE)
    stage = Stage(
        name=STAGE,
        model=model,
        optimizer=torch.optim.Adam(model.parameters(), lr=settings["learning_rate"], weight_decay=WEIGHT_DECAY),
        epochs=settings["epochs"],
        batch_size=settings["batch_size"],
        order=lambda: shuffled(len(rows)),
        # The weight decay was chosen for a sum, and would outweigh a mean.
        loss=lambda indexes: loss_of(model, rows.take(indexes), "sum"),
        quality=lambda: validate(model, valid, settings["batch_size"]),
        patience=settings["patience"],
    )
    fit(run, stage)
    return model


def trained_network(run: Run, network_on: Callable[[GatedGraph], Network]) -> Network:
    kinds, tokens = stored_vocabularies(run)
    model = network_on(GatedGraph(run, kinds, tokens))
    load_weights(run, STAGE, model)
    return model
