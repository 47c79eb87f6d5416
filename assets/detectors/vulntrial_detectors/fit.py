"""The one training loop. It keeps the best epoch, and goes on from its checkpoint after an interruption."""

import signal
import sys
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event

import torch
from torch import Tensor, nn

from .rows import chunks
from .run import DEVICE, Run, report

CHECKPOINT_SECONDS = 600
INTERRUPTED = "Interrupted. The same command goes on from here."


@dataclass(frozen=True)
class Stage:
    name: str
    model: nn.Module
    optimizer: torch.optim.Optimizer
    epochs: int
    batch_size: int
    # Draws the indexes of an epoch's examples.
    order: Callable[[], list[int]]
    loss: Callable[[Sequence[int]], Tensor]
    # Figures on the validation rows, by name. Higher is better, and earlier ones count first.
    # Without any, the last epoch is kept.
    quality: Callable[[], dict[str, float]] = dict
    patience: int = 0
    # From the number of steps taken to a factor of the learning rate.
    schedule: Callable[[int], float] = lambda _: 1
    max_gradient_norm: float | None = None
    # A larger batch is taken in parts whose gradients are added up. The loss must then be a mean.
    part_size: int | None = None


@dataclass
class Position:
    epoch: int = 0
    batch: int = 0
    steps: int = 0
    best: tuple[float, ...] = ()
    epochs_since_best: int = 0


def fit(run: Run, stage: Stage) -> None:
    """Leaves the best weights in the model and in the run's folder."""
    finished, best = weights_path(run, stage.name), run.folder / f"{stage.name}.best"
    checkpoint = run.folder / f"{stage.name}.checkpoint"
    if not finished.exists():
        train_epochs(run, stage, checkpoint, best)
        best.replace(finished)
    checkpoint.unlink(missing_ok=True)
    load_weights(run, stage.name, stage.model)


def weights_path(run: Run, name: str) -> Path:
    return run.folder / f"{name}.pt"


def load_weights(run: Run, name: str, model: nn.Module) -> None:
    model.load_state_dict(torch.load(weights_path(run, name), map_location="cpu"))
    model.to(DEVICE).eval()


def train_epochs(run: Run, stage: Stage, checkpoint: Path, best: Path) -> None:
    position = resume(stage, checkpoint) if checkpoint.exists() else Position()
    rate = stage.optimizer.defaults["lr"]
    with checkpoints(stage, position, checkpoint) as between_steps:
        while position.epoch < stage.epochs and not 0 < stage.patience <= position.epochs_since_best:
            title = f"{stage.name}, epoch {position.epoch + 1} of {stage.epochs} on {DEVICE.type}"
            run.reseed(stage.name, position.epoch)
            batches = chunks(stage.order(), stage.batch_size)
            stage.model.train()
            for batch in batches[position.batch :]:
                report(title, position.batch / len(batches))
                run.reseed(stage.name, position.epoch, position.batch)
                take_step(stage, batch, rate * stage.schedule(position.steps))
                position.batch += 1
                position.steps += 1
                between_steps()
            keep_if_best(stage, position, best, title)
            position.epoch, position.batch = position.epoch + 1, 0


def take_step(stage: Stage, batch: Sequence[int], rate: float) -> None:
    for group in stage.optimizer.param_groups:
        group["lr"] = rate
    stage.optimizer.zero_grad()
    for part in chunks(batch, stage.part_size or len(batch)):
        loss = stage.loss(part) * (len(part) / len(batch))
        if not loss.isfinite():
            sys.exit(f"The loss of the {stage.name} is {loss.item()}. Give a lower learning_rate.")
        loss.backward()
    if stage.max_gradient_norm is not None:
        nn.utils.clip_grad_norm_(stage.model.parameters(), stage.max_gradient_norm)
    stage.optimizer.step()


def keep_if_best(stage: Stage, position: Position, path: Path, title: str) -> None:
    stage.model.eval()
    with torch.no_grad():
        figures = stage.quality()
    print(title, *(f"{name} {value:.4f}" for name, value in figures.items()), sep="; ", file=sys.stderr)
    position.epochs_since_best += 1
    if tuple(figures.values()) >= position.best:
        save(stage.model.state_dict(), path)
        position.best, position.epochs_since_best = tuple(figures.values()), 0


def resume(stage: Stage, path: Path) -> Position:
    stored = torch.load(path, map_location="cpu")
    stage.model.load_state_dict(stored["model"])
    stage.optimizer.load_state_dict(stored["optimizer"])
    position = Position(**stored["position"])
    report(f"the {stage.name} resumes after step {position.steps}", notable=True)
    return position


@contextmanager
def checkpoints(stage: Stage, position: Position, path: Path) -> Generator[Callable[[], None], None, None]:
    """Gives a function to call between steps. A signal waits for it, since half a step cannot be resumed."""
    stopping = Event()
    due = time.monotonic() + CHECKPOINT_SECONDS

    def write() -> None:
        model, optimizer = stage.model.state_dict(), stage.optimizer.state_dict()
        save({"model": model, "optimizer": optimizer, "position": asdict(position)}, path)

    def between_steps() -> None:
        nonlocal due
        if stopping.is_set() or time.monotonic() > due:
            write()
            due = time.monotonic() + CHECKPOINT_SECONDS
        if stopping.is_set():
            sys.exit(INTERRUPTED)

    handlers = {number: signal.signal(number, lambda *_: stopping.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield between_steps
    except BrokenPipeError:
        # Progress is only reported between steps.
        write()
        sys.exit(INTERRUPTED)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def save(value: object, path: Path) -> None:
    partial = path.with_suffix(".partial")
    torch.save(value, partial)
    partial.replace(path)


def shuffled(count: int) -> list[int]:
    return torch.randperm(count).tolist()
