"""A detector for `vulntrial dataset evaluate` that fine-tunes a Hugging Face encoder.

This is LineVul's method at function level, and the defaults are its settings: CodeBERT with a
classification head on the first 512 tokens, AdamW with linear warm-up, and the epoch with the best
validation F1. It needs `pip install torch transformers`.

    --detector 'linevul=command:python encoder.py' --threshold linevul=0.5
"""

import argparse
import json

import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
    set_seed,
)

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def read(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def batches(rows, tokenizer, options):
    for start in range(0, len(rows), options.batch_size):
        batch = rows[start : start + options.batch_size]
        code = [row["func"] for row in batch]
        tokens = tokenizer(code, truncation=True, max_length=options.max_tokens, padding=True, return_tensors="pt")
        yield batch, tokens.to(DEVICE)


@torch.no_grad()
def scores(model, tokenizer, rows, options):
    model.eval()
    return [
        score
        for _, tokens in batches(rows, tokenizer, options)
        for score in model(**tokens).logits.softmax(-1)[:, 1].tolist()
    ]


def f1(rows, probabilities):
    flagged = [row["target"] for row, score in zip(rows, probabilities) if score >= 0.5]
    return 2 * sum(flagged) / max(1, len(flagged) + sum(row["target"] for row in rows))


def train(options):
    set_seed(options.seed)
    rows, valid = read(options.train), read(options.valid)
    tokenizer = AutoTokenizer.from_pretrained(options.encoder)
    model = AutoModelForSequenceClassification.from_pretrained(options.encoder, num_labels=2).to(DEVICE)
    optimizer = torch.optim.AdamW(model.parameters(), lr=options.learning_rate, weight_decay=0)
    steps = options.epochs * -(-len(rows) // options.batch_size)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 5, steps)

    best = 0
    for epoch in range(1, options.epochs + 1):
        model.train()
        shuffled = [rows[index] for index in torch.randperm(len(rows))]
        for batch, tokens in batches(shuffled, tokenizer, options):
            labels = torch.tensor([row["target"] for row in batch], device=DEVICE)
            model(**tokens, labels=labels).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        reached = f1(valid, scores(model, tokenizer, valid, options))
        print(f"epoch {epoch}: validation F1 {reached:.3f}", flush=True)
        if reached >= best:
            best = reached
            model.save_pretrained(options.model)
    tokenizer.save_pretrained(options.model)


def predict(options):
    rows = read(options.input)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForSequenceClassification.from_pretrained(options.model).to(DEVICE)
    with open(options.output, "w", encoding="utf-8") as output:
        for row, score in zip(rows, scores(model, tokenizer, rows, options)):
            print(json.dumps({"id": row["id"], "score": score}), file=output)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--encoder", default="microsoft/codebert-base", help="a model's name or folder")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--learning-rate", type=float, default=2e-5)
    parser.add_argument("--max-tokens", type=int, default=512)
    steps = parser.add_subparsers(required=True)

    training = steps.add_parser("train")
    training.set_defaults(step=train)
    training.add_argument("--seed", type=int, required=True)
    for name in ("--train", "--valid", "--model"):
        training.add_argument(name, required=True)

    prediction = steps.add_parser("predict")
    prediction.set_defaults(step=predict)
    for name in ("--model", "--input", "--output"):
        prediction.add_argument(name, required=True)

    options = parser.parse_args()
    options.step(options)


if __name__ == "__main__":
    main()
