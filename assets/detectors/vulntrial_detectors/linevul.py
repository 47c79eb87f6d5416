"""LineVul (Fu and Tantithamthavorn, 2022): an encoder with a classification head. Its attention ranks lines."""

import json
import sys
from functools import partial
from pathlib import Path

from torch import Tensor
from transformers import AutoModelForSequenceClassification, PreTrainedModel, PreTrainedTokenizerFast

from .fine_tuning import STAGE, fine_tune, open_pretrained, open_trained, tokenize
from .fit import load_weights
from .rows import Row, Rows
from .run import DEVICE, Run
from .scoring import write_scores


def classify(run: Run, model: PreTrainedModel, tokenizer: PreTrainedTokenizerFast, rows: list[Row]) -> Tensor:
    logits = model(**tokenize(run, tokenizer, rows).to(DEVICE)).logits
    return logits[:, 1] - logits[:, 0]


def train(run: Run, rows: Rows, valid: Rows) -> None:
    config, tokenizer = open_pretrained(run)
    name, limit = run.settings["model"], tokenizer.model_max_length
    if config.is_encoder_decoder:
        sys.exit(f"linevul needs an encoder such as RoBERTa, and {name} has a decoder too. Give it to codet5.")
    if run.settings["max_tokens"] > limit:
        sys.exit(f"{name} reads at most {limit} tokens. Give :max_tokens={limit}.")
    config.num_labels = 2
    run.reseed("head")
    model = AutoModelForSequenceClassification.from_pretrained(name, config=config).to(DEVICE)
    config.save_pretrained(run.folder)
    tokenizer.save_pretrained(run.folder)
    fine_tune(run, model, partial(classify, run, model, tokenizer), rows, valid, lambda steps: steps // 5)


def predict(run: Run, rows: Rows, output: Path) -> None:
    config, tokenizer = open_trained(run)
    # The faster kinds of attention do not give their weights.
    model = AutoModelForSequenceClassification.from_config(config, attn_implementation="eager")
    load_weights(run, STAGE, model)

    with output.with_name("lines.jsonl").open("w", encoding="utf-8") as lines:

        def classify_with_lines(batch: list[Row]) -> Tensor:
            [row] = batch
            tokens = tokenize(run, tokenizer, batch)
            answer = model(**tokens.to(DEVICE), output_attentions=True)
            received = sum(layer[0].sum(dim=(0, 1)) for layer in answer.attentions)
            scores = line_scores(row["func"], tokens[0].offsets, received.tolist())
            print(json.dumps({"id": row["id"], "lines": scores}), file=lines)
            return answer.logits[:, 1] - answer.logits[:, 0]

        # One function's attention takes 150 MB at the default size.
        write_scores(classify_with_lines, rows, 1, output)


def line_scores(code: str, offsets: list[tuple[int, int]], attention: list[float]) -> list[float | None]:
    """The attention that each line's tokens receive. None for a blank line, and past the last token read."""
    scores: list[float | None] = [None] * (code.count("\n") + 1)
    for (start, end), received in zip(offsets, attention, strict=True):
        # Special tokens cover no text, and white space is no part of a statement.
        if text := code[start:end].lstrip():
            line = code.count("\n", 0, end - len(text))
            scores[line] = (scores[line] or 0) + received
    return scores
