"""The whole study, run once, against what is committed and against plain arithmetic."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, norm
from support import derived

from ironylab.files.project import ROOT

SHORTENED = {"ceiling", "power", "power_curve", "sample_sizes", "false_positives"}
COMMITTED = {path.stem for path in (ROOT / "data/derived").glob("*.csv")}
# software.csv holds this machine's versions.
TABLES = sorted(name for name in COMMITTED - SHORTENED - {"software"} if "export" not in name)
FROM_PUBLIC_DATA = ("kao", "csc", "trott", "outside", "rescored", "hashtag", "mcnemar")
FROM_PUBLIC_DATA += ("benchmark", "baseline", "repeated_rows")
FITTED = ["mixed_models", "anova", "variances", "contrasts", "kao_mixed_model", "validation_model"]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("name", TABLES)
def test_a_fresh_run_gives_the_committed_table(default_run, name, request):
    if name.startswith(FROM_PUBLIC_DATA):
        request.getfixturevalue("public_data")
    fresh, committed = derived(default_run, name), derived(ROOT, name)
    assert fresh["source"].ne("").all()
    # A last digit that was rounded one way here may be rounded the other way on another processor.
    pd.testing.assert_frame_equal(
        fresh, committed, rtol=1e-2 if name in FITTED else 1e-5, atol=1.1e-3
    )


def test_every_committed_figure_is_made_as_png_and_pdf(public_data, default_run):
    made = {path.name for path in (default_run / "figures").iterdir()}
    assert made == {path.name for path in (ROOT / "figures").iterdir()}
    assert {name[:-3] + "pdf" for name in made} | {name[:-3] + "png" for name in made} == made


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_committed_notebooks_were_run_and_hold_nothing_of_the_machine(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    counts = list(range(1, len(cells) + 1))
    if path.stem == "05b_factorial_models":  # the project's own design has no factors
        counts = [None] * len(cells)
    assert [cell.execution_count for cell in cells] == counts
    assert not re.search(
        r'"stderr"|"papermill": \{|Warning|/(home|root|tmp|work|Users)/\w+/', path.read_text()
    )


def test_the_stimuli_pass_every_check(default_run):
    assert derived(default_run, "stimuli").groupby("language")["text"].nunique().to_dict() == {
        "en": 140,
        "zh": 140,
    }
    checks = derived(default_run, "stimulus_checks")
    assert len(checks) == 820 and checks["passed"].all()
    assert len(derived(default_run, "back_translation_check")) == 170


def test_every_default_call_has_a_recorded_answer(default_run):
    collected = derived(default_run, "model_ratings").query("source == 'collected'")
    assert sorted(collected.groupby(["panel", "rater"]).size()) == [100] + [700] * 6
    assert not collected["missing_reason"].isin(["not asked", "call failed"]).any()


def test_300_of_340_survive_with_even_lists(default_run):
    rules = derived(default_run, "exclusions")["rule"].value_counts().to_dict()
    assert rules == {
        "unfinished": 10,
        "too fast": 9,
        "straight-lining": 7,
        "failed attention check": 9,
        "duplicate": 5,
    }
    people = derived(default_run, "human_ratings")
    assert people["rater"].nunique() == 300
    assert people.groupby(["story", "condition", "task"]).size().eq(30).all()
    assert people["rating"].to_numpy() == pytest.approx((people["raw"].str[0].astype(int) - 1) / 6)


def test_the_simulation_is_close_to_the_paper(default_run):
    gaps = derived(default_run, "calibration").assign(gap=lambda d: d["gap"].abs())
    assert gaps.query("kind == 'human'")["gap"].max() < 0.04
    assert gaps.query("kind == 'model'")["gap"].mean() < 0.03


def test_results_follow_from_the_ratings_by_plain_arithmetic(default_run, design):
    people = derived(default_run, "human_ratings").merge(design.answer_key)
    irony = people.query("task == 'irony'").assign(
        yes=lambda d: np.sign(d["rating"] - 0.5) / 2 + 0.5
    )
    z = norm.ppf(irony.groupby("signal")["yes"].mean())
    sdt = derived(default_run, "sdt").iloc[0]
    assert (sdt["n_signal"], sdt["n_noise"]) == (2400, 1800)
    assert (sdt["d_prime_pooled"], sdt["criterion_pooled"]) == pytest.approx(
        (z[1] - z[0], -z.mean())
    )

    right = irony["yes"].where(irony["signal"], 1 - irony["yes"]).mean()
    assert derived(default_run, "accuracy").loc[0, "accuracy"] == pytest.approx(right)

    means = people.pivot_table("rating", "condition", "task")
    delta = means.loc[design.hidden].mean() - means.loc["grade_3"]
    row = derived(default_run, "decoupling").query("kind == 'human' and task == 'intent'").iloc[0]
    assert row["kappa"] == pytest.approx(-delta["irony"] / delta["intent"])

    gee = derived(default_run, "gee").query(
        "source == 'simulated' and level == 'model' and clusters == 'story'"
    )
    gee = gee.dropna(subset="p")
    assert gee["p_fdr"].to_numpy() == pytest.approx(false_discovery_control(gee["p"]))


def test_only_sound_fits_have_p_values(default_run):
    fits = derived(default_run, "mixed_models")
    assert np.array_equal(fits["p"].notna(), fits["status"].isin(["ok", "singular"]))
    assert fits.query("status == 'singular'")["detail"].str.contains(" | ", regex=False).all()


def test_links_in_the_manual_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', page.read_text())
    ]
    assert len(links) > 25 and [link for link in links if not link.exists()] == []
