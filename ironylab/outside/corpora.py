"""The two sarcasm benchmarks, and the logs of Lee et al. and Yao et al., from their own files."""

import csv
import json
import random
import re
from pathlib import Path

import pandas as pd

from ironylab.errors import StudyError
from ironylab.outside.public import public_files

CLAUDE = "Claude 3.5 Sonnet"
CLAUDES_STRATEGIES = ["io", "cot", "coc", "goc", "boc"]
PMP_LOGS = {
    "semeval": {
        "GPT-4o": "SemEval2018-Results-GPT4o.txt",
        "GPT-4o-mini": "SemEval2018-Results.txt",
    },
    "mustard": {"GPT-4o": "MUSTARD_results-GPT4o.txt", "GPT-4o-mini": "MUSTARD_reflection.txt"},
}


def read_benchmark(name: str, tweets: str = "input") -> pd.DataFrame:
    """Read a sarcasm benchmark from its public files.

    Parameters
    ----------
    name : {"semeval", "mustard"}
        SemEval-2018's test tweets, or MUStARD's lines, each after the turns before it.
    tweets : {"input", "gold"}
        SemEval's clean text, or that of its file of labels, which keeps #irony, #sarcasm and #not.

    Returns
    -------
    DataFrame
        ``dataset``, ``item``, ``text`` and ``gold`` (1 if ironic).

    Examples
    --------
    >>> from ironylab import outside
    >>> len(outside.read_benchmark("semeval"))  # doctest: +SKIP
    784
    """
    if name not in ("semeval", "mustard"):
        raise StudyError(f"There is no benchmark '{name}'; they are semeval and mustard.")
    return (semeval(tweets) if name == "semeval" else mustard()).assign(dataset=name)


def semeval(part: str = "input") -> pd.DataFrame:
    """Item, text and gold label: of `train`, or of the test set with `input` or `gold` text."""
    files = public_files("semeval2018")

    def read(name: str) -> pd.DataFrame:
        file = next(path for key, path in files.items() if name in key)
        table = pd.read_csv(file, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, na_filter=False)
        names = {"tweet index": "item", "label": "gold", "tweet text": "text"}
        return table.rename(columns=lambda column: names[column.lower()])

    labels = read("train" if part == "train" else "gold")[["item", "gold"]].astype({"gold": int})
    tweets = read(part)[["item", "text"]].merge(labels, validate="one_to_one")
    if part == "train":  # a removed #irony left its spaces, which RoBERTa would learn as the cue
        tweets["text"] = tweets["text"].str.split().str.join(" ")
    return tweets


def mustard() -> pd.DataFrame:
    """Item, gold label, and the dialogue up to and with the line in question."""
    file = public_files("mustard")["sarcasm_data.json"]
    rows = []
    for item, entry in json.loads(file.read_text(encoding="utf-8")).items():
        speakers = [*entry["context_speakers"], entry["speaker"]]
        turns = zip(speakers, [*entry["context"], entry["utterance"]], strict=True)
        dialogue = "\n".join(f"{who}: {line}" for who, line in turns)
        rows.append((item, dialogue, entry["sarcasm"]))
    return pd.DataFrame(rows, columns=["item", "text", "gold"]).astype({"gold": int})


def read_logs(items: pd.DataFrame) -> pd.DataFrame:
    """Read Lee et al.'s logs of GPT-4o and GPT-4o-mini, and Yao et al.'s of Claude 3.5 Sonnet.

    Parameters
    ----------
    items : DataFrame
        Whole benchmarks, from ``read_benchmark``. The logs are matched to them by order.

    Returns
    -------
    DataFrame
        ``dataset``, ``model``, ``strategy``, ``item``, ``gold`` and ``prediction`` (1 or 0).

    Examples
    --------
    >>> from ironylab import outside
    >>> outside.read_logs(outside.read_benchmark("mustard"))["model"].nunique()  # doctest: +SKIP
    3
    """
    lee, yao = public_files("pmp-transcripts"), public_files("sarcasmcue")
    logs = []
    for dataset, benchmark in items.groupby("dataset", sort=False):
        for model, name in PMP_LOGS[dataset].items():
            log = read_log(lee[name], benchmark)
            logs.append(log.assign(dataset=dataset, model=model, strategy="pmp"))
        for strategy in CLAUDES_STRATEGIES:
            log = read_answers(yao[f"output_{strategy}_{dataset}.csv"], benchmark)
            logs.append(log.assign(dataset=dataset, model=CLAUDE, strategy=strategy))
    columns = ["dataset", "model", "strategy", "item", "gold", "prediction"]
    return pd.concat(logs, ignore_index=True)[columns]


def read_answers(path: Path, items: pd.DataFrame) -> pd.DataFrame:
    """Yao et al.'s tables name no item. They are in the benchmark's order, if the labels agree."""
    table = pd.read_csv(path)
    _confirm(table["Label"].tolist(), items, path)
    said = table["label_pred" if "label_pred" in table else "pred"]
    return items[["item", "gold"]].assign(prediction=said.to_numpy(float))


def read_log(path: Path, items: pd.DataFrame) -> pd.DataFrame:
    """The logs name no item. Their order is a seeded shuffle, which their labels must confirm."""
    text = path.read_text(encoding="utf-8", errors="replace")
    records = re.findall(r"^Judgement: (YES|NO)\s+^ANSWER: (\w+)", text, re.M)
    ordered = items.iloc[random.Random(42).sample(range(len(items)), len(items))]
    _confirm([int(label in ("1", "True")) for _, label in records], ordered, path)
    return ordered[["item", "gold"]].assign(prediction=[float(p == "YES") for p, _ in records])


def _confirm(labels: list[int], items: pd.DataFrame, path: Path) -> None:
    if labels != items["gold"].tolist():
        raise StudyError(f"The labels in {path.name} are not the benchmark's; fetch both again.")
