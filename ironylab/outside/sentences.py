"""The findings of notebooks 10 and 11, as sentences built from their tables."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ironylab.outside import table1
from ironylab.outside.corpora import METHODS, NAMES
from ironylab.outside.studies import MATERIAL
from ironylab.prose import count, interval, listing, number, p_value

LEVEL = 0.05
WORDS = ["none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


def spelled(n: int) -> str:
    return WORDS[n] if n < len(WORDS) else str(n)


def some_of(k: int, n: int, noun: str) -> str:
    """k of n things, as one would say it. A verb in the past fits after it, whatever k is."""
    if n == 1:
        return f"the {noun}" if k else f"no {noun}"
    if n == 2 and k != 1:
        return f"both {noun}s" if k else f"neither {noun}"
    return f"all {spelled(n)} {noun}s" if k == n else f"{spelled(k)} of the {spelled(n)} {noun}s"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _span(values: pd.Series, digits: int = 2) -> str:
    low, high = number(values.min(), digits), number(values.max(), digits)
    return low if low == high else f"{low} to {high}"


def contrast(fit: pd.DataFrame) -> str:
    """The slope of the weather's mixed model."""
    slope = fit.set_index("term").loc["contrast"]
    if pd.isna(slope["estimate"]):
        return f"The effect of contrast between sky and remark has no estimate ({slope['status']})."
    caveat = "" if slope["status"] == "ok" else f" The fit is in doubt ({slope['status']})."
    return (
        "Each step of contrast between sky and remark changed the log-odds of hearing irony by "
        f"{number(slope['estimate'])} (SE {slope['se']:.2f}; {p_value(slope['p'])}).{caveat}"
    )


def agreement(table: pd.DataFrame) -> list[str]:
    """A sentence for each model of `beside.as_one_more_rater`."""
    found = []
    for model, rows in table.set_index("who").groupby("model"):
        r, gap = rows["r"], rows.loc["person − model"]
        own = f"{model} gave every reply the same rating"
        if pd.notna(r["the model"]):
            own = f"{model} at r = {number(r['the model'])} (their difference: "
            own += f"{interval(gap['ci_low'], gap['ci_high'])})"
        found.append(
            f"On {gap['replies']} sampled replies, a person agreed with the other people at "
            f"r = {number(r['a person'])}, and {own}."
        )
    return found


def behind(table: pd.DataFrame) -> str:
    """How many models of `beside.as_one_more_rater` did clearly worse than a person, as a title."""
    worse = table.loc[table["who"] == "person − model", "ci_low"] > 0
    who = some_of(int(worse.sum()), len(worse), "model")
    return f"{capital(who)} agreed with the people clearly less than a person did"


def readier(table: pd.DataFrame) -> str:
    """How many models of `beside.against_people` were clearly readier than people to say yes."""
    models = table[table["kind"] == "model"]
    return some_of(int((models["c_minus_people_high"] < 0).sum()), len(models), "model")


def leans(table: pd.DataFrame, material: str) -> str:
    """Which models differed from the people in criterion, and which in sensitivity."""
    people, models = table[table["kind"] == "human"].iloc[0], table[table["kind"] == "model"]

    def differed(gap: str, below: str, above: str) -> str:
        sides = {below: models[f"{gap}_high"] < 0, above: models[f"{gap}_low"] > 0}
        clauses = [
            f"{listing(models['rater'][side])} {'was' if side.sum() == 1 else 'were'} clearly {how}"
            for how, side in sides.items()
            if side.any()
        ]
        return ", while ".join(clauses) or "no model clearly differed from them"

    perfect = table["rater"][table["false_alarms"] == 0]
    caveat = f" The values for {listing(perfect)} rest on a correction for no false alarms."
    return (
        f"On the {material}, people had d′ = {number(people['d_prime'])} and c = "
        f"{number(people['criterion'])}. In criterion, "
        f"{differed('c_minus_people', 'readier to say yes', 'slower to say yes')}. In sensitivity, "
        f"{differed('d_minus_people', 'worse', 'better')}.{caveat * bool(len(perfect))}"
    )


def readiness(table: pd.DataFrame) -> str:
    """Whether the models of `outside_sdt.csv` say yes sooner than people, as a clause."""
    first, *rest = (
        (readier(rows), MATERIAL[name]) for name, rows in table.groupby("dataset", sort=False)
    )
    others = "".join(f"; in {material}, {models} clearly did" for models, material in rest)
    return f"{first[0]} heard irony in {first[1]} more readily than people{others}"


def paper_lead(lead: pd.DataFrame) -> list[str]:
    """Whether Lee et al.'s main claim holds on the rescored logs; nothing without them."""
    if lead.empty:
        return []
    ahead = lead["accuracy"] > lead["its_accuracy"]
    verdict = "holds" if ahead.all() else "holds in part" if ahead.any() else "does not hold"
    scores = [
        f"{row.accuracy:.1f}% on {NAMES[row.dataset]} (against {row.its_accuracy:.1f}%; "
        f"{p_value(row.p)})"
        for row in lead.itertuples()
    ]
    return [
        f"Lee et al.'s claim that GPT-4o with PMP is the most accurate row of their Table 1 "
        f"{verdict}: rescored and set against the best other row, it scores {listing(scores)}."
    ]


def discrepancies(rescored: pd.DataFrame) -> list[str]:
    """How many logs give the printed accuracy, and then one sentence for each cause of a gap."""
    same = some_of(int(rescored["accuracy_agrees"].sum()), len(rescored), "public log")
    found = [f"Rescoring gave the printed accuracy for {same}."]
    rows = rescored.assign(gap=rescored["accuracy"] - rescored["accuracy_printed"])
    copied = rows[rows["verdict"] == table1.REPEATED]
    if len(copied):
        side = "higher" if (copied["gap"] > 0).all() else "away from them"
        found.append(
            f"For {listing(copied['model'].unique())} under "
            f"{listing(copied['strategy'].map(METHODS).unique())}, the table repeats another "
            "model's scores, which looks like a slip in copying; the logs' accuracies are "
            f"{_span(copied['gap'].abs(), 1)} points {side}."
        )
    for row in rows[rows["verdict"].isin([table1.BALANCED, table1.UNKNOWN])].itertuples():
        cause = ", which is the log's balanced accuracy" * (row.verdict == table1.BALANCED)
        found.append(
            f"{row.model} with {METHODS[row.strategy]} scores {row.accuracy:.2f}% on "
            f"{NAMES[row.dataset]} where {row.accuracy_printed:.2f}% is printed{cause}."
        )
    other = rows[~rows["macro_f1_agrees"] & (rows["verdict"] != table1.REPEATED)]
    if len(other):
        gap = other["macro_f1"] - other["macro_f1_printed"]
        side = "higher than printed" if (gap > 0).all() else "away from the printed one"
        near = int(((other["f1_ironic"] - other["macro_f1_printed"]).abs() < 0.3).sum())
        hint = f"; in {near} of them, the printed value is within 0.3 of the ironic class's own F1"
        found.append(
            f"In {count(len(other), 'log')} under "
            f"{listing(other['strategy'].map(METHODS).unique())}, "
            f"macro-F1 is {_span(gap.abs(), 1)} points {side}{hint * bool(near)}."
        )
    return found


def hashtags(rule: pd.DataFrame) -> list[str]:
    return [
        f"On the SemEval text in the logs, the hashtag alone scores {row.rule:.1f}% and GPT-4o "
        f"with PMP {row.gpt_4o:.1f}% (McNemar {p_value(row.p)}). The baselines that we can check "
        "saw the same hashtags, so the comparison of prompts is even, but the scores may overstate "
        "how well irony is heard."
        for row in rule.itertuples()
    ]


def pairs_apart(pairs: pd.DataFrame, measure: str) -> str:
    """How many of `scores.strategy_pairs` differ in a measure, after Holm's correction."""
    p = pairs.loc[pairs["measure"] == measure, "p_holm"]
    return some_of(int((p < LEVEL).sum()), len(p), "pair")


def _apart(pairs: pd.DataFrame, *measures: str) -> str:
    names = {"criterion": "c", "d_prime": "d′", "accuracy": "accuracy"}
    clear = pairs.loc[pairs["p_holm"] < LEVEL, "measure"].tolist()
    first, *rest = measures
    others = [f"{spelled(clear.count(measure))} in {names[measure]}" for measure in rest]
    return listing([f"{pairs_apart(pairs, first)} clearly differed in {names[first]}", *others])


def strategy_split(rescored: pd.DataFrame, pairs: pd.DataFrame) -> list[str]:
    """For each model and benchmark with several strategies, how far they part in each measure."""
    logs = rescored.groupby(["dataset", "model"])
    return [
        f"{model}'s strategies on {NAMES[dataset]} gave d′ of {_span(own['d_prime'])} and c of "
        f"{_span(own['criterion'])}; {_apart(rows, 'criterion', 'd_prime', 'accuracy')}."
        for (dataset, model), rows in pairs.groupby(["dataset", "model"], sort=False)
        for own in [logs.get_group((dataset, model))]
    ]


def what_prompts_move(pairs: pd.DataFrame) -> str:
    return (
        f"In {listing(pairs['model'].unique())}'s public logs, "
        f"{pairs_apart(pairs, 'criterion')} of prompts clearly differed in how readily it said "
        f"“sarcastic”, and {pairs_apart(pairs, 'd_prime')} in how well it told sarcasm from "
        "sincerity."
    )


def own_runs(scores: pd.DataFrame, pairs: pd.DataFrame, labels: Mapping[str, str]) -> list[str]:
    """A sentence for each rater and benchmark of `scores.score_runs`."""
    found = []
    for (dataset, rater), rows in scores.groupby(["dataset", "rater"], sort=False):
        best = rows.loc[rows["accuracy"].idxmax()]
        text = (
            f"{rater} scored {'at best ' * (len(rows) > 1)}{best['accuracy']:.1f}% on "
            f"{count(best['n'], 'item')} of {NAMES[dataset]} ({labels[best['strategy']]}; 95% CI "
            f"{best['accuracy_low']:.1f} to {best['accuracy_high']:.1f})."
        )
        if len(rows) > 1:
            own = pairs[
                (pairs[["dataset", "rater", "other_rater"]] == [dataset, rater, rater]).all(axis=1)
            ]
            text += (
                f" {capital(some_of(int((rows['d_prime_low'] > 0).sum()), len(rows), 'run'))} had "
                "a d′ clearly above zero, and "
                f"{some_of(int((own['p_holm'] < LEVEL).sum()), len(own), 'pair')} "
                "differed in accuracy."
            )
        found.append(text)
    return found


def probes(table: pd.DataFrame, labels: Mapping[str, str]) -> list[str]:
    """A sentence for each model and strategy of `probes.probe`."""
    found = []
    names = {"delta_irony": "shift in irony", "d_prime": "d′", "kappa": "κ"}
    for (rater, strategy), rows in table.groupby(["rater", "strategy"], sort=False):
        measures = rows.set_index("measure").to_dict("index")
        parts = [_probed(names[name], measures[name]) for name in names if name in measures]
        yes = measures["said_yes"]
        found.append(
            f"{rater} ({labels[strategy]}) called {yes['estimate']:.0%} of the stories ironic"
            + f" ({p_value(yes['p'])} against the direct prompt)" * bool(pd.notna(yes["p"]))
            + f"; its {listing(parts)}" * bool(parts)
            + "."
        )
    return found


def repair(table: pd.DataFrame) -> str:
    """Whether any strategy of `probes.probe` made irony fall further in the hidden conditions."""
    tested = table[table["measure"] == "delta_irony"].dropna(subset="p")
    if tested.empty:
        return "Whether a prompt makes irony fall cannot be tested on these answers"
    lowered = int(((tested["p"] < LEVEL) & (tested["change"] < 0)).sum())
    who = some_of(lowered, len(tested), "prompt")
    return f"{capital(who)} made irony fall clearly further than the direct one did"


def dcnet(scores: pd.DataFrame, printed: pd.DataFrame) -> list[str]:
    """Our DC-Net's row of `scores.score_runs`, if there is one, beside the printed DC-Net's."""
    theirs = printed[printed["model"] == "DC-Net-RoBERTa"].iloc[0]
    return [
        f"Our DC-Net has an accuracy of {row.accuracy:.1f}% and a macro-F1 of {row.macro_f1:.1f}% "
        f"({row.macro_f1_low:.1f} to {row.macro_f1_high:.1f}), where Lee et al. quote "
        f"{theirs['accuracy']:.1f}% and {theirs['macro_f1']:.1f}% for DC-Net-RoBERTa."
        for row in scores[scores["strategy"] == "dcnet"].itertuples()
    ]


def _probed(name: str, row: Mapping[str, Any]) -> str:
    if row["status"] != "ok":
        return f"{name} says nothing ({row['status'].removeprefix('undefined: ')})"
    test = f"; {p_value(row['p'])} against the direct prompt" * bool(pd.notna(row["p"]))
    return f"{name} was {number(row['estimate'])} ({interval(row['ci_low'], row['ci_high'])}{test})"
