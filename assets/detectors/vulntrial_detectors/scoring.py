"""Every network gives one logit a function. This turns logits into losses, figures and scores."""

import json
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from .rows import Row, Rows, targets

Classifier = Callable[[list[Row]], Tensor]


def loss_of(classify: Classifier, rows: list[Row], reduction: str = "mean") -> Tensor:
    return binary_cross_entropy_with_logits(classify(rows), targets(rows), reduction=reduction)


def quality_of(logits: Tensor, labels: Tensor) -> dict[str, float]:
    """The loss decides between epochs of equal F1, as the first ones are on data with few positives."""
    flagged = logits >= 0
    f1 = 2 * labels[flagged].sum() / (flagged.sum() + labels.sum()).clamp(min=1)
    return {"F1": f1.item(), "log-likelihood": -binary_cross_entropy_with_logits(logits, labels).item()}


def validate(classify: Classifier, rows: Rows, batch_size: int) -> dict[str, float]:
    scored = [(classify(batch), targets(batch)) for batch in rows.batches(batch_size, "validating")]
    return quality_of(*map(torch.cat, zip(*scored, strict=True))) if scored else {}


def write_scores(classify: Classifier, rows: Rows, batch_size: int, path: Path) -> None:
    with path.open("w", encoding="utf-8") as output:
        for batch in rows.batches(batch_size, "predicting"):
            # In single precision, every confident score would round to 1 and lose its rank.
            scores = classify(batch).cpu().double().sigmoid().tolist()
            for row, score in zip(batch, scores, strict=True):
                print(json.dumps({"id": row["id"], "score": score}), file=output)
