"""Reading scenarios and ratings of indirect speech acts, and the files that we ship."""

import re

import pandas as pd
import pytest

from ironylab.errors import StudyError
from ironylab.files.project import RECORDED, ROOT
from ironylab.outside.indirect.files import INTERPRETATIONS, SCENARIO, read_materials

OURS = ROOT / "data/indirect/scenarios.csv"
SCENARIOS = (ROOT / "tests/cases/indirect.csv").read_text(encoding="utf-8")
RATINGS = (ROOT / "tests/cases/indirect_votes.csv").read_text(encoding="utf-8")


@pytest.fixture
def read(tmp_path):
    def run(scenarios=SCENARIOS, ratings=RATINGS, **mappings):
        (tmp_path / "s.csv").write_text(scenarios, encoding="utf-8")
        (tmp_path / "r.csv").write_text(ratings, encoding="utf-8")
        return read_materials(tmp_path / "s.csv", tmp_path / "r.csv", **mappings)

    return run


def test_ratings_keep_their_interpretation_and_lose_their_names(read):
    _, votes = read()
    bice = votes[votes["rater"] == 2].set_index("interpretation")["rating"]
    assert bice.to_dict() == {"indirect": 4, "literal": 3, "distractor_2": 2}
    assert "Bice" not in votes.to_csv()


def test_lists_are_the_files_own_or_else_who_rated_what(read):
    assert read()[1].groupby("rater")["list"].first().tolist() == ["1", "1", "2"]
    lines = zip(["list", "A", "B", "B", "B"], RATINGS.splitlines(), strict=True)
    _, votes = read(ratings="\n".join(map(",".join, lines)))
    assert votes.groupby("rater")["list"].first().tolist() == ["A", "B", "B"]


def test_long_files_read_as_wide_ones(read):
    items, votes = read()
    long = votes.rename(columns={"rater": "participant"}).to_csv(index=False)
    again = read(items.to_csv(index=False), long)
    pd.testing.assert_frame_equal(again[0], items)
    pd.testing.assert_frame_equal(again[1], votes)


def test_a_users_own_headings_labels_and_spreadsheet_habits(tmp_path):
    """Its Scenario is our scenario_type, twins have their own numbers, and Excel saved it."""
    (tmp_path / "s.csv").write_bytes(
        "Le storie\r\n\r\nID;Scenario;Storia;Battuta;I;L;D1;D2\r\n"
        "1;convenzionale;È sciapo;“C'è il sale?”;passalo;c'è?;uno;due\r\n"
        "2;Lit;Fa la spesa;C'è il sale?;passalo;c'è?;uno;due\r\n"
        "3;NC;Sbadiglia;Che ora è?;vattene;che ora è;tre;quattro\r\n".encode("cp1252")
    )
    given = {"Chi": "x", "Numero": ["2.0", 3], "Lettura": ["Ind", "D2"], "Voto": ["5 - molto", 1]}
    pd.DataFrame(given).to_excel(tmp_path / "r.xlsx", index=False)
    columns = {"item": ["ID", "Numero"], "scenario_type": "Scenario", "scenario": "Storia"}
    columns |= {"utterance": "Battuta", "participant": "Chi"}
    columns |= {"interpretation": "Lettura", "rating": "Voto"}
    items, votes = read_materials(
        tmp_path / "s.csv", tmp_path / "r.xlsx", columns, {"conventionalized": "convenzionale"}
    )
    assert items["scenario"][0] == "È sciapo «C'è il sale?»"
    assert items.groupby("item")["family"].first().tolist() == ["1", "1", "3 (single)"]
    assert votes[["item", "scenario_type", "interpretation", "rating"]].to_numpy().tolist() == [
        ["2", "literal", "indirect", 5],
        ["3", "non_conventionalized", "distractor_2", 1],
    ]


@pytest.mark.parametrize(
    "old, new, sentence",
    [
        (",scenario,", ",storia,", "s.csv has no column scenario"),
        (",literal,Fa", ",ironic,Fa", "s.csv, row 3, column scenario_type: 'ironic' is not one"),
        (",literal,Fa", ",C,Fa", "s.csv, row 3, column item: row 2 already has"),
        (",tre,", ",,", "s.csv, row 4, column distractor_1: an empty cell"),
        ("5,2,1,1", "6,2,1,1", "r.csv, row 2, column indirect: '6' is not a whole number"),
        ("5,2,1,1", "5,2.5,1,1", "r.csv, row 2, column literal: '2.5' is not a whole number"),
        ("Bice", "ada", "r.csv, row 3, column item: row 2 already has this person's rating"),
        ("Ciro,tardi", "Ciro,presto", "r.csv, row 5, column item: 'presto' is not an item"),
        ("Ciro,tardi,non_", "Ciro,tardi,", "r.csv, row 5, column scenario_type: the scenario file"),
        ("participant,item,scenario_type", "participant,item,x", "add a column scenario_type"),
        ("participant,item,scenario_type", "participant,item,Item", "two columns for item"),
    ],
)
def test_a_mistake_is_named_with_its_place(read, old, new, sentence):
    with pytest.raises(StudyError, match=re.escape(sentence)):
        read(SCENARIOS.replace(old, new), RATINGS.replace(old, new))


def test_a_long_scenario_must_be_whole_and_of_one_text(read):
    items, _ = read()
    with pytest.raises(StudyError, match=r"sale \(conventionalized\) lacks literal"):
        read(items.drop(1).to_csv(index=False))
    items.loc[1, "scenario"] = "Un'altra storia"
    with pytest.raises(StudyError, match="row 3, column scenario: the text differs from row 2"):
        read(items.to_csv(index=False))


@pytest.mark.parametrize(
    "mappings, sentence",
    [
        ({"columns": {"Storia": "scenario"}}, "leads from our names to yours"),
        ({"columns": {"list": "Grupo"}}, "'Grupo' for list, but it is not in s.csv or r.csv"),
        ({"labels": {"conv": "C"}}, "'conv' cannot be a key of labels"),
    ],
)
def test_a_mapping_that_does_not_apply_is_refused(read, mappings, sentence):
    with pytest.raises(StudyError, match=sentence):
        read(**mappings)


def test_our_twins_differ_in_context_alone():
    ours = pd.read_csv(OURS)
    pairs = ours[ours["scenario_type"] != "non_conventionalized"].groupby("item")
    assert (pairs[["utterance", *INTERPRETATIONS]].nunique() == 1).all(axis=None)
    assert (pairs[["scenario", "scenario_type"]].nunique() == 2).all(axis=None)
    assert set(ours["author"]) == {"model-written"}


def test_the_printed_items_read_as_they_are(public_data):
    items, _ = read_materials(public_data / "indir-it/printed_items.csv")
    assert items.groupby(SCENARIO).ngroups == 9 and items["human_mean"].count() == 24
    row = items.query("item == 'perche_non' and scenario_type == 'literal'")
    assert row["human_mean"].tolist() == [4.57, 1.29, 2.29, 1.0]


def test_none_of_the_papers_wording_is_shipped(public_data):
    def runs(text):
        words = re.findall(r"\w+", text.lower())
        return set(zip(*(words[i:] for i in range(5)), strict=False))

    printed = pd.read_csv(public_data / "indir-it/printed_items.csv").filter(regex="_(it|en)$")
    theirs = set().union(*map(runs, printed.to_numpy().ravel()))
    patterns = ["data/indirect/*", "data/*/indir*", "notebooks/12_*", "docs/indirect*"]
    patterns += ["ironylab/outside/indirect/*.py"]
    files = [file for pattern in patterns for file in ROOT.glob(pattern)]
    for file in filter(lambda f: f.is_file(), [*files, *(RECORDED / "indirect").iterdir()]):
        assert not runs(file.read_text(encoding="utf-8")) & theirs, file.name
