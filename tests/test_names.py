"""A user's names and values stay theirs: each works, or is refused on loading with the reason."""

import numpy as np
import pandas as pd
import pytest
import yaml

import ironylab as il
from ironylab import names
from ironylab.files.tables import read_table, write_table
from ironylab.ratings import RATING_COLUMNS

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")

ANALYSES = ["trials", "accuracy", "signal_detection", "condition_means", "vectors"]
LISTED = " ".join([*names.OUR_COLUMNS.values(), names.FOR_RULES, *names.FACTS]).split()
MUST_WORK = ["contrast", "answer", "term", "repeated", "mean", "grade", "estimate", "se", "n", "p"]
MUST_WORK += ["against", "status", "detail", "line", "file", "row", "name", "path", "showing"]
MUST_WORK += names.HOW_ASKED
EVERY_NAME = sorted({*LISTED, *MUST_WORK, "group", "position"})
DESIGN = {"format": 1, "scale": {"low": 1, "high": 5}, "baseline": "a", "judgement": "irony"}
DESIGN |= {"tasks": {"irony": {}, "intent": {}}}

PEOPLE = pd.MultiIndex.from_product(
    [["P1", "P2", "P3"], ["bus", "kite", "soup"], ["a", "b"], ["irony", "intent"]],
    names=["participant", "story", "condition", "task"],
).to_frame(index=False)
PEOPLE["rating"] = np.random.default_rng(0).integers(1, 6, len(PEOPLE))


def design_with(factor="tone", **more):
    conditions = {"a": {"levels": {factor: "x"}, "signal": ["irony"]}}
    conditions["b"] = {"levels": {factor: "y"}, "signal": ["intent"]}
    return DESIGN | {"factors": {factor: ["x", "y"]}, "conditions": conditions} | more


@pytest.fixture
def load(tmp_path):
    def load(design):
        text = design if isinstance(design, str) else yaml.safe_dump(design)
        (tmp_path / "study.yml").write_text(text)
        return il.load_study(tmp_path / "study.yml")

    return load


@pytest.fixture
def read(tmp_path):
    def read(study, table=PEOPLE, **options):
        table.to_csv(tmp_path / "people.csv", index=False)
        return il.read_people(tmp_path / "people.csv", study, **options)

    return read


def assert_same_results(ratings, study, usual, usual_study):
    for analysis in ANALYSES:
        expected = getattr(il, analysis)(usual, usual_study).drop(columns="tone", errors="ignore")
        found = getattr(il, analysis)(ratings, study)
        pd.testing.assert_frame_equal(found[expected.columns], expected)


def test_the_list_has_every_column_that_we_give_to_ratings(load, read):
    study = load(design_with())
    ours = {*RATING_COLUMNS, *il.trials(read(study), study)} - {"tone"}
    assert all(names.why_not_kept(name) and names.why_no_factor(name) for name in ours)


def test_every_name_works_as_a_factor_or_is_refused(load, read):
    allowed = []
    for name in EVERY_NAME:
        try:
            allowed += load(design_with(name)).factors
        except il.StudyError as error:
            assert f"'{name}' has a meaning of its own ({names.why_no_factor(name)})" in str(error)
    assert {*MUST_WORK, "gender", "seconds"} <= set(allowed)
    # All of them at once, as factors that go together, and each with its column in the file.
    usual, study = load(design_with()), load(design_with())
    study.factors = dict.fromkeys(allowed, study.factors["tone"])
    for condition in study.conditions.values():
        condition.levels = dict.fromkeys(allowed, condition.levels["tone"])
    level = PEOPLE["condition"].map({"a": "x", "b": "y"})
    ratings = read(study, PEOPLE.assign(**dict.fromkeys(allowed, level)))
    assert il.trials(ratings, study)[allowed].eq(level, axis=0).all(axis=None)
    assert_same_results(ratings, study, read(usual), usual)


@pytest.mark.parametrize("name", names.HOW_ASKED)
def test_a_factor_cannot_pass_for_how_a_model_was_asked(load, read, name):
    study = load(design_with(name))
    models = read(study).assign(kind="model")
    with pytest.raises(il.StudyError, match=f"'{name}' says how a model was asked"):
        il.condition_means(models, study)


@pytest.mark.parametrize("varies", ["participant", "story"])
def test_every_name_works_as_a_kept_column_or_is_refused(load, read, varies):
    study = load(design_with())
    refused = [name for name in EVERY_NAME if names.why_not_kept(name) and name != "language"]
    for name in [*refused, "tone"]:
        with pytest.raises(il.StudyError, match=rf"'{name}' has a meaning of its own \(\w"):
            read(study, keep=[name])
    # A group makes panels, and the other two say who answered, and in what language.
    allowed = sorted(set(EVERY_NAME) - {*refused, "group", "submission", "language"})
    assert set(MUST_WORK) <= set(allowed)
    theirs = pd.DataFrame(dict.fromkeys(allowed, pd.factorize(PEOPLE[varies])[0] + 1.0))
    theirs = theirs.assign(finished=1.0, consented=1.0, attention_passed=1.0, preview=0.0)
    theirs["gender"] = "female"
    ratings = read(study, PEOPLE.join(theirs), keep=allowed)
    pd.testing.assert_frame_equal(il.trials(ratings, study)[allowed], theirs)
    assert_same_results(ratings, study, read(study), study)


@pytest.mark.parametrize("name", ["rating", "age", "subject", "worker_id", "answered"])
def test_a_question_about_the_person_cannot_pass_for_a_column_of_ours(load, name):
    with pytest.raises(il.StudyError, match=f"'{name}' has a meaning of its own"):
        load(design_with(about={name: {"question": {"en": "?"}}}))


@pytest.mark.parametrize(
    "levels", ["3:1 1:3", "010 020", "null true", "-1 +1", "1.50 2_000", "NA 2020-01-01"]
)
def test_levels_are_as_they_were_typed_also_once_saved(load, read, tmp_path, levels):
    first, second = levels.split()
    text = yaml.safe_dump(design_with()).replace(" x\n", f" {first}\n")
    study = load(text.replace(" y\n", f" {second}\n"))
    assert study.factors == {"tone": [first, second]}
    write_table(read(study), tmp_path / "saved.csv")
    assert read_table(tmp_path / "saved.csv")["tone"].unique().tolist() == [first, second]
    assert "'" not in (tmp_path / "saved.csv").read_text()


def by_person(*values):
    return PEOPLE["participant"].map(dict(zip(["P1", "P2", "P3"], values, strict=True)))


@pytest.mark.parametrize(
    "written, meant",
    [
        (["1,200", "0,95", "3"], [1.2, 0.95, 3]),
        (["1.200", "2.345", "3"], [1.2, 2.345, 3]),
        (["1.200", "950", "950.5"], [1.2, 950, 950.5]),
        (["1 200", "950", "1'830.5"], [1200, 950, 1830.5]),
        (["010", "020", "100"], ["010", "020", "100"]),
        (["3:1", "1,200", "'-ish"], ["3:1", "1,200", "-ish"]),
    ],
)
def test_a_kept_value_is_what_the_file_means(load, read, written, meant):
    ratings = read(load(design_with()), PEOPLE.assign(own=by_person(*written)), keep="own")
    assert ratings["own"].unique().tolist() == meant


@pytest.mark.parametrize("cell", ["1,200", "1.200"])
def test_a_kept_number_that_could_be_two_stops_the_reading(load, read, cell):
    place = f"people.csv, row 14, column own: '{cell}' could mean 1200 or 1.2"
    with pytest.raises(il.StudyError, match=place):
        read(load(design_with()), PEOPLE.assign(own=by_person("950", cell, "")), keep="own")


@pytest.mark.parametrize("choices", ["NA EU null", "NA 1 2", "- none nan", "01 1 1.0"])
def test_a_declared_choice_is_an_answer_whatever_it_looks_like(load, read, choices):
    about = (
        f"about: {{region: {{question: {{en: Where}}, choices: [{choices.replace(' ', ',')}]}}}}"
    )
    study = load(yaml.safe_dump(design_with()) + about)
    ratings = read(study, PEOPLE.assign(region=by_person(*choices.split())), group_by="region")
    assert ratings["group"].unique().tolist() == choices.split()


@pytest.mark.parametrize("said, meant", [("simulated", "simulated"), ("a poster", "collected")])
def test_a_file_in_its_own_layout_can_say_that_it_is_simulated(load, read, tmp_path, said, meant):
    codebook = tmp_path / "columns.csv"
    codebook.write_text(
        "column,role,story,condition,task\nwho,participant,,,\nscore,rating,{text},{version},irony"
    )
    own = PEOPLE.query("task == 'irony'").drop(columns="task")
    own = own.set_axis(["who", "text", "version", "score"], axis=1).assign(source=said)
    assert set(read(load(design_with()), own, codebook=codebook)["source"]) == {meant}
