"""Text encoders by name: frozen, to embed a text, or fine-tuned, to classify it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from ironylab.llm import hub

BATCH = 32
MOST_TOKENS = 128


def embed(name: str, texts: Sequence[str]) -> np.ndarray:
    """Each text's `pooled` vector, at unit length."""
    tokenizer, model = hub.load(name, "AutoModel", "a text encoder")
    vectors = in_batches(lambda some: pooled(tokenizer, model, some), texts)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def fine_tune(
    name: str,
    texts: Sequence[str],
    labels: Sequence[int],
    unseen: Sequence[str],
    epochs: int,
    learning_rate: float,
    seed: int,
) -> np.ndarray:
    """Train all of an encoder and a new head, and give P(label 1) for `unseen`."""
    hub.import_transformers()
    import torch

    torch.manual_seed(seed)
    kind = "AutoModelForSequenceClassification"
    tokenizer, model = hub.load(name, kind, "a text encoder", num_labels=2)

    def loss(rows: np.ndarray) -> Any:
        batch = encode(tokenizer, [texts[row] for row in rows])
        return model(**batch, labels=torch.tensor([labels[row] for row in rows])).loss

    def probability(some: list[str]) -> Any:
        return model(**encode(tokenizer, some)).logits.softmax(-1)[:, 1]

    train(model, loss, shuffled_batches(tokenizer, texts, epochs, seed), learning_rate)
    return in_batches(probability, unseen)


def train(
    model: Any, loss: Callable[[np.ndarray], Any], batches: list[np.ndarray], learning_rate: float
) -> None:
    """A step of AdamW for each batch of rows, at a rate that warms up and then falls to zero."""
    import torch
    from transformers import get_linear_schedule_with_warmup

    optimiser = torch.optim.AdamW(model.parameters(), learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    model.train()
    for rows in tqdm(batches, desc="Training", mininterval=2):
        loss(rows).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.eval()


def shuffled_batches(
    tokenizer: Any, texts: Sequence[str], epochs: int, seed: int
) -> list[np.ndarray]:
    """Batches of texts of about one length, since padding costs as much as words do."""
    lengths = np.array([len(tokens) for tokens in tokenizer(list(texts))["input_ids"]])
    rng = np.random.default_rng(seed)
    order = []
    for _ in range(epochs):
        batches = _batches(lengths + rng.uniform(0, 4, len(texts)))
        order += [batches[number] for number in rng.permutation(len(batches))]
    return order


def _batches(lengths: np.ndarray) -> list[np.ndarray]:
    return np.array_split(np.argsort(lengths, kind="stable"), -(-len(lengths) // BATCH))


def encode(tokenizer: Any, texts: list[str]) -> Any:
    options = {"padding": True, "truncation": True, "max_length": MOST_TOKENS}
    return tokenizer(texts, return_tensors="pt", **options)


def pooled(tokenizer: Any, model: Any, texts: list[str]) -> Any:
    """For each text, the mean of its tokens' last hidden states."""
    batch = encode(tokenizer, texts)
    mask = batch["attention_mask"][..., None]
    return (model(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)


def in_batches(function: Callable[[list[str]], Any], texts: Sequence[str]) -> np.ndarray:
    import torch

    batches = _batches(np.array([len(text) for text in texts]))
    with torch.inference_mode():
        results = [function([texts[row] for row in rows]) for rows in batches]
    return torch.cat(results).numpy()[np.argsort(np.concatenate(batches))]
