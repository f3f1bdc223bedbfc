"""The paper's main conclusions, and the places where its numbers disagree, grouped by cause."""

import pandas as pd

from ironylab.audit.counts import beside_people, surplus
from ironylab.audit.ledger import Claim
from ironylab.audit.paper import Paper
from ironylab.prose import count, number

NO_FALSE_ALARM = "no false alarm"
SCORING = "two counts of right answers"
WORDING = "two senses of aggressive"
WORDS = ["no", "one", "two", "three", "four", "five"]


def span(values: pd.Series, digits: int = 2) -> str:
    return " to ".join(dict.fromkeys(number(end, digits) for end in (values.min(), values.max())))


def conclusions(paper: Paper) -> list[Claim]:
    """The findings of the abstract and Section 4 that rest on printed numbers.

    One holds only if it does both as printed and as recomputed, so that no discrepancy decides it.
    """
    return [*_accuracy(paper), *_detection(paper), _decoupling(paper)]


def _accuracy(paper: Paper) -> list[Claim]:
    lead = paper.lead()
    return [
        Claim(
            claim,
            "Section 3.1",
            f"by {span(ahead['text'], 1)} points",
            f"by {span(ahead['table_3'], 1)} points",
            ahead.gt(0).all(axis=None),
            "printed in the text; recomputed from Table 3",
        )
        for claim, ahead in [
            ("People judge irony more accurately than the models", -lead.loc[["irony"]]),
            ("The models are more accurate on the four other tasks", lead.drop("irony")),
        ]
    ]


def _detection(paper: Paper) -> list[Claim]:
    models = beside_people(paper.sdt)
    # The paper speaks of the models as a group, on all tasks: it does not say each model.
    means = models.groupby("task")[["printed_d_prime", "d_prime", "human_d_prime"]].mean()
    above = means.drop(columns="human_d_prime").ge(means["human_d_prime"], axis=0)
    singly = models["d_prime"] >= models["human_d_prime"]
    irony = models[models["task"] == "irony"]
    criteria = irony[["printed_criterion", "criterion"]]
    people = number(irony["human_criterion"].iloc[0])
    sensitive = [f"higher mean d′ on {above[c].sum()} of {len(above)} tasks" for c in above]
    ready = [f"c = {span(criteria[c])} against {people}" for c in criteria]
    return [
        Claim(
            "The models are at least as sensitive as people",
            "Section 3.1",
            printed=sensitive[0],
            recomputed=sensitive[1],
            holds=above.all(axis=None),
            remark=f"taken singly, in {singly.sum()} of {len(models)} rows",
        ),
        Claim(
            "The models are readier than people to call a remark ironic",
            "Section 3.1",
            printed=ready[0],
            recomputed=ready[1],
            holds=criteria.lt(irony["human_criterion"], axis=0).all(axis=None),
        ),
    ]


def _decoupling(paper: Paper) -> Claim:
    lie = paper.lie()
    people, models = lie.loc["human"], lie.loc["model"]
    return Claim(
        "The models see a liar's intent, yet lower their irony rating less",
        "Section 3.3",
        f"β = {number(models['irony'])} against {number(people['irony'])}",
        f"κ = {number(models['kappa'])} against {number(people['kappa'])}",
        models["intent"] >= people["intent"] > 0 and models["irony"] > people["irony"],
        "for the explicit lie, the one condition with all four effects printed; κ is our summary",
    )


def leanings(paper: Paper) -> pd.DataFrame:
    """For each task, how many models lean to yes, and how many lean further to no than people."""
    models = beside_people(paper.sdt)
    signs = {
        "models": models["criterion"].notna(),
        "c_below_0_as_printed": models["printed_criterion"] < 0,
        "c_below_0_recomputed": models["criterion"] < 0,
        "c_above_people": models["criterion"] > models["human_criterion"],
    }
    return pd.DataFrame(signs).groupby(models["task"], sort=False).sum()


def discrepancies(paper: Paper) -> dict[str, str]:
    """For each cause of disagreement between the printed numbers, a sentence with its size."""
    found = {}
    if len(rows := paper.sdt[~paper.sdt["agrees"]]):
        all_without = rows["false_alarms"].eq(0).all()
        found[NO_FALSE_ALARM if all_without else "d′ and c"] = (
            f"In {len(rows)} of the {len(paper.sdt)} rows of the paper's Table 3"
            f"{', each without a false alarm,' if all_without else ','} d′ is printed as "
            f"{span(rows['printed_d_prime'])} where the rates give {span(rows['d_prime'])}."
        )
    gaps = surplus(paper.sdt, paper.accuracy, paper.odds)
    people, models = gaps[gaps["group"] == "Human"], gaps[gaps["group"] != "Human"]
    more = models["right_in_table_3"] - models["right_elsewhere"]
    sizes = [f"for people by {span(people['points'], 1)} points of accuracy"] if len(people) else []
    sizes += [
        f"for {model} on {count(len(rows), 'task')} by {span(more[rows.index], 0)} of "
        f"{rows['answers'].iloc[0]} answers"
        for model, rows in models.groupby("group")
    ]
    if sizes:
        told = ", and ".join(sizes)
        found[SCORING] = (
            f"Its Table 3 implies more right answers than its text and Table 2: {told}."
        )
    return found


def verdict(paper: Paper) -> str:
    """In one sentence, whether the main conclusions hold."""
    holds = [bool(claim.holds) for claim in conclusions(paper)]
    these = f"{WORDS[len(holds)]} main conclusions of Guo et al.'s paper"
    if failed := holds.count(False):
        return f"Of the {these}, {WORDS[failed]} cannot be drawn from its printed numbers."
    if not (found := len(discrepancies(paper))):
        return f"All {these} follow from its printed numbers."
    ours = f"{WORDS[found]} {'discrepancy' if found == 1 else 'discrepancies'}"
    return f"All {these} follow from its printed numbers, despite {ours} between those numbers."
