"""The templates, over small tables that are made up here or computed from planted ratings."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from support import SMALL_STUDY

import ironylab as il
from ironylab.errors import Note
from ironylab.files.tables import write_table
from ironylab.report.results import Results
from ironylab.report.wording import Wording

DESIGN = il.load_study(SMALL_STUDY)
SETTINGS = {"threshold": 0.5, "midpoint": "half", "correction": "half", "squeeze": 0.025, "seed": 1}
# Each rater's irony and intent in the lie. In plain irony they are 0.8 and 0.2.
IN_THE_LIE = {"flat": (0.8, 0.8), "steep": (0.2, 0.8), "deaf": (0.8, 0.2)}


def wording(folder, design=DESIGN, **tables):
    for name, table in tables.items():
        write_table(pd.DataFrame(table), folder / f"data/derived/{name}.csv")
    (folder / "data/derived/design.json").write_text(design.model_dump_json(exclude={"stories"}))
    outputs = dict.fromkeys(f"data/derived/{name}.csv" for name in tables)
    return Wording(Results(folder, [{"parameters": SETTINGS, "inputs": {}, "outputs": outputs}]))


def text(html):
    return " ".join(html.striptags().split())


def rated(*names, **how):
    rows = []
    for name, story, task in product(names, range(8), [0, 1]):
        means = {"sincere": (0.1, 0.9), "ironic": (0.8, 0.2), "lie": IN_THE_LIE[name]}
        for condition, mean in means.items():
            rows.append((name, f"s{story}", condition, ["irony", "intent"][task], mean[task]))
    table = pd.DataFrame(rows, columns=["rater", "story", "condition", "task", "rating"])
    table["rating"] += np.random.default_rng(0).uniform(-0.05, 0.05, len(table))
    usual = {"panel": "Models", "kind": "model", "source": "collected", "language": "en"}
    usual |= {"mode": "json", "strategy": "direct", "prompt": "standard", "temperature": "0"}
    return table.assign(**usual | {"repeat": 0, "model_version": ""} | how)


def coupling(folder, ratings, design=DESIGN, **options):
    pooled = il.decoupling_test(ratings, design, **options)
    each = il.decoupling_test(ratings, design, by_model=True, **options)
    return wording(
        folder, design, model_ratings=ratings, decoupling=pooled, decoupling_by_model=each
    )


@pytest.mark.filterwarnings("ignore:There are no people")
def test_the_first_screen_says_which_model_is_decoupled(tmp_path):
    simulated = rated("steep", panel="Simulated models", source="simulated").assign(rater="sim")
    said = text(coupling(tmp_path, pd.concat([rated(*IN_THE_LIE), simulated])).passage("answer"))
    assert said.startswith("flat was decoupled.") and "steep was coupled" in said
    assert "deaf could not be tested" in said and "imulated" not in said
    said = text(coupling(tmp_path, rated("steep", "deaf")).passage("answer"))
    assert said.startswith("No model was shown to be decoupled")


@pytest.mark.filterwarnings("ignore:There are no people")
def test_a_result_on_some_hidden_conditions_says_so(tmp_path):
    design = DESIGN.model_copy(deep=True)
    design.conditions["sincere"].hidden = True
    words = coupling(tmp_path, rated("flat", "steep"), design, conditions=["lie"])
    for passage in [words.passage("answer"), words.findings(["decoupling"])]:
        assert "(in “Lie” only)" in text(passage)
    assert "from “Ironic” to “Lie”." in text(words.passage("methods"))


def test_each_model_has_its_own_ways_of_being_asked(tmp_path):
    chinese = rated("flat", panel="B", language="zh", prompt="short").query("condition != 'lie'")
    others = rated("steep", panel="C", mode="logprobs"), rated("deaf", temperature="refused")
    words = wording(tmp_path, model_ratings=pd.concat([rated("flat"), chinese, *others]))
    said = text(words.passage("methods"))
    assert (
        "flat was asked for probabilities as JSON in English; and for probabilities as JSON in "
        "Chinese, with the prompt “short”, in “Sincere” and “Ironic” only. steep was asked by the "
        "log-probabilities of yes and no in English. deaf was asked for probabilities"
    ) in said
    assert "The temperature was 0, except that none was sent to deaf," in said


def test_exclusions_are_given_by_group_under_the_limits_that_were_used(tmp_path):
    sample = {"source": ["collected"], "submitted": 12, "kept": 8, "age_mean": None, "age_sd": None}
    sample |= {"min_seconds": 45, "max_same_answer": 0.9}
    counts = {"rule": ["too fast", "too fast", "preview", "mine"], "group": list("abab")}
    counts["excluded"] = [2, 1, 0, 1]
    said = text(wording(tmp_path, participants=sample, exclusion_counts=counts).passage("methods"))
    assert (
        "We analysed the answers of 8 people. Of 12 submissions, we excluded 3 for finishing in "
        "under 45 s (a: 2; b: 1) and 1 under the rule “mine” (b: 1)."
    ) in said


def test_singular_and_untested_fits_and_the_adjustment_are_told(tmp_path):
    fits = {"task": ["irony", "intent", "irony"], "status": ["singular", "separation: lie", "ok"]}
    fits |= {"estimator": ["binomial", "binomial", "fractional"], "analysis": "mechanisms"}
    fits |= {"formula": "yes ~ condition", "method": "nAGQ = 0", "remedy": ""}
    software = {"R": ["4.5.3"], "lme4": "2.0.6", "emmeans": "2.0.4"}
    words = wording(
        tmp_path, mixed_models=fits, software=software, contrasts={"adjustment": ["Šidák"]}
    )
    said = text(words.passage("methods"))
    assert "Of the 2 models, 1 was singular" in said and "adjusted by Šidák’s method" in said
    assert "No p is given for 1 model (separation)." in said


@pytest.mark.parametrize(
    ("call", "written"),
    [
        ("p(0.0312)", "<i>p</i> = .031"),
        ("p(0.0004)", "<i>p</i> &lt; .001"),
        ("p(1.0)", "<i>p</i> &gt; .999"),
        ("bounded(-0.504)", "−.50"),
        ("df(10.04) ~ ' ' ~ apa.df(7.26)", "10 7.3"),
        ("estimate({'c': -0.5, 'c_low': -1, 'c_high': 0}, 'c')", "−0.50, 95% CI [−1.00, 0.00]"),
        ("listed('abc')", "a, b, and c"),
        ("term('ground[shared]:llm')", "Ground (shared) × Language model"),
    ],
)
def test_numbers_are_written_as_apa_asks(tmp_path, call, written):
    templates = wording(tmp_path, nothing={"a": [1]}).templates
    template = templates.from_string("{% import 'apa.html' as apa %}{{ apa." + call + " }}")
    assert template.render().strip() == written


def test_a_table_without_a_column_costs_its_sentence_and_not_the_report(tmp_path):
    words = wording(tmp_path, validation_model={"source": ["collected"], "slope": [1]})
    with pytest.warns(Note, match=re.compile("validation_model.csv.*estimate")):
        assert words.findings(["validation_model"]) == ""
