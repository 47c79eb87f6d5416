"""The token vectors that Devign and ReVeal start from: a continuous bag of words with negative sampling."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool1d, logsigmoid, normalize

from .fit import Stage, fit, shuffled
from .graphs import Vocabulary, integers, numbered, read_graph
from .rows import Rows
from .run import DEVICE, Run

WIDTH = 100
WINDOW = 5
NEGATIVES = 5
NOISE_POWER = 0.75
EPOCHS = 5
FUNCTIONS_A_BATCH = 32
LEARNING_RATE = 0.01


class Word2Vec(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.inner, self.outer = nn.Embedding(words, WIDTH), nn.Embedding(words, WIDTH)
        nn.init.uniform_(self.inner.weight, -0.5 / WIDTH, 0.5 / WIDTH)
        nn.init.zeros_(self.outer.weight)

    def forward(self, tokens: Tensor, noise: Tensor) -> Tensor:
        vectors = self.inner(tokens)
        span = 2 * WINDOW + 1
        around = avg_pool1d(vectors.T, span, stride=1, padding=WINDOW).T * span - vectors
        context = around / (2 * WINDOW)
        real = (self.outer(tokens) * context).sum(dim=-1)
        drawn = context @ self.outer(noise).T
        return -logsigmoid(real).mean() - NEGATIVES * logsigmoid(-drawn).mean()


def token_vectors(run: Run, rows: Rows, vocabulary: Vocabulary) -> Tensor:
    """Learnt from the training rows alone. Each has unit variance, as the networks' first weights assume."""
    run.reseed("token vectors")
    model = Word2Vec(len(vocabulary) + 1).to(DEVICE)

    def loss(indexes: Sequence[int]) -> Tensor:
        tokens = [
            number for row in rows.take(indexes) for number in numbered(vocabulary, read_graph(run, row)["tokens"])
        ]
        # One draw of noise serves the whole batch, which makes the negatives one matrix product.
        noise = torch.multinomial(torch.tensor(tokens).bincount() ** NOISE_POWER, WIDTH, replacement=True)
        return model(integers(tokens), noise.to(DEVICE))

    optimizer = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE)
    fit(run, Stage("token vectors", model, optimizer, EPOCHS, FUNCTIONS_A_BATCH, lambda: shuffled(len(rows)), loss))
    vectors = model.inner.weight.detach()
    return normalize(vectors - vectors.mean(dim=0)) * WIDTH**0.5
