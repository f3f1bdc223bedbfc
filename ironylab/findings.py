"""Results as sentences. None rests on a test between real raters and simulated ones."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from ironylab.prose import count, interval, listing, number, p_value
from ironylab.stats.jackknife import TEST
from ironylab.study import Study

SIMULATED = "in simulated data, which are no evidence, "
LANGUAGES = {r" \(en\)$": " in English", r" \(zh\)$": " in Chinese"}
MOST_NAMED = 3  # in a headline that gives each a number; more are given as a range


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def side(low: float, high: float, above: str, below: str, neither: str) -> str:
    """The words for an interval that lies above zero, below it, or across it."""
    return above if low > 0 else below if high < 0 else neither


def with_interval(estimate: float, low: float, high: float) -> str:
    return f"{number(estimate)} ({interval(low, high)})"


def evidence(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows of real panels; or else the simulated ones, with the words that say so."""
    real = table[table["source"] != "simulated"]
    return (real, "") if len(real) or table.empty else (table, SIMULATED)


def _kind(lead: str) -> str:
    return "simulated" if lead else "real"


def spoken(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows with names fit for a summary: "people (native)" in place of "Humans, native (en)"."""
    columns = rows.columns.intersection(["name", "against"])
    names = rows[columns].astype(str)
    asked = rows["panel"].astype(str).str.startswith("Models by ")
    names.loc[asked, "name"] = names["name"].str.replace(", ", " by ", n=1)
    if rows["panel"].astype(str).str[-5:].nunique() == 1:  # one language, which goes without saying
        names = names.replace(r" \([a-z]{2}\)$", "", regex=True)
    words = {r"^Humans, (.*?)((?: \([a-z]{2}\))?)$": r"people (\1)\2", r"^Humans\b": "people"}
    words |= {r"^Models\b": "the models", r"^Simulated humans": "the simulated people"}
    words |= {r"^Simulated models": "the simulated models"} | LANGUAGES
    for pattern, word in words.items():
        names = names.replace(pattern, word, regex=True)
    return rows.assign(**names)


def _short_names(some: pd.DataFrame, among: pd.DataFrame) -> pd.Series:
    """Spoken names, less a model's way of asking or language where these set none of them apart."""
    rest = among.drop(some.index)
    in_language, others = (rows["rater"] + rows["panel"].str[-5:] for rows in (some, rest))
    whole = some["rater"] != "all"
    names = some["name"].mask(whole & ~in_language.isin(others), in_language)
    names = names.mask(whole & ~some["rater"].isin(rest["rater"]), some["rater"])
    return names.replace(LANGUAGES, regex=True)


def _whose(some: pd.DataFrame, among: pd.DataFrame) -> str:
    return listing(_short_names(some, among).unique(), 5)


def _span(values: pd.Series, written: Callable[[float], str]) -> str:
    return " to ".join(dict.fromkeys(map(written, [values.min(), values.max()])))


def sound(tests: pd.DataFrame) -> pd.DataFrame:
    """The tests that may be reported as findings."""
    return tests[(tests["status"] == "ok") & (tests["caveat"] == "")].dropna(subset="p")


def without_caveats(tests: pd.DataFrame) -> pd.DataFrame:
    """The rows with every test blanked that is no evidence."""
    return tests.assign(
        **{name: tests[name].where(tests["caveat"] == "") for name in ["difference", *TEST]}
    )


def sensitivity(rows: pd.DataFrame) -> Iterator[str]:
    """A sentence for each named row of `signal_detection`."""
    constant = {
        "always yes": "every answer was yes",
        "always no": "every answer was no",
        "did not discriminate": "each rater gave one constant answer",
    }
    for row in rows.dropna(subset="d_prime").itertuples():
        if row.status != "ok":
            yield f"{row.name} did not discriminate: {constant[row.status]}."
            continue
        ends = row.d_prime_low, row.d_prime_high
        sees = side(*ends, "better than chance", "worse than chance", "not shown to beat chance")
        leans = side(
            row.criterion_low,
            row.criterion_high,
            "leaning to no",
            "leaning to yes",
            "with no clear lean",
        )
        yield (
            f"{row.name}: d′ = {with_interval(row.d_prime, *ends)}, {sees}; "
            f"c = {number(row.criterion)}, {leans}."
        )


def sensitivity_headline(rows: pd.DataFrame, study: Study) -> Iterator[str]:
    """Who tells signal from noise in the judgement, and which way they lean, from the same rows."""
    rows, lead = evidence(rows.dropna(subset="d_prime"))
    rows = spoken(rows)
    able = rows[(rows["status"] == "ok") & (rows["d_prime_low"] > 0)]
    opening = f"{lead}on the {study.labels[study.judgement].lower()} question,"
    if able.empty:
        if len(rows):
            yield sentence(f"{opening} no {_kind(lead)} answers were shown to beat guessing")
        return
    span = _span(able["d_prime"], number)
    rest = len(rows) - len(able)
    others = f"; {count(rest, 'other set')} of answers did not clearly do so" * bool(rest)
    yield sentence(f"{opening} {_whose(able, rows)} beat guessing (d′ {span}){others}")
    leaning = {"yes": able[able["criterion_high"] < 0], "no": able[able["criterion_low"] > 0]}
    if leans := [f"{_whose(own, rows)} leaned to {to}" for to, own in leaning.items() if len(own)]:
        yield sentence(f"{lead}when in doubt, {'; '.join(leans)}")


def accuracy_headline(accuracy: pd.DataFrame, study: Study) -> Iterator[str]:
    """Each panel's share of right answers to the judgement."""
    rows, lead = evidence(accuracy[accuracy["task"] == study.judgement])
    rows = spoken(rows.assign(name=rows["panel"]))
    if shares := [f"{row.accuracy:.0%} for {row.name}" for row in rows.itertuples()]:
        yield sentence(f"{lead}the share of right answers was {listing(shares, 5)}")


def detection_gaps(tests: pd.DataFrame) -> Iterator[str]:
    """A sentence for each panel of one task's rows of `detection_test`."""
    words = {
        "d_prime": (
            "d′",
            "more sensitive",
            "less sensitive",
            "not clearly different in sensitivity",
        ),
        "criterion": (
            "c",
            "slower to say yes",
            "readier to say yes",
            "not clearly different in bias",
        ),
    }
    for (panel, against), rows in sound(tests).groupby(["panel", "against"], sort=False):
        parts = [
            f"{side(row.ci_low, row.ci_high, *words[row.measure][1:])} "
            f"({words[row.measure][0]} differs by {number(row.difference)}, {p_value(row.p)})"
            for row in rows.itertuples()
        ]
        yield f"Compared with {against}, {panel} taken together were {listing(parts)}."


def accuracy_gaps(gee: pd.DataFrame, sdt: pd.DataFrame) -> Iterator[str]:
    """One task's pooled odds ratios by story, except for panels that did not discriminate."""
    pooled = sdt[(sdt["rater"] == "all") & ~sdt["status"].isin(["ok", "one-sided key"])]
    rows = sound(gee[(gee["level"] == "pooled") & (gee["clusters"] == "story")])
    for row in rows[
        ~rows[["panel", "against"]].isin(set(pooled["panel"])).any(axis=1)
    ].itertuples():
        yield (
            f"The odds of a right answer for {row.panel} were {number(row.odds_ratio)} times those "
            f"for {row.against} ({p_value(row.p)} over stories)."
        )


def without_people(rows: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """The rows of real models, unless the ratings have real people to compare them with."""
    people = ((ratings["kind"] == "human") & (ratings["source"] != "simulated")).any()
    return rows[(rows["source"] != "simulated") & (not people)]


def beside_the_papers_people(
    rows: pd.DataFrame, ratings: pd.DataFrame, printed: pd.Series
) -> pd.DataFrame:
    """Named rows of real models beside printed values, if the ratings hold no real people.

    The printed values have no error, so this is no test.
    """
    columns = ["name", "measure", "estimate", "ci_low", "ci_high", "papers_people", "verdict"]
    rows, table = _sound_alone(spoken(without_people(rows, ratings))), []
    for measure, value in printed.items():
        for name, *values in (
            rows[["name", measure, f"{measure}_low", f"{measure}_high"]].dropna().to_numpy()
        ):
            where = side(
                values[1] - value, values[2] - value, "higher", "lower", "not clearly different"
            )
            table.append([name, measure, *values, value, where])
    return pd.DataFrame(table, columns=columns)


def published_gaps(table: pd.DataFrame) -> Iterator[str]:
    """A sentence for each measure in `beside_the_papers_people`."""
    symbols = {"d_prime": "d′", "criterion": "c", "kappa": "κ for the explicit lie"}
    for (measure, printed), rows in table.groupby(["measure", "papers_people"], sort=False):
        verdicts = rows.groupby("verdict")["name"]
        groups = [f"{where} for {listing(own, 5)}" for where, own in verdicts]
        yield (
            f"Beside the {number(printed)} of the paper's people, who read other stories, "
            f"{symbols[measure]} is {'; '.join(groups)}."
        )


def robustness(specs: pd.DataFrame, influence: pd.DataFrame) -> Iterator[str]:
    """For each comparison and gap, how many analyses find it, and what it hangs on."""
    names = {"accuracy": "Accuracy", "criterion": "The criterion", "decoupling": "κ"}
    gap, cuts = ["panel", "against", "result"], influence.groupby(["panel", "result"]).groups
    for (panel, against, result), rows in specs[specs["caveat"] == ""].groupby(gap):
        said = (
            f"{names[result]} is clearly higher for {against} than for {panel} in "
            f"{(rows['ci_low'] > 0).sum()} of {len(rows)} analyses, and clearly lower in "
            f"{(rows['ci_high'] < 0).sum()}."
        )
        yield said + _dependence(influence.loc[cuts.get((panel, result), [])])


def _dependence(cuts: pd.DataFrame) -> str:
    if cuts.empty or not cuts["p"].iloc[0] < 0.05:
        return ""
    lost = cuts.loc[cuts["outcome"] != cuts["outcome"].iloc[0], "name"]
    if lost.empty:
        return " The default result depends on no one story or model."
    names = lost.mask(lost.str.endswith("(simulated)"), "one simulated model").unique()
    return f" The default result is lost without {listing(names)} (each alone)."


def coupling(rows: pd.DataFrame) -> Iterator[str]:
    """A sentence for each named row of `decoupling_test` with a κ, and for each reason for none."""
    undefined = spoken(rows)[rows["kappa"].isna()]
    for status, own in undefined.groupby("status", sort=False):
        said_of_all = own["panel"].duplicated(keep=False) & (own["rater"] == "all")
        yield f"For {_whose(own[~said_of_all], rows)}, κ is {status}."
    for row in rows.drop(undefined.index).itertuples():
        if not _is_sound_alone(row.status):
            yield f"{row.name}: {row.status} (Δ = {number(row.delta_task)}), so κ is not at issue."
        else:
            own = f"{row.name}: κ = {with_interval(row.kappa, row.kappa_low, row.kappa_high)}"
            tested = row.status == "ok" and not row.caveat and pd.notna(row.p)
            yield f"{own}, {_than(row)} {row.against} ({p_value(row.p)})." if tested else f"{own}."


def _is_sound_alone(status: str) -> bool:
    """Whether a row's own estimate stands, whatever is wrong with its reference's."""
    return status == "ok" or "reference" in status


def _sound_alone(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["status"].map(_is_sound_alone).astype(bool)]


def _than(row: Any) -> str:
    return side(
        row.ci_low,
        row.ci_high,
        "less coupled than",
        "more coupled than",
        "not clearly different from",
    )


def shares_headline(rows: pd.DataFrame, study: Study) -> Iterator[str]:
    """How often the judgement stayed yes in hidden conditions, from named rows of `yes_shares`."""
    columns = [f"{study.judgement}_yes_{where}" for where in ["hidden", "baseline"]]
    rows, lead = evidence(rows.dropna(subset=columns))
    if rows.empty:
        return
    rows = spoken(rows)
    names = pd.concat(_short_names(own, rows) for _, own in rows.groupby(rows["panel"].str[-5:]))
    if names.nunique() > MOST_NAMED:
        names[:] = f"the {len(rows)} sets of answers"
    shares: list[str] = []
    for name, own in rows.groupby(names, sort=False):
        hidden, baseline = (_span(own[column], "{:.0%}".format) for column in columns)
        shares.append(f"{hidden} for {name} ({baseline}{' at the baseline' * (not shares)})")
    yield sentence(
        f"{lead}where the hearer could not know the truth, the share of yes to the "
        f"{study.labels[study.judgement].lower()} question was {listing(shares)}"
    )


def _moved(rows: pd.DataFrame) -> str:
    """Each row's κ as a fall in the judgement or, below zero, a rise."""
    verbs = (rows["kappa"] < 0).map({False: "fell", True: "rose"})
    sizes = rows["kappa"].abs().map(number).astype(str) + " for " + rows["name"].astype(str)
    return ", and ".join(f"{verb} by {listing(own, 5)}" for verb, own in sizes.groupby(verbs))


def coupling_headline(
    rows: pd.DataFrame, study: Study, on_logits: pd.DataFrame | None = None
) -> Iterator[str]:
    """The main result, from named rows of `decoupling_test` for one task and scale.

    If they show no rise in the task, any that the rows `on_logits` show is owned up to.
    """
    rows, lead = evidence(rows)
    if rows.empty:
        return
    task, judged = (study.labels[str(t)].lower() for t in [study.main_component, study.judgement])
    valid = _sound_alone(spoken(rows))
    opening = f"{lead}when the hearer could not know the truth,"
    if valid.empty:
        none = (
            f"{lead}decoupling needs a rise in {task} when the hearer cannot know the truth, and "
            f"no {_kind(lead)} answers clearly showed one"
        )
        other = valid if on_logits is None else _sound_alone(spoken(evidence(on_logits)[0]))
        but = f", except in log-odds: there, for each point of rise, {judged} {_moved(other)}"
        yield sentence(none + but * bool(len(other)))
        return
    rest = count(len(rows) - len(valid), "other set") + " of answers showed no clear rise"
    yield sentence(
        f"{opening} {task} was rated higher; for each point that it rose, {judged} {_moved(valid)}"
        + f" ({rest})" * (len(valid) < len(rows))
    )
    tested = sound(valid)
    verdicts = pd.Series(
        [f"{_than(row)} {row.against}" for row in tested.itertuples()], tested.index
    )
    said = []
    for verdict, own in tested.groupby(verdicts, sort=False):
        one_model = len(own) == 1 and own["rater"].iloc[0] != "all"
        said.append(f"{listing(own['name'], 4)} {'was' if one_model else 'were'} {verdict}")
    if said:
        yield sentence(f"{lead}in that respect, {'; '.join(said)}")
