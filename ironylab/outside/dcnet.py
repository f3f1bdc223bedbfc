"""DC-Net (Liu et al., 2022): irony as a conflict between a literal and an implied sentiment.

One encoder reads a text's words of sentiment, the words that remain, and the whole; the authors
train three. docs/papers.md lists the other departures.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ironylab.llm import hub
from ironylab.outside import encoders

WIDTH = 256  # of each channel, where the two meet
# A word, or else a name or link, which may hold a word of sentiment by chance.
WORD = re.compile(r"http\S+|@\w+|[A-Za-z]+(?:'[A-Za-z]+)?")


class Channels(NamedTuple):
    literal: str  # the words of sentiment
    implied: str  # the rest of the text
    positive: bool  # on its face: it has no more negative words than positive ones


@cache
def _lexicon() -> dict[str, float]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer().lexicon


def decompose(text: str) -> Channels:
    """Part a text by VADER's lexicon of sentiment."""
    valence = _lexicon()
    found = [word for word in WORD.findall(text) if word.lower() in valence]
    rest = WORD.sub(lambda word: "" if word[0] in found else word[0], text)
    balance = sum(np.sign(valence[word.lower()]) for word in found)
    return Channels(" ".join(found), " ".join(rest.split()), bool(balance >= 0))


def targets(text: str, ironic: int) -> tuple[int, int, int]:
    """What the three heads learn: irony, the literal sentiment, and the one that is meant."""
    literal = int(decompose(text).positive)
    return ironic, literal, literal ^ ironic


def fit_predict(
    name: str,
    texts: Sequence[str],
    labels: Sequence[int],
    unseen: Sequence[str],
    epochs: int,
    learning_rate: float,
    seed: int,
) -> np.ndarray:
    """Train on the sum of the three heads' losses, and give P(ironic) for `unseen`."""
    hub.import_transformers()
    import torch
    from torch import nn

    torch.manual_seed(seed)
    tokenizer, encoder = hub.load(name, "AutoModel", "a text encoder")
    size = encoder.config.hidden_size
    sentiments = nn.ModuleList(nn.Linear(size, 2) for _ in range(2))
    in_context = nn.ModuleList(nn.Linear(2 * size, WIDTH) for _ in range(2))
    conflict = nn.Linear(2 * WIDTH, 2)

    def logits(some: list[str]) -> list[Any]:
        literal, implied, _ = zip(*map(decompose, some), strict=True)
        whole, *channels = (
            encoders.pooled(tokenizer, encoder, list(part)) for part in (some, literal, implied)
        )
        met = [in_context[i](torch.cat([own, whole], 1)).relu() for i, own in enumerate(channels)]
        felt = [sentiments[i](own) for i, own in enumerate(channels)]
        return [conflict(torch.cat(met, 1)), *felt]

    def loss(rows: np.ndarray) -> Any:
        wanted = torch.tensor([targets(texts[row], labels[row]) for row in rows])
        found = logits([texts[row] for row in rows])
        return sum(map(nn.functional.cross_entropy, found, wanted.T))

    network = nn.ModuleList([encoder, sentiments, in_context, conflict])
    batches = encoders.shuffled_batches(tokenizer, texts, epochs, seed)
    encoders.train(network, loss, batches, learning_rate)
    return encoders.in_batches(lambda some: logits(some)[0].softmax(-1)[:, 1], unseen)
