"""The `train` and `predict` commands of a detector."""

import argparse
import gc
import json
from importlib import import_module
from pathlib import Path

import torch

from .rows import Rows
from .run import Run, choose_repeatable_algorithms


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=["linevul", "codet5", "devign", "reveal", "deepdfa"])
    parser.add_argument("--settings", type=json.loads, required=True)
    parser.add_argument("--graphs", type=Path, required=True)
    steps = parser.add_subparsers(dest="step", required=True)
    train, predict = steps.add_parser("train"), steps.add_parser("predict")
    train.add_argument("--seed", type=int, required=True)
    predict.set_defaults(seed=0)
    for name in ("--train", "--valid", "--model"):
        train.add_argument(name, type=Path, required=True)
    for name in ("--model", "--input", "--output"):
        predict.add_argument(name, type=Path, required=True)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    choose_repeatable_algorithms()
    # Weight decay brings unused weights so near to zero that a CPU would take its slow path for them.
    torch.set_flush_denormal(True)
    run = Run(arguments.settings, arguments.seed, arguments.model, arguments.graphs)
    # A method's libraries take seconds to load, so only its own are loaded.
    method = import_module(f".{arguments.method}", __package__)
    # Reading graphs sets off many collections, which need not go through all that the libraries have built.
    gc.freeze()
    if arguments.step == "train":
        method.train(run, Rows(arguments.train), Rows(arguments.valid))
    else:
        with torch.no_grad():
            method.predict(run, Rows(arguments.input), arguments.output)


main()
