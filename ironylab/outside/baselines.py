"""Classifiers that learn from SemEval's training tweets: a tensor of cues, an encoder, DC-Net."""

import re
import unicodedata
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

from ironylab.llm import hub
from ironylab.outside import corpora, dcnet, encoders
from ironylab.outside.asking import recorded

LINKS = r"http\S+|@\w+"
STYLE = (
    r"[!?]{2,}|!|\?|\.{2,}|\b[A-Z]{2,}\b|\w*(\w)\1\1\w*|\"[^\"]*\""
    r"|(?i:\b(so|such|just|really|totally|oh|yeah|wow|always|never)\b)"
)
FEELINGS = ["love", "great", "fun", "happy", "thanks", "hate", "awful", "sad", "angry", "lol"]


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z']+", re.sub(LINKS, " ", text.lower()))


def cues(text: str, feeling_words: Collection[str]) -> dict[str, str]:
    """A text's marks of style, its plain words, and its words of feeling with its emoji."""
    style = [match[0] for match in re.finditer(STYLE, re.sub(LINKS, " ", text))]
    feeling = [word for word in words_of(text) if word in feeling_words]
    feeling += [unicodedata.name(c).lower() for c in text if unicodedata.category(c) == "So"]
    return {
        "linguistic": " ".join(style),
        "contextual": " ".join(word for word in words_of(text) if word not in feeling_words),
        "emotional": " ".join(feeling + re.findall(r"[:;]-?[()DP]", text)),
    }


def fuse(*vectors: Any) -> np.ndarray:
    """Row by row, the outer product of three vectors that each have a 1 appended."""
    padded = [np.column_stack([v, np.ones(len(v))]) for v in vectors]
    return np.einsum("ni,nj,nk->nijk", *padded).reshape(len(padded[0]), -1)


def tensor_of_cues(
    name: str,
    texts: list[str],
    labels: list[int],
    unseen: list[str],
    width: int,
    closeness: float,
    seed: int,
) -> np.ndarray:
    """P(ironic) from a logistic regression on the fused cues, embedded by a frozen encoder.

    Each kind of cue keeps `width` principal components. A word is one of feeling if its cosine
    with one of `FEELINGS` is above `closeness`.
    """
    from sklearn.decomposition import PCA  # slow to import, and a replay needs none of it
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV

    n = len(texts)
    texts = texts + unseen
    vocabulary = np.array(sorted(set(words_of(" ".join(texts)))))
    feelings, words = np.split(encoders.embed(name, [*FEELINGS, *vocabulary]), [len(FEELINGS)])
    feeling_words = set(vocabulary[(words @ feelings.T).max(axis=1) > closeness])

    found = pd.DataFrame([cues(text, feeling_words) for text in texts]).replace("", "none")
    vectors = []
    for kind in found:
        embedded = encoders.embed(name, found[kind].tolist())
        components = PCA(width, random_state=seed).fit(embedded[:n])
        vectors.append(components.transform(embedded))
    tensors = fuse(*vectors)
    head = GridSearchCV(LogisticRegression(max_iter=2000), {"C": [0.1, 1, 10]}, cv=3)
    return head.fit(tensors[:n], labels).predict_proba(tensors[n:])[:, 1]


LEARNERS: dict[str, Callable[..., np.ndarray]] = {
    "toc": tensor_of_cues,
    "encoder": encoders.fine_tune,
    "dcnet": dcnet.fit_predict,
}


def train_baseline(method: str, name: str = "", **choices: Any) -> pd.DataFrame:
    """Train a classifier on SemEval's training tweets, and predict its clean test tweets.

    Parameters
    ----------
    method : {"toc", "encoder", "dcnet"}
        The tensor of cues, a fine-tuned encoder, or DC-Net.
    name : str, optional
        The encoder's Hugging Face id or folder. Without one, our recorded predictions are replayed.
    **choices
        ``seed``; and ``width`` and ``closeness`` for "toc", or ``epochs`` and ``learning_rate``.

    Returns
    -------
    DataFrame
        ``dataset``, ``item``, ``rater``, ``strategy`` (the method), ``probability`` and
        ``prediction``.

    Examples
    --------
    >>> from ironylab import outside
    >>> len(outside.train_baseline("dcnet"))
    784
    """
    if not name:
        found = recorded("baseline_predictions")
        return found[found["strategy"] == method]
    train, test = corpora.semeval("train"), corpora.semeval()
    learn = LEARNERS[method]
    learnt = learn(name, list(train["text"]), list(train["gold"]), list(test["text"]), **choices)
    p = learnt.round(4)
    return test[["item"]].assign(
        dataset="semeval",
        rater=name.split("/")[-1],
        model_version=hub.version(name),
        strategy=method,
        probability=p,
        prediction=1.0 * (p > 0.5),
        source="collected",
    )
