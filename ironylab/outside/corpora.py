"""The two sarcasm benchmarks, and the logs of Lee et al. and Yao et al., from their own files."""

import csv
import json
import random
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ironylab.errors import StudyError
from ironylab.outside import public

NAMES = {"semeval": "SemEval-2018", "mustard": "MUStARD"}
TAG = r"(?i)#(?:irony|sarcasm|not)\b"  # the hashtags by which SemEval's tweets were found
CLAUDE = "Claude 3.5 Sonnet"
# The strategies that have public logs, as Lee et al.'s Table 1 names them and in full.
METHODS = {"io": "IO", "cot": "CoT", "coc": "CoC", "goc": "GoC", "boc": "BoC", "pmp": "PMP"}
LABELS = {"io": "Direct", "cot": "Chain of thought", "coc": "Chain of cues"}
LABELS |= {"goc": "Graph of cues", "boc": "Bag of cues", "pmp": "PMP"}
LOGS = {
    ("semeval", "GPT-4o"): "SemEval2018-Results-GPT4o.txt",
    ("semeval", "GPT-4o-mini"): "SemEval2018-Results.txt",
    ("mustard", "GPT-4o"): "MUSTARD_results-GPT4o.txt",
    ("mustard", "GPT-4o-mini"): "MUSTARD_reflection.txt",
}


def semeval(part: str = "input") -> pd.DataFrame:
    """Item, text and gold label: of `train`, or of the test set with `input` or `gold` text."""
    files = public.fetch("semeval2018")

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
    file = public.fetch("mustard")["sarcasm_data.json"]
    rows = []
    for item, entry in json.loads(file.read_text(encoding="utf-8")).items():
        speakers = [*entry["context_speakers"], entry["speaker"]]
        turns = zip(speakers, [*entry["context"], entry["utterance"]], strict=True)
        rows.append((item, "\n".join(f"{who}: {line}" for who, line in turns), entry["sarcasm"]))
    return pd.DataFrame(rows, columns=["item", "text", "gold"]).astype({"gold": int})


def benchmarks(names: Iterable[str], tweets: str = "input") -> dict[str, pd.DataFrame]:
    """Those of the named benchmarks that are at hand; a note tells of the others."""
    found = {}
    for name in names:
        if public.at_hand("semeval2018" if name == "semeval" else name):
            found[name] = semeval(tweets) if name == "semeval" else mustard()
    return found


def public_logs(benchmarks: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Every prediction in the logs that are at hand, by dataset, model, strategy and item."""
    readers = {"pmp-transcripts": pmp_logs, "sarcasmcue": claude_logs}
    logs = [
        read(benchmarks) for name, read in readers.items() if benchmarks and public.at_hand(name)
    ]
    columns = ["dataset", "model", "strategy", "item", "gold", "prediction"]
    return pd.concat(logs, ignore_index=True)[columns] if logs else pd.DataFrame(columns=columns)


def pmp_logs(benchmarks: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Each prediction in the authors' logs, with its item and the benchmark's own label."""
    files = public.fetch("pmp-transcripts")
    return pd.concat(
        read_log(files[name], benchmarks[dataset]).assign(dataset=dataset, model=model)
        for (dataset, model), name in LOGS.items()
        if dataset in benchmarks
    ).assign(strategy="pmp")


def claude_logs(benchmarks: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Claude 3.5 Sonnet's predictions under the five strategies that Yao et al. logged."""
    files = public.fetch("sarcasmcue")
    return pd.concat(
        read_answers(files[f"output_{strategy}_{dataset}.csv"], items).assign(
            dataset=dataset, model=CLAUDE, strategy=strategy
        )
        for dataset, items in benchmarks.items()
        for strategy in METHODS
        if strategy != "pmp"
    )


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
