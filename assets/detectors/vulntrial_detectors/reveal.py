"""ReVeal (Chakraborty et al., 2021): summed graph states, rebalanced by SMOTE, and separated by a triplet loss."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity
from torch_geometric.nn import global_add_pool

from .fit import Stage, fit, load_weights, shuffled
from .gated_graph import GatedGraph, train_network, trained_network
from .graphs import owners, training_rows, with_graphs
from .rows import Row, Rows, targets
from .run import DEVICE, Run
from .scoring import quality_of, write_scores

STAGE = "representation"
WIDTH = 256
DROPOUT = 0.2
MARGIN = 0.5
TRIPLET_WEIGHT = 0.5
NORM_WEIGHT = 0.001
EPOCHS = 100
PATIENCE = 5
BATCH_SIZE = 128
NEIGHBOURS = 5
ROWS_A_DISTANCE_TABLE = 1024


class SummedGraph(nn.Module):
    def __init__(self, encoder: GatedGraph) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Linear(encoder.width, 1)
        # A sum over hundreds of nodes would start far out on the sigmoid.
        nn.init.zeros_(self.head.weight)

    def embed(self, rows: list[Row]) -> Tensor:
        _, states, sizes = self.encoder(rows)
        return global_add_pool(states, owners(sizes))

    def forward(self, rows: list[Row]) -> Tensor:
        return self.head(self.embed(rows)).squeeze(-1)


class Representation(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        shapes = [(width, WIDTH), (WIDTH, WIDTH // 2), (WIDTH // 2, WIDTH)]
        self.project = nn.Sequential(
            *(nn.Sequential(nn.Linear(*shape), nn.ReLU(), nn.Dropout(DROPOUT)) for shape in shapes)
        )
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.head(self.project(vectors)).squeeze(-1)

    def loss(self, vectors: Tensor, labels: Tensor, alike: Tensor, unlike: Tensor) -> Tensor:
        anchor, near, far = self.project(vectors), self.project(alike), self.project(unlike)
        entropy = binary_cross_entropy_with_logits(self.head(anchor).squeeze(-1), labels, reduction="none")
        triplet = (cosine_similarity(anchor, far) - cosine_similarity(anchor, near) + MARGIN).abs()
        norms = anchor.norm(dim=1) + near.norm(dim=1) + far.norm(dim=1)
        return (entropy + TRIPLET_WEIGHT * triplet + NORM_WEIGHT * norms).sum()


def smote(vectors: Tensor, count: int) -> Tensor:
    """Fills a class up to `count` with points between a member and one of its nearest neighbours."""
    # The distances within the larger class would cost the most, and none would be used.
    if len(vectors) == count:
        return vectors
    neighbours = min(NEIGHBOURS, len(vectors) - 1)
    tables = (torch.cdist(part, vectors) for part in vectors.split(ROWS_A_DISTANCE_TABLE))
    nearest = torch.cat([table.topk(neighbours + 1, largest=False).indices for table in tables])
    members = torch.randint(len(vectors), (count - len(vectors),))
    # A point's nearest is itself, which only a class of one has to use.
    partners = nearest[members, torch.randint_like(members, min(1, neighbours), neighbours + 1)]
    return torch.cat([vectors, vectors[members].lerp(vectors[partners], torch.rand(len(members), 1))])


@torch.no_grad()
def embed_all(run: Run, network: SummedGraph, rows: Rows) -> tuple[Tensor, Tensor]:
    vectors, labels = [torch.empty(0, network.encoder.width)], [torch.empty(0)]
    for batch in rows.batches(run.settings["batch_size"], "embedding graphs"):
        vectors.append(network.embed(batch).cpu())
        labels.append(targets(batch).cpu())
    return torch.cat(vectors), torch.cat(labels)


def train(run: Run, rows: Rows, valid: Rows) -> None:
    rows, valid = training_rows(run, rows, valid)
    network = train_network(run, rows, valid, SummedGraph)
    vectors, labels = embed_all(run, network, rows)
    valid_vectors, valid_labels = (part.to(DEVICE) for part in embed_all(run, network, valid))

    run.reseed(STAGE)
    classes = [vectors[labels == label] for label in (0, 1)]
    size = max(map(len, classes))
    balanced = torch.stack([smote(members, size) for members in classes]).to(DEVICE)
    model = Representation(network.encoder.width).to(DEVICE)

    def loss(indexes: Sequence[int]) -> Tensor:
        drawn = torch.tensor(indexes, device=DEVICE)
        label, member = drawn // size, drawn % size
        alike, unlike = (balanced[side, torch.randint_like(member, size)] for side in (label, 1 - label))
        return model.loss(balanced[label, member], label.float(), alike, unlike)

    stage = Stage(
        name=STAGE,
        model=model,
        optimizer=torch.optim.Adam(model.parameters()),
        epochs=EPOCHS,
        batch_size=BATCH_SIZE,
        order=lambda: shuffled(2 * size),
        loss=loss,
        quality=lambda: quality_of(model(valid_vectors), valid_labels) if len(valid) else {},
        patience=PATIENCE,
    )
    fit(run, stage)


def predict(run: Run, rows: Rows, output: Path) -> None:
    network = trained_network(run, SummedGraph)
    model = Representation(network.encoder.width)
    load_weights(run, STAGE, model)
    rows = with_graphs(run, rows, "rows to score")
    write_scores(lambda batch: model(network.embed(batch)), rows, run.settings["batch_size"], output)
