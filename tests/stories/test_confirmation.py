"""The confirmatory study's materials: they follow the recipe, and stay as they were fixed."""

import re

import pytest

from ironylab import stories
from ironylab.errors import StudyError
from ironylab.files.project import ROOT
from ironylab.stories.stimuli import CONFIRMATION, read_stories

FOLDER = (ROOT / CONFIRMATION).parent


@pytest.fixture(scope="module")
def texts(design):
    return stories.build_texts(design, str(CONFIRMATION)).query("language == 'en'")


def test_nothing_has_changed_since_the_plan_was_fixed():
    names = ["plan.md", "stories.yml", "irony_last.txt", "separate.txt", "reworded.txt"]
    whole = "".join((FOLDER / name).read_text(encoding="utf-8") for name in names)
    assert stories.fingerprint(whole) == "351a22db6d72"


def test_they_extend_the_second_edition_to_forty_stories(texts, items):
    assert texts.groupby("story").size().tolist() == [14] * 40
    assert texts["text"][:140].tolist() == items["text"].tolist()
    assert set(texts["source"]) == {"model-written"}


@pytest.mark.filterwarnings("error::ironylab.errors.Note")
def test_they_pass_every_check(texts, design):
    checks = stories.check_texts(texts, design)
    assert checks["passed"].all()
    assert checks.query("story.str.startswith('CO')").groupby("story").size().tolist() == [41] * 30


def test_only_knowledge_and_power_tell_a_lie_from_its_twin(texts):
    words = texts.pivot(index="story", columns="condition", values="text").map(str.split).map(len)
    lies = words[["turn_to_lie", "explicit_lie"]].to_numpy()
    twins = words[["turn_shared_to_unshared", "explicit_unshared"]].to_numpy()
    assert abs(lies / twins - 1).max() < 0.05
    assert not texts["text"].str.contains(r"\bphone|speaker|hearer|listener").any()
    for (_, language), parts in read_stories(ROOT / CONFIRMATION)[0].items():
        assert parts["remark"].split("*")[1].rstrip("d") in parts["echo"]
        if language == "en":
            hearers = ["to_partner", "to_outsider", "to_judge"]
            assert len({re.search(" asks .*", parts[hearer])[0] for hearer in hearers}) == 1


def test_a_story_file_cannot_extend_itself(design, tmp_path):
    (tmp_path / "loop.yml").write_text("extends: loop.yml\nstories: {}")
    with pytest.raises(StudyError, match="cannot be extended"):
        stories.build_texts(design, str(tmp_path / "loop.yml"))
