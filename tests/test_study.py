"""What a design says of itself, and the names and values that it may hold."""

import zipfile

import pytest
import yaml

from ironylab.errors import StudyError
from ironylab.files.project import ROOT
from ironylab.files.text import read_yaml
from ironylab.study import load_study

PAPERS = read_yaml(ROOT / "study.yml") | {"paper": True}
TWO_CONDITIONS = {name: PAPERS["conditions"][name] for name in ["grade_0", "grade_3"]}
NO_SIGNAL = {name: condition | {"signal": []} for name, condition in PAPERS["conditions"].items()}


def loaded(folder, design):
    (folder / "study.yml").write_text(yaml.safe_dump(design, sort_keys=False))
    return load_study(folder / "study.yml")


def test_a_sixth_question_leaves_the_design_the_papers(tmp_path):
    assert loaded(tmp_path, PAPERS | {"tasks": PAPERS["tasks"] | {"funny": {}}}).is_papers


def test_a_design_may_say_that_it_is_not_the_papers(tmp_path):
    assert not loaded(tmp_path, PAPERS | {"paper": False}).is_papers


@pytest.mark.parametrize(
    ("change", "lacking"),
    [
        ({"conditions": TWO_CONDITIONS}, r"conditions \(grade_1, grade_2, grade_4"),
        ({"tasks": {"irony": {}, "intent": {}}, "conditions": NO_SIGNAL}, r"tasks \(belief"),
        ({"baseline": "grade_4"}, "baseline"),
        ({"judgement": "belief"}, "judgement"),
    ],
)
def test_a_design_that_lacks_part_of_the_papers_is_not_it(tmp_path, change, lacking):
    design = PAPERS | change
    with pytest.raises(StudyError, match=f"lacks the paper's {lacking}.*remove `paper: true`"):
        loaded(tmp_path, design)
    del design["paper"]
    assert not loaded(tmp_path, design).is_papers


@pytest.mark.parametrize("project", ["project.zip", "project-3300d02.zip"])
def test_released_designs_are_the_papers_without_saying_so(tmp_path, project):
    with zipfile.ZipFile(ROOT / "tests/released" / project) as archive:
        assert load_study(archive.extract("study.yml", tmp_path)).is_papers
