"""Lab 3: do models reason as we do?"""

from functools import partial
from typing import Any

import pandas as pd
import seaborn as sns
from scipy.special import expit, logit

from ironylab.analysis.decoupling import HALFWAY
from ironylab.labs import claims, data
from ironylab.labs.assumptions import BASELINE
from ironylab.labs.checks.hints import Check, Hint, behaves, choices, near, plotted
from ironylab.llm.prompts import QUESTION, STORY, TASKS
from ironylab.prose import listing


def fixed_or_random(roles: Any) -> str:
    key = {
        "condition": ("fixed", "We chose these very conditions, and want the effect of each."),
        "story": ("random", "Do we care about the opera, or about stories like it?"),
        "participant": ("random", "Would other people have served the study as well?"),
        "human or model": ("fixed", "These two groups are what the study compares."),
    }
    choices("roles", roles, ["fixed", "random"], key)
    return "Stories are a sample just as people are, and ten is a small one."


def total_effect(effects: pd.DataFrame, effect_on_models: Any, rating_of_lie: Any) -> str:
    total = effects.loc["irony"].sum()
    hint = "In the row for irony, add the interaction to the effect on people."
    near("effect_on_models", effect_on_models, total, hint)
    rating = expit(logit(0.94) + total)
    hint = "Take `logit(0.94)`, add the effect on models, and put the sum through `expit`."
    near("rating_of_lie", rating_of_lie, rating, hint)
    return f"An effect of {total:.2f} in log-odds moves this rating only to {rating:.2f}."


def one_arrow(means: pd.DataFrame, shift_in_intent: Any, shift_in_irony: Any) -> str:
    shifts = means.loc["explicit_lie"] - means.loc[BASELINE]
    for task, given in [("intent", shift_in_intent), ("irony", shift_in_irony)]:
        hint = f"In the column {task}, work out `explicit_lie` minus `{BASELINE}`."
        near(f"shift_in_{task}", given, shifts[task], hint)
    return "These two numbers are the tip of one arrow in the next picture."


def coupling(kappa: Any) -> str:
    cases = [(0.5, -0.25), (0.8, -0.1), (0.4, 0.1)]
    hint = "Divide the shift in irony by the shift in intent, and change the sign."
    behaves("kappa", kappa, cases, lambda intent, irony: -irony / intent, hint)
    return "A diagonal arrow has κ = 1, and a flat one κ = 0."


def three_raters(diagnoses: Any) -> str:
    key = {
        "intent +0.70, irony -0.03": ("decoupled", "It sees the intent. Does its irony follow?"),
        "intent +0.01, irony 0.00": (
            "unmoved",
            "Its κ is 0, but did it notice the intent at all? If not, there is nothing to couple.",
        ),
        "intent +0.40, irony -0.35": ("coupled", "Work out κ. Is it nearer to 1 or to 0?"),
    }
    choices("diagnoses", diagnoses, ["coupled", "decoupled", "unmoved"], key)
    return "Decoupling is a long flat arrow. No arrow at all is a different failure."


def own_prompt(prompt: Any) -> str:
    if not isinstance(prompt, str):
        raise Hint('Write the prompt as text, between `"""` and `"""`.')
    if prompt.count(STORY) != 1:
        raise Hint(f"Write `{STORY}`, braces and all, once, where the story should go.")
    if QUESTION in prompt:
        raise Hint(f"Leave out `{QUESTION}`; all the questions come in through `{TASKS}`.")
    absent = [task.key for task in data.study().tasks.values() if task.key not in prompt]
    if absent and TASKS not in prompt:
        raise Hint(
            f"Write `{TASKS}` where the questions go, or name {listing(absent, 2)} yourself."
        )
    if "json" not in prompt.lower():
        raise Hint("Ask for the reply as JSON, or you will get an essay that no program can read.")
    if prompt.strip() == data.wording("prompt"):
        raise Hint("That is our prompt. Change one thing that you expect to matter.")
    return "The form is sound. Does it ask for numbers from 0 to 1? A model will show the rest."


def _verdict(name: str, given: Any, table: pd.DataFrame, measure: str, below: float) -> str:
    row, right = table.iloc[0], claims.verdicts(table, measure, below).iloc[0]
    ends = f"{row[f'{measure}_low']:.2f} to {row[f'{measure}_high']:.2f}"
    advice = f"The status is ok, so read the interval ({ends}). Where does it lie against {below}?"
    if right == "untestable":
        advice = "Read the status first. Unless it is ok, the numbers beside it are no evidence."
    choices(name, {name: given}, claims.VERDICTS, {name: (right, advice)})
    return f"The claim is {right} for {row['panel']}. That says nothing of other models."


def claim_of_bias(bias: pd.DataFrame, verdict_on_bias: Any) -> str:
    return _verdict("verdict_on_bias", verdict_on_bias, bias, "criterion", 0)


def claim_of_decoupling(decoupling: pd.DataFrame, verdict_on_kappa: Any) -> str:
    return _verdict("verdict_on_kappa", verdict_on_kappa, decoupling, "kappa", HALFWAY)


def own_lines(ends: pd.DataFrame, lie_plot: Any) -> str:
    title = "From plain irony to a lie, with 95% intervals over stories"
    hint = 'Draw the table `ends`, with `x="condition"`, `y="rating"` and `hue="task"`.'
    columns = {"x": "condition", "y": "rating", "hue": "task"}
    means = partial(sns.pointplot, errorbar=None)
    plotted("lie_plot", lie_plot, means, ends, title, hint, **columns)
    lie_plot.set_ylim(-0.04, 1.04)  # the whole scale, so that a small rise looks small
    return "Look where each line starts: from yes to more yes is not a change of mind."


CHECKS: dict[str, Check] = {
    "3.1": fixed_or_random,
    "3.2": total_effect,
    "3.3": one_arrow,
    "3.4": coupling,
    "3.5": three_raters,
    "3.6": own_prompt,
    "3.7": claim_of_bias,
    "3.8": claim_of_decoupling,
    "3.9": own_lines,
}
