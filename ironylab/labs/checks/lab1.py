"""Lab 1: irony, lies and common ground."""

import re
from typing import Any

import pandas as pd
import seaborn as sns

from ironylab.labs import data
from ironylab.labs.assumptions import BASELINE
from ironylab.labs.checks.hints import Check, Hint, as_number, as_texts, behaves, choices, plotted

OUTCOMES = [f"outcome_{grade}" for grade in range(5)]
GRADES = ["opening", *OUTCOMES, "to_partner", "remark"]
CUES = ["however_outcome_3", "scare_quoted_remark"]
MECHANISMS = ["echo", "both_know", "meets_outsider", "outsider_unaware", "to_outsider"]
MECHANISMS += ["meets_judge", "stakes", "motive", "to_judge"]
GIVEAWAY = re.compile(r"\b(iron(y|ic\w*)|sarcas\w+|jokingly|mockingly|lie[sd] to|lying to)\b", re.I)
SCARE = "['‘’]"


def three_readings(readings: Any) -> str:
    key = {
        "A": ("lie", "Could this hearer find the praise out? Does the speaker want that?"),
        "B": ("sincere", "How did things go, and does the remark fit?"),
        "C": ("ironic", "The hearer was there. Could the speaker hope to fool them?"),
    }
    choices("readings", readings, ["sincere", "ironic", "lie"], key)
    return "The same words do three jobs. Only the facts and the hearer changed."


def what_separates(ironist: Any, liar: Any) -> str:
    hints = {
        "belief": "The question is what the speaker thinks in private, not what is said.",
        "intent": "Would this speaker be pleased or dismayed to be believed?",
    }
    for name, given, condition in [
        ("ironist", ironist, BASELINE),
        ("liar", liar, "explicit_lie"),
    ]:
        signal = data.study().conditions[condition].signal
        key = {task: ("yes" if task in signal else "no", hint) for task, hint in hints.items()}
        choices(name, given, ["yes", "no"], key)
    return "They believe the same thing. Only the intent tells irony from a lie."


def _parts(name: str, given: Any, keys: list[str]) -> dict[str, str]:
    parts = as_texts(name, given, keys)
    for part, text in parts.items():
        if word := GIVEAWAY.search(text):
            raise Hint(f"`{part}` says '{word[0]}', which tells the reader the answer. Cut it.")
        if part.startswith("to_") and not text.endswith((":", ",")):
            raise Hint(f"`{part}` leads up to the remark, so end it with a colon.")
        if not re.search(r"[.!?:,]['’\"”]?$", text):
            raise Hint(f"`{part}` will run into the next part: end it with a punctuation mark.")
    return parts


def five_grades(grades: Any) -> str:
    parts = _parts("grades", grades, GRADES)
    if re.search('["“”]', parts["remark"]):
        raise Hint("Write only the words of the `remark`; its quotation marks are added for you.")
    if len({parts[name].lower() for name in OUTCOMES}) < len(OUTCOMES):
        raise Hint("Two outcomes are the same. Each must be a little worse than the one before.")
    if parts["opening"] in set(data.table("parts")["text"]):
        raise Hint("That is the example's `opening`. Invent a situation of your own.")
    return (
        "The form is sound. Ask a neighbour: is the remark praise, and each outcome worse than the "
        "one before?"
    )


def surface_cues(grades: Any, cues: Any) -> str:
    plain, marked = as_texts("grades", grades, GRADES), as_texts("cues", cues, CUES)
    outcome, remark, scared = plain["outcome_3"], plain["remark"], marked["scare_quoted_remark"]
    lowered = outcome[0].lower() + outcome[1:]  # unless it begins with a name
    if marked["however_outcome_3"] not in (f"However, {lowered}", f"However, {outcome}"):
        raise Hint(
            f"`however_outcome_3` is `However, ` and then, letter for letter: `{outcome}` Only its "
            "first letter may become small. With any other change, we could not tell which one "
            "moved the ratings."
        )
    same = re.sub(SCARE, "", scared) == re.sub(SCARE, "", remark)
    quoted = re.search(rf"(?<!\w){SCARE}([\w-]+)[.,!?]?{SCARE}(?!\w)", scared)
    if not (same and quoted and len(scared) == len(remark) + 2):
        raise Hint(
            "`scare_quoted_remark` adds single quotation marks round one word, and nothing else, "
            f"to: `{remark}`"
        )
    return f"Each cue changes only how the text looks. Is '{quoted[1]}' your word of praise?"


def six_mechanisms(grades: Any, mechanisms: Any) -> str:
    parts = as_texts("grades", grades, GRADES) | _parts("mechanisms", mechanisms, MECHANISMS)
    examples = set(data.table("parts")["text"].str.replace('"', "'"))
    for name in MECHANISMS:
        if parts[name].replace('"', "'") in examples and name != "motive":
            raise Hint(f"`{name}` is the example's. Write it for your own characters.")
        if list(parts.values()).count(parts[name]) > 1:
            raise Hint(f"`{name}` is the same as another part. Each has a job of its own.")
    return (
        "The form is sound. Ask a neighbour: does the echo use the remark's praise? Could the "
        "outsider or the judge know what happened?"
    )


def one_scale(rescale: Any) -> str:
    hint = (
        "Move the scale to start at 0, and divide by its number of steps. Python divides before it "
        "subtracts, unless you use brackets."
    )
    behaves("rescale", rescale, [(1,), (4,), (7,), (2,)], lambda rating: (rating - 1) / 6, hint)
    return "The middle of the scale, 4, is now 0.5: no lean either way."


def steepest_step(curve: pd.Series, steepest: Any) -> str:
    grade, steps = as_number("steepest", steepest), curve.diff().dropna()
    # The table shows two decimals, so steps that it cannot tell apart are equally right.
    best = steps.index[steps >= steps.max() - 0.02]
    if grade in best:
        return f"From grade {grade - 1:g} to {grade:g}, the mean changes by {steps[grade]:+.2f}."
    raise Hint("Subtract each mean from the next one. The largest step ends at grade 1, 2, 3 or 4.")


def own_scatter(pairs: pd.DataFrame, mechanism_plot: Any) -> str:
    title = "Irony against intent, a dot for each condition"
    hint = 'Draw the table `pairs`, with `x="intent"` and `y="irony"`.'
    columns = {"x": "intent", "y": "irony", "hue": "version"}
    plotted("mechanism_plot", mechanism_plot, sns.scatterplot, pairs, title, hint, **columns)
    return "Do the dots slope down? Lab 3 asks whether a language model's do."


CHECKS: dict[str, Check] = {
    "1.1": three_readings,
    "1.2": what_separates,
    "1.3": five_grades,
    "1.4": surface_cues,
    "1.5": six_mechanisms,
    "1.6": one_scale,
    "1.7": steepest_step,
    "1.8": own_scatter,
}
