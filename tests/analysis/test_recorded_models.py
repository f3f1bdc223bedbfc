"""What the recorded models do, from their logs by plain arithmetic."""

import pytest
from scipy import stats

import ironylab as il
from ironylab.llm import study_calls
from ironylab.stories.build import build_texts

GRANITE = "granite-3.3-2b-instruct"


def replayed(design, *strategies):
    return study_calls.replay(
        design, build_texts(design), study_calls.recordings(design, strategies)
    )


@pytest.fixture(scope="module")
def ratings(design):
    return replayed(design)


@pytest.mark.filterwarnings("error::ironylab.errors.Note", "ignore:.* is constant in")
@pytest.mark.parametrize(
    ("edition", "direct", "strategies"), [(1, [700] * 8, [700]), (2, [700] * 6 + [100], [250, 100])]
)
def test_each_edition_has_an_answer_to_all_that_it_lists(edition, direct, strategies):
    answers = replayed(il.load_study(edition=edition), "pmp", "perspective")
    sizes = answers.groupby(["strategy", "panel", "rater"])["rating"].count()
    assert sorted(sizes) == sorted(direct + strategies * 2)
    assert sizes.groupby(["strategy", "panel"]).nunique().eq(1).all()  # a panel read the same texts


def test_one_models_shifts_have_paired_t_intervals(design, ratings):
    rows = ratings.query("rater == @GRANITE and panel == 'Models by JSON (en)'")
    logits = rows.assign(logit=stats.logistic.ppf(0.025 + 0.95 * rows["rating"]))
    logits = logits.pivot_table("logit", "story", ["task", "condition"])
    table = il.decoupling_test(rows, design, conditions="explicit_lie")
    row = table.query("task == 'intent' and scale == 'logit'").iloc[0]
    for shift, task in {"delta_irony": "irony", "delta_task": "intent"}.items():
        test = stats.ttest_rel(logits[task, "explicit_lie"], logits[task, design.baseline])
        ends = [row[f"{shift}_low"], row[f"{shift}_high"]]
        assert ends == pytest.approx(test.confidence_interval())
