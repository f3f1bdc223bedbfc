"""Studies that are not the paper's, from their files to the report, by the command alone."""

import json
import re
import shlex
from pathlib import Path

import pytest
from support import derived, ironylab

import ironylab as il
from ironylab.files.project import ROOT

CASES = Path(__file__).parents[1] / "cases"
FORMULA = "rating ~ group * condition + years + (1 | rater)"


def words_of(out):
    """The report's text, and the notebooks' prose and outputs."""
    texts = [
        re.sub(
            r"<style>.*?</style>|data:image[^\"]*",
            "",
            (out / "report.html").read_text(),
            flags=re.S,
        )
    ]
    for file in out.glob("notebooks/*.ipynb"):
        for cell in json.loads(file.read_bytes())["cells"]:
            shown = [
                each.get("text") or each["data"].get("text/plain", "")
                for each in cell.get("outputs", [])
            ]
            texts += map("".join, [cell["source"] * (cell["cell_type"] == "markdown"), *shown])
    return "\n".join(texts)


@pytest.fixture(scope="module")
def groups(tmp_path_factory):
    out = tmp_path_factory.mktemp("groups")
    given = ["--study", "study.yml", "--humans", "two-groups/answers.csv", "--group-by", "group"]
    given += [
        "--reference",
        "learner",
        "--keep",
        "years",
        "--model-ratings",
        "two-groups/models.csv",
    ]
    result = ironylab(
        "run",
        "--all",
        *given,
        "--formula",
        FORMULA,
        "-p",
        "experiments",
        5,
        *["-p", "n_people", 12, "-p", "n_stories", 6, "-p", "n_models", 2],
        *["-p", "threshold", 0.6, "-p", "midpoint", "no", "-p", "squeeze", 0.1],
        "--out",
        out,
        cwd=CASES,
    )
    assert result.returncode == 0, result.stderr
    return out


def test_groups_and_outside_models_get_the_librarys_results(groups):
    study = il.load_study(CASES / "study.yml")
    table = derived(groups, "decoupling")
    expected = il.decoupling_test(il.load_ratings(groups), study, reference="learner", squeeze=0.1)
    assert table["kappa"].tolist() == pytest.approx(expected["kappa"].tolist(), abs=1e-6)
    assert set(table["against"]) == {"", "Humans, learner (en)"} and len(set(table["panel"])) == 3
    assert set(derived(groups, "specifications")["against"]) == {"Humans, learner (en)"}
    own = derived(groups, "mixed_models").query("analysis == 'own'")
    assert {"years", "group[native]:lie"} <= set(own["term"])


def test_the_choices_of_a_run_reach_the_mixed_models_and_the_robustness_checks(groups):
    study, ratings = il.load_study(CASES / "study.yml"), il.load_ratings(groups)
    choices = {"reference": "learner", "threshold": 0.6, "midpoint": "no"}
    named = il.main_models(ratings, study, "learner")
    expected = il.influence(named, study, **choices)["estimate"].tolist()
    assert derived(groups, "influence")["estimate"].tolist() == pytest.approx(
        expected, nan_ok=True, abs=1e-6
    )
    assert derived(groups, "specifications")["threshold"].dropna().iloc[0] == 0.6
    fits = il.condition_models(named, study, tasks="irony", squeeze=0.1, **choices)
    saved = derived(groups, "mixed_models").query("task == 'irony' and analysis != 'own'")
    assert saved["estimate"].tolist() == pytest.approx(
        fits["estimate"].tolist(), nan_ok=True, abs=1e-3
    )
    assert derived(groups, "power_curve")["term"].tolist() == ["group:condition"]
    assert "group:condition" in set(derived(groups, "anova")["term"])


def test_nothing_is_simulated_and_nothing_is_the_papers(groups):
    assert set(il.load_ratings(groups)["source"]) == {"collected"}
    assert (
        not list(groups.glob("notebooks/07*")) and not (groups / "figures/04_contrast.png").exists()
    )
    # The power simulation starts from the paper's numbers, and lists their files among its inputs.
    said = re.findall(r".{0,40}(?:[Pp]aper(?!mill)|Guo|[Pp]ublished(?!/)).{0,40}", words_of(groups))
    assert said == []


def test_the_manuals_example_reproduces_trott_et_als_counts(public_data, tmp_path):
    manual = (ROOT / "docs" / "own-study.md").read_text(encoding="utf-8").split("## Example")[1]
    design, codebook, command = re.findall(r"```\w+\n(.*?)```", manual, re.S)
    (tmp_path / "study.yml").write_text(design)
    (tmp_path / "codebook.csv").write_text(codebook)
    for file in (public_data / "trott2025").iterdir():
        (tmp_path / file.name).symlink_to(file)
    arguments = shlex.split(command.replace("\\\n", ""))[2:]
    result = ironylab("run", "04", *arguments, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    counts = derived(tmp_path / "results", "sdt").set_index("rater")[["hits", "false_alarms"]]
    assert counts.iloc[0].tolist() == [4647, 1944]
    assert counts.loc["text-davinci-002"].tolist() == [36, 6]
