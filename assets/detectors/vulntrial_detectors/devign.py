"""Devign (Zhou et al., 2019): a gated graph network, read out by two convolutions whose results are multiplied."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch_geometric.utils import to_dense_batch

from .gated_graph import GatedGraph, train_network, trained_network
from .graphs import integers, owners, training_rows, with_graphs
from .rows import Row, Rows
from .run import DEVICE, Run
from .scoring import write_scores

# The convolutions and pools give one position for this many nodes, and one more for each further stride.
FIELD = 7
STRIDE = 4


def convolutions(width: int) -> nn.Sequential:
    return nn.Sequential(
        *(nn.Conv1d(width, width, 3), nn.ReLU(), nn.MaxPool1d(3, stride=2)),
        *(nn.Conv1d(width, width, 1), nn.ReLU(), nn.MaxPool1d(2, stride=2)),
        nn.Conv1d(width, 1, 1),
    )


class Devign(nn.Module):
    def __init__(self, encoder: GatedGraph) -> None:
        super().__init__()
        self.encoder = encoder
        self.of_states = convolutions(encoder.width)
        self.of_both = convolutions(encoder.width + encoder.feature_width)

    def forward(self, rows: list[Row]) -> Tensor:
        features, states, sizes = self.encoder(rows)
        nodes = torch.cat([states, features], dim=1)
        both = to_dense_batch(nodes, owners(sizes), max_num_nodes=max(FIELD, *sizes))[0].transpose(1, 2)
        products = (self.of_states(both[:, : self.encoder.width]) * self.of_both(both)).squeeze(1)
        # Averaging over the padding too would make a score depend on the longest function of its batch.
        lengths = integers([max(0, size - FIELD) // STRIDE + 1 for size in sizes])
        own = torch.arange(products.size(1), device=DEVICE) < lengths[:, None]
        return (products * own).sum(dim=1) / lengths


def train(run: Run, rows: Rows, valid: Rows) -> None:
    train_network(run, *training_rows(run, rows, valid), Devign)


def predict(run: Run, rows: Rows, output: Path) -> None:
    rows = with_graphs(run, rows, "rows to score")
    write_scores(trained_network(run, Devign), rows, run.settings["batch_size"], output)
