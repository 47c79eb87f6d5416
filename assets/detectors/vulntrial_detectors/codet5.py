"""CodeT5's defect detection (Wang et al., 2021): a head on the last state of the decoder."""

import sys
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import PreTrainedTokenizerFast, T5Config, T5Model

from .fine_tuning import STAGE, fine_tune, open_pretrained, open_trained, rows_a_pass, tokenize
from .fit import load_weights
from .rows import Row, Rows
from .run import DEVICE, Run
from .scoring import write_scores

WARM_UP_STEPS = 1000


class CodeT5(nn.Module):
    def __init__(self, run: Run, t5: T5Model, tokenizer: PreTrainedTokenizerFast) -> None:
        super().__init__()
        self.run, self.t5, self.tokenizer = run, t5, tokenizer
        self.head = nn.Linear(t5.config.d_model, 1)

    def forward(self, rows: list[Row]) -> Tensor:
        tokens = tokenize(self.run, self.tokenizer, rows).to(DEVICE)
        ids, mask = tokens.input_ids, tokens.attention_mask
        shifted = nn.functional.pad(ids[:, :-1], (1, 0), value=self.t5.config.decoder_start_token_id)
        states = self.t5(ids, mask, shifted, mask, use_cache=False).last_hidden_state
        # The end token is found by position, since a function may hold its text in a string.
        ends = mask.sum(dim=1) - 1
        return self.head(states[torch.arange(len(rows), device=DEVICE), ends]).squeeze(-1)


def train(run: Run, rows: Rows, valid: Rows) -> None:
    config, tokenizer = open_pretrained(run)
    name = run.settings["model"]
    if not isinstance(config, T5Config):
        sys.exit(f"codet5 needs a model of the T5 family, and {name} is of the type {config.model_type}.")
    config.num_decoder_layers = min(config.num_decoder_layers, run.settings["layers"] or config.num_decoder_layers)
    run.reseed("head")
    model = CodeT5(run, T5Model.from_pretrained(name, config=config), tokenizer).to(DEVICE)
    config.save_pretrained(run.folder)
    tokenizer.save_pretrained(run.folder)
    # A short run would otherwise end before its warm-up does.
    fine_tune(run, model, model, rows, valid, lambda steps: min(WARM_UP_STEPS, steps // 5))


def predict(run: Run, rows: Rows, output: Path) -> None:
    _, tokenizer = open_trained(run)
    model = CodeT5(run, T5Model(T5Config.from_pretrained(run.folder)), tokenizer)
    load_weights(run, STAGE, model)
    write_scores(model, rows, rows_a_pass(run), output)
