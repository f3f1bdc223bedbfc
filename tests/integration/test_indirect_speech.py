"""Notebooks 12 and 12b: INDIR-IT's numbers, and a user's own files against a loopback server."""

import json
import re
import shutil

import krippendorff
import numpy as np
import pandas as pd
import papermill
import pytest
from cells import run_cells
from fake_provider import completion
from scipy import stats
from support import derived

from ironylab import published
from ironylab.errors import StudyError
from ironylab.files.project import ROOT
from ironylab.outside.indirect import arrange
from ironylab.outside.indirect.files import INTERPRETATIONS, SCENARIO, TYPES, UNIT

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")
SCENARIOS = str(ROOT / "tests/cases/indirect.csv")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_cells("12", tmp_path_factory.mktemp("12"))


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    return run_cells("12b", tmp_path_factory.mktemp("12b"))


def test_possible_means(paper):
    possible = paper["possible"]
    assert possible(21, 3.43) and not possible(21, 3.44)  # 72/21 and 73/21
    assert possible(7, 1.42)  # 10/7 is 1.4286, cut short
    assert possible(3, 2.0, sd=1.73) and not possible(3, 2.0, sd=1.5)  # 1, 1 and 4


def test_the_one_discrepancy_is_four_means_that_fit_18_scenarios(paper):
    assert paper["main"]["holds"].tolist() == [True] * 5
    odd = paper["claims"][paper["claims"]["verdict"].str.startswith("does not follow")]
    assert odd.groupby("where")["printed"].agg(list).to_dict() == {
        "Table 8": [3.44, 2.89],  # 62/18 and 52/18
        "Table 9": [3.39, 4.39],  # 61/18 and 79/18
    }
    assert paper["checked"].size().tolist() == [5, 24, 9, 48, 14, 4]
    assert paper["odd"]["smaller_n_that_fit"].tolist() == ["[18]"] * 4


@pytest.mark.parametrize(
    ("failing", "name", "old", "new"),
    [
        (0, "table2_human", "indirect,4.64", "indirect,2"),
        (1, "text_values", "0.717", "0.5"),
        (2, "table7_gpt4o", "indirect,4.90", "indirect,2"),
        (3, "table5_correlations", "average,0.57", "average,0.40"),
        (4, "table5_correlations", "average,0.14", "average,0.54"),
    ],
)
def test_each_conclusion_can_fail(failing, name, old, new, tmp_path, monkeypatch):
    file = shutil.copytree(published.FOLDER, tmp_path / "published") / f"indirit_{name}.csv"
    file.write_text(file.read_text().replace(old, new))
    monkeypatch.setattr(published, "FOLDER", file.parent)
    main = run_cells("12b", tmp_path, until="main")["main"]
    assert main["holds"].tolist() == [n != failing for n in range(5)]


def test_simulated_people_are_marked(run):
    for name in ["means", "summary", "context", "agreement"]:
        assert set(run[name].query("kind == 'human'")["source"]) == {"simulated"}
    assert set(run["correlations"]["source"]) == {"simulated"}
    drawn = run["votes"].groupby("interpretation")[["rating", "mean"]].mean()
    assert drawn["rating"].tolist() == pytest.approx(drawn["mean"].tolist(), abs=0.4)


def test_try_this_nominal_alpha_is_about_half(run, tmp_path):
    nominal = run_cells("12", tmp_path, until="agreement", level="nominal")["agreement"]
    assert nominal["alpha"][0] / run["agreement"]["alpha"][0] == pytest.approx(0.5, abs=0.1)


def test_try_this_18_scenarios_mend_four_means_and_spoil_others(paper, tmp_path):
    edits = {'stated["n_items_annotated", "non_conventionalized"]': "18"}
    tried = run_cells("12b", tmp_path, until="sizes", edits=edits)["models"]["holds"]
    before = paper["models"]["holds"]
    assert tried[~before].all() and not tried[before].all()


def test_scenarios_that_nobody_rated_are_refused(tmp_path):
    with pytest.raises(StudyError, match="Nobody has rated these scenarios"):
        run_cells("12", tmp_path, scenarios=SCENARIOS)


def test_one_person_on_one_scenario_and_no_model(tmp_path):
    lines = (ROOT / "tests/cases/indirect_votes.csv").read_text().splitlines()
    (file := tmp_path / "one.csv").write_text("\n".join(lines[:2]))
    run = run_cells("12", tmp_path, scenarios=SCENARIOS, scenario_ratings=str(file))
    assert run["context"]["estimate"][0] == 100 and run["context"]["ci_low"].isna().all()
    assert run["agreement"]["alpha"].isna().all()


def test_a_model_and_no_people(server, tmp_path):
    server.respond = lambda body: completion(json.dumps(dict.fromkeys("abcd", 3)))
    asked = {"model": ["openai/fake"], "api_base": server.url}
    run = run_cells("12", tmp_path, scenarios=SCENARIOS, **asked)
    assert run["habits"].loc["openai/fake", ["replies", "different_replies"]].tolist() == [3, 1]
    assert run["context"]["estimate"][0] == 25


def full_set():
    """The shape of INDIR-IT, 30 pairs and 40 single scenarios, with text that names each row."""
    named = [(f"p{i}", kind) for i in range(30) for kind in TYPES[:2]]
    named += [(f"n{i}", TYPES[2]) for i in range(40)]
    rows = pd.DataFrame(named, columns=SCENARIO)
    rows["scenario"] = "Scena " + rows["item"] + " " + rows["scenario_type"]
    return rows.assign(**{name: f"Lettura {name} " + rows["item"] for name in INTERPRETATIONS})


def everything_in(out):
    kinds = {".csv", ".ipynb", ".html", ".tex"}
    return "".join(file.read_text() for file in out.rglob("*") if file.suffix in kinds)


def people_rating(scenarios, rng):
    """Three groups of seven, who leave 19 single scenarios unrated and skip a few answers."""
    units = scenarios[:81].melt(SCENARIO, INTERPRETATIONS, "interpretation")[UNIT]
    units = arrange(units.assign(family=units["item"], chance=rng.random(len(units))), 0)
    votes = units.merge(pd.DataFrame({"seat": range(7)}), how="cross")
    votes["rater"] = 7 * votes["list"] + votes["seat"]
    votes["rating"] = 1 + rng.binomial(4, votes["chance"])
    return votes[["rater", "list", *UNIT, "rating"]].sample(frac=0.97, random_state=rng)


def test_a_full_set_with_ratings_and_a_hosted_model(server, tmp_path):
    rng, scenarios = np.random.default_rng(0), full_set()
    truth = scenarios.melt([*SCENARIO, "scenario"], var_name="interpretation", value_name="text")
    truth["rating"] = rng.integers(1, 6, len(truth))
    opinion = truth.set_index(["scenario", "text"])["rating"].to_dict()

    def respond(body):
        """Rate each interpretation by its wording, under whichever letter it comes."""
        shown = body["messages"][-1]["content"]
        scene = re.search(r"Scena \w+ \w+", shown)[0]
        options = dict(re.findall(r"^([a-d])\) (.*)$", shown, re.M))
        answer = {letter: opinion[scene, text] for letter, text in reversed(options.items())}
        if scene.startswith("Scena n38 "):
            answer = dict.fromkeys(answer, 0)
        return completion("Non saprei." if scene.startswith("Scena n39 ") else json.dumps(answer))

    server.respond = respond
    votes = people_rating(scenarios, rng)
    scenarios.rename(columns={"scenario": "Storia"}).to_excel(tmp_path / "s.xlsx", index=False)
    named = votes.drop(columns="list").assign(rater="persona-" + votes["rater"].astype(str))
    named.to_csv(tmp_path / "r.csv", index=False, sep=";")
    (out := tmp_path / "out").mkdir()
    given = {"out": str(out), "model": ["openai/fake"], "api_base": server.url}
    given |= {"scenarios": str(tmp_path / "s.xlsx"), "scenario_ratings": str(tmp_path / "r.csv")}
    given["columns"] = {"scenario": "Storia", "participant": "rater"}
    notebook = ROOT / "notebooks/12_indirect_speech.ipynb"
    papermill.execute_notebook(notebook, out / notebook.name, given, cwd=ROOT)

    assert len(server.requests) == 100
    for body in server.requests:
        system, user = (turn["content"] for turn in body["messages"])
        assert "plausibile" in system and body["temperature"] == 0
        assert re.findall(r"^(\w)\) ", user, re.M) == list("abcd")
    ratings = derived(out, "indirect_model_ratings").merge(truth, on=UNIT, suffixes=("", "_meant"))
    missing = ratings[ratings["rating"].isna()].groupby(["item", "missing_reason"]).size()
    assert missing.to_dict() == {("n38", "out of range"): 4, ("n39", "no JSON answer"): 4}
    assert (ratings["rating"] == ratings["rating_meant"]).sum() == 392
    assert "4 ratings missing" in everything_in(out)
    assert ratings.groupby("interpretation")["letter"].nunique().eq(4).all()
    assert ratings.groupby(["item", "interpretation"])["letter"].nunique().eq(1).all()

    alphas = derived(out, "indirect_agreement").set_index("subset")["alpha"]

    def reference(rows):
        grid = rows.pivot(index="rater", columns=UNIT, values="rating").to_numpy(float)
        return pytest.approx(krippendorff.alpha(grid, level_of_measurement="interval"))

    assert alphas["all"] == reference(votes)
    for kind, rows in votes.groupby("scenario_type"):
        assert alphas[kind] == reference(rows)
    by_list = sorted(alphas.filter(like="list"))
    assert by_list == sorted(
        (reference(r) for _, r in votes.groupby("list")), key=lambda a: a.expected
    )

    both = truth.join(votes.groupby(UNIT)["rating"].mean().rename("people"), on=UNIT, how="inner")
    table5 = derived(out, "indirect_correlations").set_index(UNIT[1:])
    table2 = derived(out, "indirect_summary").set_index([*UNIT[1:], "kind", "scope"])
    for cell, rows in both.groupby(UNIT[1:]):
        line = stats.linregress(rows["people"], rows["rating"])
        assert table5.loc[cell, ["r", "p"]].tolist() == pytest.approx([line.rvalue, line.pvalue])
        for kind, values in [("human", rows["people"]), ("model", rows["rating"])]:
            found = table2.loc[(*cell, kind, "compared"), ["n", "mean", "sd"]].tolist()
            assert found == pytest.approx([len(rows), stats.tmean(values), stats.tstd(values)])
    assert table2.loc[(TYPES[2], "literal", "model", "all"), "n"] == 38
    assert not re.search("Scena p|Lettura|persona-", everything_in(out))
