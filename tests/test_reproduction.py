"""The audit of Guo et al., against values worked out by hand from the paper."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri
from scipy.stats import binomtest, false_discovery_control

from ironylab import published
from ironylab.analysis.accuracy import accuracy_test
from ironylab.analysis.decoupling import decoupling_test
from ironylab.analysis.detection import detection_test, signal_detection
from ironylab.audit import conclusions, counts, replication, significance
from ironylab.audit.claims import check_claims
from ironylab.audit.ledger import tally
from ironylab.audit.paper import Paper, read_paper
from ironylab.figures import paper as figures

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture(scope="module")
def paper():
    return read_paper()


@pytest.fixture(scope="module")
def claims(paper):
    return check_claims(paper, tests=55).set_index("claim")


def test_counts_are_recovered_and_four_rows_corrected(paper):
    table = paper.sdt.set_index(["task", "group"])
    assert (len(table), table["agrees"].sum(), table["solutions"].gt(1).sum()) == (55, 51, 5)
    # Printed with the same hit rate, 0.99; only d′ tells 79 from 80.
    assert table.loc["irony"].loc[["Grok-4", "Gemini-2.5-Pro"], "hits"].tolist() == [79, 80]
    # z(29/60) − z(1/160) = −0.0418 + 2.4977
    assert table.loc[("listener", "Gemini-2.0-Flash"), "d_prime"] == pytest.approx(2.4559, abs=1e-3)


def test_known_counts_are_recovered_from_their_rounded_row():
    hits, alarms = np.random.default_rng(0).integers(1, 60, (2, 30))
    z = ndtri(hits / 80), ndtri(alarms / 60)
    table = {"hit_rate": hits / 80, "false_alarm_rate": alarms / 60, "n_signal": 80, "n_noise": 60}
    table |= {"d_prime": z[0] - z[1], "criterion": -(z[0] + z[1]) / 2}
    found = counts.recover_counts(pd.DataFrame(table).round(2))
    assert found["agrees"].all()
    assert [found["hits"].tolist(), found["false_alarms"].tolist()] == [list(hits), list(alarms)]


def test_the_half_answer_rule_fits_the_table_better_than_the_other(paper):
    assert read_paper("loglinear").sdt["agrees"].sum() < paper.sdt["agrees"].sum() / 2


def test_two_odds_ratios_differ_by_one_answer(paper):
    odd = paper.odds.query("not agrees")
    assert (odd["task"] + " " + odd["model"]).tolist() == ["belief GPT-4o", "listener GPT-4o"]
    assert (odd["correct"] - odd["correct_by_table_2"]).eq(1).all()
    assert odd["recomputed"].iloc[0] == pytest.approx((136 / 4) / (0.9 / 0.1))


def test_the_main_conclusions_hold(paper):
    assert [claim.holds for claim in conclusions.conclusions(paper)] == [True] * 5
    assert conclusions.verdict(paper).startswith("All five main conclusions")
    assert paper.lie()["kappa"].tolist() == pytest.approx([2.21 / 2.18, 0.83 / 4.07])


@pytest.mark.parametrize(
    "failing, rows, column, value",
    [
        (0, "quantity == 'accuracy_percent' and task == 'irony' and kind == 'model'", "value", 75),
        (1, "quantity == 'accuracy_percent' and task == 'intent' and kind == 'model'", "value", 73),
        (2, "task == 'intent' and kind == 'model'", "d_prime", 1.0),
        (3, "task == 'irony' and group == 'GPT-5'", "criterion", 0.0),
        (4, "quantity == 'glmm_total_effect' and task == 'irony'", "value", -2.5),
        (4, "quantity == 'glmm_total_effect' and task == 'intent'", "value", 0.1),
    ],
)
def test_each_conclusion_fails_on_numbers_that_contradict_it(failing, rows, column, value):
    text, table3 = published.text_values(), published.table3()
    changed = text if column == "value" else table3
    changed.loc[changed.eval(rows), column] = value
    other = Paper.of(text, published.table2(), table3)
    assert [c.holds for c in conclusions.conclusions(other)] == [n != failing for n in range(5)]
    assert ", one cannot be drawn" in conclusions.verdict(other)


def test_whatever_does_not_follow_has_one_of_three_causes(claims):
    failed = claims[claims["verdict"] == "not reproduced"]
    assert failed["cause"].value_counts().to_dict() == {
        conclusions.SCORING: 5 + 2,  # people on each task, and each GPT-4o answer once
        conclusions.NO_FALSE_ALARM: 4,
        conclusions.WORDING: 1,
    }
    assert "holds in 38 of 40" in failed["remark"].iloc[-1]


def test_rows_that_follow_count_as_those_that_do_not(claims):
    counted = tally(claims).filter(like="Table", axis=0).iloc[:3]
    assert counted.to_numpy().tolist() == [[55, 51], [50, 48], [50, 50]]
    assert claims.index.is_unique


def test_the_discrepancies_are_given_with_their_size(paper):
    rows, scoring = conclusions.discrepancies(paper).values()
    assert "4 of the 55 rows" in rows and "−0.05 to 0.29 where the rates give 2.46 to 2.79" in rows
    assert "1.5 to 3.8 points" in scoring and "GPT-4o on 2 tasks by 1 of 140" in scoring
    assert counts.surplus(paper.sdt, paper.accuracy, paper.odds)["fits"].all()


@pytest.mark.parametrize(
    "claim, verdict",
    [
        ("Accuracy of humans, irony (%)", "not reproduced"),
        ("Accuracy of models, belief (%)", "reproduced"),
        ("Range of the models' c, irony", "reproduced"),
        ("z and adjusted p of Gemini-2.0-Flash, listener", "reproduced"),
        ("Mean age", "cannot be checked"),
    ],
)
def test_verdicts(claims, claim, verdict):
    assert claims.loc[claim, "verdict"] == verdict


def test_every_number_in_the_papers_text_has_a_claim(claims):
    from_text = claims.loc[~claims["where"].str.startswith("Table"), "printed"]
    shown = from_text.str.replace("−", "-").str.findall(r"-?\d+\.?\d*").explode().astype(float)
    numbers = published.text_values()["value"].dropna()
    assert [v for v in numbers if not np.isclose(shown, v).any()] == []


def test_the_adjusted_p_values_are_those_of_55_tests(paper):
    p = significance.two_sided(paper.odds["z"])
    assert significance.adjusted(p) == pytest.approx(false_discovery_control(p))
    assert significance.adjusted(p, 55) == pytest.approx(
        false_discovery_control([*p, *[1] * 5])[:50]
    )
    assert significance.family_sizes(paper.odds) == [55]


def test_the_items_variance_is_that_of_resampled_items(paper):
    row, rng = paper.odds.iloc[0], np.random.default_rng(0)  # 79 of 80 and 17 of 60 right
    drawn = {
        "items_vary": rng.binomial(140, 96 / 140, 20_000),
        "items_vary_within_key": rng.binomial([80, 60], [79 / 80, 17 / 60], (20_000, 2)).sum(1),
    }
    for items, right in drawn.items():
        variance = significance.item_variance(paper.odds, items)[row.name]
        assert variance == pytest.approx(np.log(right / (140 - right)).var(), rel=0.06)
    ways = ["as_published", "items_vary_within_key", "items_vary"]
    assert [sum(significance.contrast_p(paper.odds, way) < 0.05) for way in ways] == [50, 33, 20]


def test_wilsons_interval_is_scipys():
    expected = binomtest(964, 1400).proportion_ci(method="wilson")
    assert figures.wilson(964 / 1400, 1400) == pytest.approx(expected)


def test_the_title_of_figure_5_is_true(paper):
    assert paper.printed("mean_rating_min") > paper.printed("mean_rating", condition="grade_4")


def test_the_four_verdicts_on_a_replication():
    ends = [(0.1, 1), (-1, 1), (-1, -0.1), (np.nan, np.nan)]
    verdicts = [replication.judge(*pair).split(":")[0] for pair in ends]
    assert verdicts == [
        "replicates",
        "does not replicate",
        "goes the other way",
        "cannot be tested",
    ]


def panel(design, name, kind, source="collected", manner="keyed"):
    """Made-up raters who follow the answer key, call every lie ironic, or never vary."""
    key = design.answer_key.query("task in ['irony', 'intent']")
    index = pd.MultiIndex.from_product([list("abcd"), list("uvwxyz")], names=["rater", "story"])
    rows = index.to_frame(index=False).merge(key, how="cross")
    rng = np.random.default_rng(len(name))
    fooled = (rows["task"] == "irony") & rows["condition"].isin(design.hidden)
    yes = rows["signal"] | (fooled & (manner == "decoupled"))
    rating = (0.25 + 0.5 * yes + rng.normal(0, 0.15, len(rows))).clip(0, 1)
    if manner == "constant":
        rating = rows["rater"].isin(["a", "b"]).astype(float)
    about = {"panel": name, "kind": kind, "source": source, "language": "en", "repeat": 0}
    return rows.drop(columns="signal").assign(**about, rating=rating)


def replicated(design, *panels, reference=""):
    ratings = pd.concat(panels, ignore_index=True)
    tests = [accuracy_test, detection_test, decoupling_test]
    gee, contrasts, decoupling = (test(ratings, design, reference=reference) for test in tests)
    sdt = signal_detection(ratings, design)
    return replication.replicate(gee, sdt, contrasts, decoupling, design), sdt


def test_decoupled_models_replicate_whichever_panel_is_the_reference(design):
    both = panel(design, "People", "human"), panel(design, "Bots", "model", manner="decoupled")
    table, _ = replicated(design, *both)
    verdicts = table.set_index("claim")["verdict"]
    for claim in ["People are more accurate, irony", "Models have the more liberal criterion"]:
        assert verdicts[claim] == "replicates"
    assert verdicts.filter(like="decoupled").tolist() == ["replicates"] * 2
    assert verdicts["Models are the more sensitive"] == "goes the other way"
    (told,) = replication.sentences(table)
    assert told.startswith("Bots against People. The answers support “People are more accurate")
    assert "They contradict “Models are the more sensitive” (95% CI −" in told

    turned, _ = replicated(design, *both, reference="Bots")
    pd.testing.assert_frame_equal(turned.iloc[:, 4:], table.iloc[:, 4:], atol=1e-6)


def test_raters_who_did_not_discriminate_test_nothing(design):
    constant = panel(design, "Bots", "model", manner="constant")
    table, _ = replicated(design, panel(design, "People", "human"), constant)
    assert set(table["verdict"]) == {"cannot be tested"}
    assert replication.sentences(table)[0].startswith(
        "Bots against People. The answers cannot test"
    )


@pytest.mark.parametrize(
    "panels, lacking",
    [
        ([("People", "human", "simulated"), ("Bots", "model")], "from people to"),
        ([("People", "human"), ("Bots", "model", "simulated")], "from models to"),
        ([("Native", "human"), ("Learners", "human")], "from models to"),
        ([("Bots", "model")], "from people to"),
    ],
)
def test_no_verdict_without_collected_people_and_models(design, panels, lacking):
    table, sdt = replicated(design, *(panel(design, *about) for about in panels))
    assert table.empty and lacking in replication.why_none(sdt)
