"""From the calls that were planned and the response logs to a table of ratings."""

import pandas as pd

from ironylab.llm.chains import Chain
from ironylab.llm.parse import Reading, read_json, read_yes_no
from ironylab.llm.session import Session
from ironylab.llm.strategies import DIRECT
from ironylab.ratings import STANDARD, WAYS
from ironylab.study import Study

COLUMNS = ["rater", "mode", "strategy", "prompt", "way", "language", "story", "condition", "task"]
COLUMNS += ["repeat", "rating", "missing_reason", "temperature", "model_version"]


def read_ratings(design: Study, chains: list[Chain], session: Session) -> pd.DataFrame:
    """One row for each task of each chain's last call. This reads the logs and calls nothing."""
    rows = []
    for chain in chains:
        call = chain.answer
        temperature = ""
        version = ""
        entry = chain.entry(session)
        if entry is None:
            readings = [Reading(None, chain.why_missing(session))] * len(call.tasks)
        else:
            temperature = "refused" if entry["dropped"] else f"{entry['request']['temperature']:g}"
            version = entry["model_version"] or ""
            if call.mode == "json":
                readings = read_json(entry["reply"], [design.tasks[t].key for t in call.tasks])
            else:
                readings = [read_yes_no(entry["reply"])]
        way = WAYS[call.mode] if chain.strategy.name == DIRECT else chain.strategy.label
        if call.prompt != STANDARD:
            way += f", {call.prompt}"
        how = (call.rater, call.mode, chain.strategy.name, call.prompt, way)
        item = (*how, call.language, call.story, call.condition)
        rows += [
            (*item, task, call.repeat, *reading, temperature, version)
            for task, reading in zip(call.tasks, readings, strict=True)
        ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"rating": float, "repeat": int})
