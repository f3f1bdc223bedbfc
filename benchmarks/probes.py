"""The 140 English stories as calls, and their answers, by the code that notebook 02 uses."""

from pathlib import Path
from typing import Any

from ironylab.files.project import ROOT
from ironylab.files.tables import read_table
from ironylab.llm.prompts import Call, load_prompts, plan_calls
from ironylab.llm.query import Patience
from ironylab.llm.session import Session
from ironylab.study import Mode, load_study


def probes(
    model: str, settings: dict[str, Any], repeats: int = 1, mode: Mode = "json"
) -> list[Call]:
    design, items = load_study(), read_table(ROOT / "data" / "derived" / "stimuli.csv")
    prompts, english = load_prompts(design, [mode], "en"), items[items["language"] == "en"]
    return plan_calls(design, english, model, prompts, {"temperature": 0.0} | settings, repeats)


def ask(calls: list[Call], folder: Path, in_flight: int) -> list[Any]:
    session = Session({}, folder, patience=Patience(concurrency=in_flight))
    session.ask(calls)
    return [session.reply(call) for call in calls]
