"""What LineVul and CodeT5 share: a pretrained model, and AdamW with a linear warm-up and decay."""

import re
import sys
from collections.abc import Callable
from math import ceil

import torch
from torch import nn
from transformers import AutoConfig, AutoTokenizer, BatchEncoding, PretrainedConfig, PreTrainedTokenizerFast

from .fit import Stage, fit, shuffled
from .rows import Row, Rows
from .run import Run, report
from .scoring import Classifier, loss_of, validate

STAGE = "model"
# Memory grows with the tokens of one pass, and CodeT5's whole batch would not fit most GPUs.
TOKENS_A_PASS = 2048
EMBEDDINGS = re.compile(r"(^|\.)(embeddings|shared)\.")
LAYER_NUMBER = re.compile(r"\.(?:layers?|block)\.(\d+)\.")


def open_pretrained(run: Run) -> tuple[PretrainedConfig, PreTrainedTokenizerFast]:
    name = run.settings["model"]
    report(f"loading {name}, from Hugging Face unless it is a folder or in its cache", notable=True)
    try:
        config, tokenizer = AutoConfig.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        sys.exit(f"{error}\nThe model {name} cannot be loaded. Name another, or a folder, with :model=NAME.")
    if 0 < run.settings["layers"] < config.num_hidden_layers:
        config.num_hidden_layers = run.settings["layers"]
    return config, tokenizer


def open_trained(run: Run) -> tuple[PretrainedConfig, PreTrainedTokenizerFast]:
    return AutoConfig.from_pretrained(run.folder), AutoTokenizer.from_pretrained(run.folder)


def tokenize(run: Run, tokenizer: PreTrainedTokenizerFast, rows: list[Row]) -> BatchEncoding:
    code = [row["func"] for row in rows]
    return tokenizer(code, truncation=True, max_length=run.settings["max_tokens"], padding=True, return_tensors="pt")


def rows_a_pass(run: Run) -> int:
    return max(1, TOKENS_A_PASS // run.settings["max_tokens"])


def freeze(model: nn.Module, layers: int) -> None:
    for name, parameter in model.named_parameters():
        number = LAYER_NUMBER.search(name)
        depth = int(number[1]) + 1 if number else 0 if EMBEDDINGS.search(name) else layers
        parameter.requires_grad_(depth >= layers)


def fine_tune(
    run: Run, model: nn.Module, classify: Classifier, train: Rows, valid: Rows, warm_up: Callable[[int], int]
) -> None:
    """`warm_up` says how many of all the steps raise the learning rate."""
    settings = run.settings
    freeze(model, settings["frozen_layers"])
    steps = settings["epochs"] * ceil(len(train) / settings["batch_size"])
    rising = warm_up(steps)
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    stage = Stage(
        name=STAGE,
        model=model,
        optimizer=torch.optim.AdamW(trained, lr=settings["learning_rate"], weight_decay=0),
        epochs=settings["epochs"],
        batch_size=settings["batch_size"],
        order=lambda: shuffled(len(train)),
        loss=lambda indexes: loss_of(classify, train.take(indexes)),
        quality=lambda: validate(classify, valid, rows_a_pass(run)),
        patience=settings["patience"],
        schedule=lambda step: min((step + 1) / (rising + 1), (steps - step) / (steps - rising)),
        max_gradient_norm=1,
        part_size=rows_a_pass(run),
    )
    fit(run, stage)
