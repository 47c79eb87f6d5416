"""What every step of a detector is given."""

import json
import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import torch

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
STANDARD_OUTPUT = 1


class Settings(TypedDict):
    """`methods.ts` has the defaults, and says which method takes which."""

    epochs: int
    batch_size: int
    learning_rate: float
    patience: int  # Training ends after this many epochs without a better model. 0: never.
    model: str
    max_tokens: int
    layers: int  # How many of the pretrained layers are kept. 0: all.
    frozen_layers: int  # How many are not trained, from the bottom. The embeddings count as the first.
    hidden: int
    steps: int  # Rounds of messages along a graph's edges.
    max_nodes: int  # A larger graph is left out. 0: none is.


@dataclass(frozen=True)
class Run:
    settings: Settings
    seed: int
    folder: Path
    graphs: Path

    def reseed(self, *place: str | int) -> None:
        """Each place in a run has its own seed, so a resumed run draws what an unbroken one would."""
        torch.manual_seed(zlib.crc32(repr((self.seed, place)).encode()))


def choose_repeatable_algorithms() -> None:
    """An operation that has none only warns, so that any model still runs on any device."""
    torch.use_deterministic_algorithms(True, warn_only=True)
    # With `warn_only`, this CUDA kernel goes on adding up its gradients in no fixed order.
    torch.backends.cuda.enable_mem_efficient_sdp(False)


def report(stage: str, fraction: float = 0, *, notable: bool = False) -> None:
    """Raises BrokenPipeError once vulntrial has ended, so that no training runs on unseen."""
    line = json.dumps({"stage": stage, "fraction": fraction, "notable": notable})
    os.write(STANDARD_OUTPUT, f"progress {line}\n".encode())
