"""The simulations of notebooks 08 and 09b."""

import joblib
import numpy as np
import pandas as pd
import pytest
from planted import small_study

import ironylab as il
from ironylab.analysis.experiments import Panel, repeat
from ironylab.analysis.panel_power import Population
from ironylab.stats.jackknife import gap, summarise

SIZES = {"people": [100], "stories": [10], "models": [5]}


@pytest.fixture(scope="module")
def population(design):
    return Population(design)


def test_simulated_variances_are_the_ones_asked_for():
    panel, rng = Panel(small_study(hidden=()), "model", 2, 2), np.random.default_rng(2)
    drawn = [panel.deviations({"rater": 0.2, "item": 0.3}, rng) for _ in range(10_000)]
    # Trial 0 shares its rater with trial 2, its item with trial 4, and nothing with trial 6.
    assert np.cov(np.transpose(drawn))[0, [0, 2, 4, 6]] == pytest.approx([1, 0.2, 0.3, 0], abs=0.04)


def test_a_simulated_study_gets_the_tests_of_a_real_one(design, population):
    rng, tables, kappa, c = np.random.default_rng(0), [], [], []
    for kind, raters in [("human", 100), ("model", 4)]:
        panel = Panel(design, kind, raters, 10)
        latent = population.latent(panel, kind, rng)
        kappa.append(population.measure("κ", panel, latent))
        c.append(population.measure("c", panel, latent))
        rated = {task: population.fits[task].rate(values) for task, values in latent.items()}
        tables.append(panel.trials(rated).assign(kind=kind))
    ratings = pd.concat(tables)
    real = il.decoupling_test(ratings, design).query("kind == 'model' and task == 'intent'")
    assert real["p"].iloc[0] == pytest.approx(kappa[1].against(kappa[0])["p"])
    assert il.detection_test(ratings, design)["p"][1] == pytest.approx(gap(*c)["p"])


@pytest.mark.parametrize("quantity", ["κ", "c", "cue effect"])
def test_a_very_large_study_has_the_gap_that_was_planted(design, population, quantity):
    rng, values = np.random.default_rng(0), []
    for kind, raters, stories in [("human", 10_000, 1000), ("model", 200, 100)]:
        panel = Panel(design, kind, raters, stories)
        latent = population.latent(panel, kind, rng)
        latent["irony"] += (kind == "model") * population.effect_for(quantity, 0.3)[panel.condition]
        found = population.measure(quantity, panel, latent)
        values.append(summarise(found.kappa if quantity == "κ" else found))
    error = np.hypot(values[0]["se"], values[1]["se"])
    assert values[0]["estimate"] - values[1]["estimate"] == pytest.approx(0.3, abs=2.5 * error)
    assert error < 0.06


def test_power_rises_with_the_gap(design):
    none, half, whole = il.simulate_power(design, {"c": 0.8}, SIZES, experiments=30)["power"]
    assert none <= 0.15 < half < whole and whole > 0.9
    with pytest.raises(il.StudyError, match="'d' is none of κ, c"):
        il.simulate_power(design, {"d": 0.8}, SIZES)


def test_a_gee_by_rater_finds_gaps_that_are_not_there(design):
    rates = il.gee_false_positives(design, SIZES | {"people": [300]}, [0.3], experiments=25)
    rates = rates.groupby("method")["false_positive_rate"].mean()
    assert rates["by story"] <= 0.12 and rates["as published"] > 0.3


def test_a_ceiling_fools_the_probability_scale_most():
    table = il.ceiling_effect([0.78, 0.97], 2.2, [0.025], experiments=25, seed=1)
    called = table.set_index(["start", "scale"])["called_decoupled"]
    assert called[0.78].mean() < 0.15
    assert called[0.97, "probability"] > 0.8 > called[0.97, "logit, squeeze 0.025"]


def test_results_do_not_depend_on_the_number_of_workers():
    def experiment(size, rng):
        yield {"size": size, "drawn": rng.random()}

    with joblib.parallel_config("threading"):
        one, two = (repeat(experiment, [(1,), (2,)], 3, workers=n) for n in (1, 2))
    assert one.equals(two) and one["drawn"].nunique() == 6
