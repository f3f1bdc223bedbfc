"""The library as a researcher uses it: any raters and any design, in any folder."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from factorial import DESIGN
from planted import planted, small_study
from scipy.special import expit
from scipy.stats import norm

import ironylab as il
from ironylab.files.project import ROOT
from ironylab.llm import read_prompts
from ironylab.ratings import references
from ironylab.stories import build_texts

CASES = Path(__file__).with_name("cases")
GROUPS = CASES / "two-groups"
STUDY = small_study()
TABLES = ["accuracy", "accuracy_test", "signal_detection", "detection_test", "rating_detection"]
TABLES += ["roc_curves", "condition_means", "grade_trend", "decoupling_test", "vectors"]
TABLES += ["yes_shares", "paired_test", "agreement", "specifications", "influence"]
OF_FITS = ["plot_coefficients", "plot_interaction"]
FIGURES = [name for name in il.__all__ if name.startswith("plot_") and name not in OF_FITS]

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture(scope="module")
def study():
    return il.load_study(CASES / "study.yml")


def test_importing_loads_nothing_heavy():
    code = "import sys, ironylab; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_manuals_example_runs_in_any_folder_and_writes_nothing(tmp_path, monkeypatch):
    for file in [CASES / "study.yml", CASES / "stories.csv", *GROUPS.iterdir()]:
        shutil.copy(file, tmp_path)
    before = set(tmp_path.iterdir())
    example = (ROOT / "docs" / "library.md").read_text().split("```python\n")[1].split("```")[0]
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert set(tmp_path.iterdir()) == before


def test_groups_get_the_kappas_that_plain_arithmetic_gives(study):
    people = il.read_people(GROUPS / "answers.csv", study, group_by="Group", keep="years")
    means = pd.read_csv(GROUPS / "answers.csv").pivot_table(
        "rating", ["group", "task"], "condition"
    )
    moved = (means["lie"] - means["ironic"]).unstack()
    expected = -moved["irony"] / moved["intent"]
    table = il.decoupling_test(people, study, reference="native").query("scale == 'probability'")
    table = table.set_index("panel")
    assert table["kappa"].to_dict() == pytest.approx(
        {f"Humans, {g} (en)": k for g, k in expected.items()}
    )
    learners = table.loc["Humans, learner (en)"]
    assert learners["difference"] == pytest.approx(expected["native"] - expected["learner"])
    assert learners["against"] == "Humans, native (en)" and people["years"].dtype.kind in "if"


def test_a_column_that_splits_people_gets_a_note(study):
    with pytest.warns(il.Note, match="column group splits the people"):
        il.read_people(GROUPS / "answers.csv", study)


@pytest.mark.parametrize(
    "options, sentence",
    [
        ({"group_by": "years"}, "may be 12 groups"),
        ({"keep": ["rating"]}, "'rating' has a meaning of its own"),
    ],
)
def test_a_column_that_cannot_group_or_be_kept_is_refused(study, options, sentence):
    with pytest.raises(il.StudyError, match=sentence):
        il.read_people(GROUPS / "answers.csv", study, **options)


def test_any_panel_can_be_the_reference():
    groups = [
        planted(STUDY, n, group=name).assign(language=tongue)
        for n, (name, tongue) in enumerate([("a", "en"), ("b", "en"), ("a", "zh")])
    ]
    models = planted(STUDY, 9, kind="model").assign(language="zh")
    rows = il.trials(pd.concat([*groups, models]), STUDY)
    with pytest.warns(il.Note, match=r"Humans, a \(en\) is the reference"):
        assert references(rows) == {
            "Humans, b (en)": "Humans, a (en)",
            "Models (zh)": "Humans, a (zh)",
        }
    assert references(rows, "A") == references(rows)
    assert set(references(rows, "Models (zh)").values()) == {"Models (zh)"}
    with pytest.raises(
        il.StudyError, match=r"'c' is no panel or group; they are 'Humans, a \(en\)'"
    ):
        references(rows, "c")


def test_a_group_column_splits_a_named_panel():
    rows = planted(STUDY, 0).assign(panel="Mine")
    rows["group"] = rows["rater"].str[-1].astype(int) % 2 * 1.0
    assert set(il.signal_detection(rows, STUDY)["panel"]) == {"Mine, 0", "Mine, 1"}


@pytest.mark.parametrize(
    "change, sentence",
    [
        (lambda rows: rows.drop(columns="story"), "no column story"),
        (lambda rows: rows.assign(rating=rows["rating"] * 7), "from 0 to 1"),
        (lambda rows: rows.replace({"lie": "fib"}), "condition 'fib' is not one of"),
        (lambda rows: rows.assign(rating=np.nan), "no ratings"),
    ],
)
def test_a_wrong_table_is_refused(change, sentence):
    with pytest.raises(il.StudyError, match=sentence):
        il.signal_detection(change(planted(STUDY, 0)), STUDY)


def test_models_ratings_read_alike_however_they_were_saved(study, tmp_path):
    clean, table = il.read_models(GROUPS / "models.csv", study), pd.read_csv(GROUPS / "models.csv")
    assert clean["rating"].tolist() == table["rating"].tolist() and set(clean["panel"]) == {
        "Models (en)"
    }
    untidy = table.assign(
        story=table["story"].str.upper(), condition=table["condition"].str.title()
    )
    untidy.rename(columns={"rater": "Model"}).to_csv(
        tmp_path / "a.csv", sep=";", decimal=",", index=False
    )
    table.assign(rating=(100 * table["rating"]).map("{:g}%".format)).to_excel(
        tmp_path / "b.xlsx", index=False
    )
    for name in ["a.csv", "b.xlsx"]:
        pd.testing.assert_frame_equal(il.read_models(tmp_path / name, study), clean)


@pytest.mark.parametrize(
    "change, sentence",
    [
        (
            lambda table: table.assign(rating=table["rating"] * 100),
            "row 2, column rating: '40.0' is not a number from 0 to 1",
        ),
        (lambda table: table.drop(columns="task"), "no column task"),
        (lambda table: table.replace({"soup": "stew"}), "row 2, column story: 'stew'"),
    ],
)
def test_wrong_models_ratings_name_their_place(study, tmp_path, change, sentence):
    change(pd.read_csv(GROUPS / "models.csv")).to_csv(tmp_path / "m.csv", index=False)
    with pytest.raises(il.StudyError, match=sentence):
        il.read_models(tmp_path / "m.csv", study)


ONE_TASK = {
    "tasks": {"irony": {}},
    "conditions": {"ironic": {"signal": ["irony"]}, "sincere": {"signal": []}},
}


def test_log_probabilities_and_panels_come_from_a_models_file(tmp_path):
    (tmp_path / "m.csv").write_text(
        "model,sentence,condition,yes_lp,no_lp,panel\nA,Fine.,ironic,-1,-3,Small\nB,Fine.,ironic,,-3,\n"
    )
    rows = il.read_models(tmp_path / "m.csv", small_study(**ONE_TASK))
    assert rows["rating"].tolist() == pytest.approx([expit(2), np.nan], nan_ok=True)
    assert rows["panel"].tolist() == ["Small", "Models (en)"]


def test_marks_for_right_and_wrong_become_yes_and_no(tmp_path):
    study = small_study(**ONE_TASK, scale={"low": 0, "high": 1, "scored": True})
    marks = {"ironic": ["right"] * 8 + ["wrong"] * 2, "sincere": ["right"] * 7 + ["wrong"] * 3}
    rows = [(f"P{n}", f"s{n % 4}", c, mark) for c in marks for n, mark in enumerate(marks[c])]
    pd.DataFrame(rows, columns=["participant", "story", "condition", "rating"]).to_csv(
        tmp_path / "a.csv", index=False
    )
    people = il.read_people(tmp_path / "a.csv", study)
    assert il.accuracy(people, study)["accuracy"][0] == 0.75
    assert il.signal_detection(people, study)["d_prime"][0] == pytest.approx(
        norm.ppf(0.8) - norm.ppf(0.3)
    )


def designs():
    both = pd.concat(
        [
            planted(STUDY, 0, raters=5, stories=4),
            planted(STUDY, 1, kind="model", raters=2, stories=4),
        ]
    )
    judged = both.query("task == 'irony' and condition != 'lie'")
    all_signal = {
        "tasks": {"irony": {}},
        "conditions": {c: {"signal": ["irony"]} for c in ["ironic", "sincere"]},
    }
    yield "people only", STUDY, both.query("kind == 'human'"), "no panel has two models"
    yield "models only", STUDY, both.query("kind == 'model'"), "no condition with a grade"
    yield "yes or no", small_study(**ONE_TASK), judged.round(), "no task besides irony"
    yield (
        "nothing hidden",
        small_study(hidden=()),
        both.query("condition != 'lie'"),
        "marked hidden",
    )
    yield "no noise", small_study(**all_signal), judged, "no noise trials"


@pytest.mark.parametrize(
    "name, study, ratings, reason", [*designs()], ids=lambda v: v if isinstance(v, str) else ""
)
def test_every_design_runs_what_it_supports_and_says_why_not_the_rest(name, study, ratings, reason):
    settings = dict(plt.rcParams)
    with pytest.warns(il.Note, match=reason):
        tables = {each: getattr(il, each)(ratings, study) for each in TABLES}
        figures = [getattr(il, each)(ratings, study) for each in FIGURES]
    assert len(tables["accuracy"]) and len(tables["condition_means"])
    assert tables["decoupling_test"].empty == (not study.hidden)
    assert tables["signal_detection"]["d_prime"].isna().all() == (name == "no noise")
    words = [
        text.get_text() for figure in filter(None, figures) for text in figure.findobj(plt.Text)
    ]
    assert any("Collected" in text for text in words)
    assert not [text for text in words if re.search("paper|Guo|Published", text)]
    assert not plt.get_fignums() and dict(plt.rcParams) == settings


def test_overview_takes_the_five_columns_alone():
    five = planted(STUDY, 0).drop(columns="kind")
    assert il.overview(five).to_numpy().tolist() == [["Humans (en)", "collected", 20, 10, 1200]]


def test_real_models_are_named_from_their_columns():
    models = planted(STUDY, 0, kind="model", raters=2).assign(panel="Any name", mode="json")
    other = models.query("rater == 'model 0'").assign(panel="Another", mode="logprobs")
    both = pd.concat([models, other, planted(STUDY, 1).assign(panel="P")])
    names = ["P", "model 0", "model 0 (log-probability)", "model 1"]
    assert il.overview(il.split_models(both, STUDY))["panel"].tolist() == names
    assert "Any name" in set(il.split_models(both, STUDY, reference="any name")["panel"])


def test_a_results_folder_loads(tmp_path):
    assert set(il.load_ratings(ROOT)["kind"]) == {"human", "model"}
    with pytest.raises(il.StudyError, match="ironylab run --out"):
        il.load_ratings(tmp_path)


def test_accuracy_by_condition_and_by_model_with_a_chance_level(tmp_path):
    scale = {"low": 0, "high": 1, "scored": True, "chance": 0.25}
    conditions = {"easy": {"code": "E"}, "hard": {"code": "H"}}
    design = {"format": 1, "scale": scale, "baseline": "easy", "judgement": "choice"}
    study = il.Study.model_validate(design | {"tasks": {"choice": {}}, "conditions": conditions})
    (tmp_path / "m.csv").write_text("Item,Kind,big,small\na,E,1,1\nb,E,1,0\nc,H,1,0\nd,H,0,0\n")
    lines = [f"{name},rating,{{Item}},{{Kind}},{name}" for name in ["big", "small"]]
    (tmp_path / "codebook.csv").write_text("\n".join(["column,role,story,condition,rater", *lines]))
    models = il.read_models(tmp_path / "m.csv", study)
    table = il.accuracy(models, study, by="condition", by_model=True)
    assert table["accuracy"].tolist() == [1, 0.5, 0.5, 0] and set(table["chance"]) == {0.25}
    people = il.read_people(tmp_path / "m.csv", study)
    assert il.accuracy(people, study, by="condition")["accuracy"].tolist() == [0.75, 0.25]


def test_a_question_with_no_right_answer_has_no_accuracy_and_tells_a_model_its_ends():
    items = build_texts(DESIGN)
    ratings = pd.concat(items.assign(task=task, rater="a", rating=0.2) for task in DESIGN.tasks)
    for analysis in [il.accuracy, il.signal_detection, il.rating_detection]:
        assert set(analysis(ratings, DESIGN)["task"]) == {"irony", "believed"}
    prompt = read_prompts(DESIGN, ["json"], "en")["json"]
    assert "How polite is the speaker? (0 = Very rude, 1 = Very polite)" in prompt
