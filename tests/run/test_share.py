"""What a shared folder leaves out, and whether its R script gives the study's estimates.

One study holds every awkward case: sentences for stories' names, serial numbers for people, levels
that a spreadsheet would run, factors and kept columns named like ours, and a repeated question.
"""

import re
import shutil
import subprocess
import sys
import zipfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from support import SMALL_STUDY, derived, ironylab

from ironylab.errors import StudyError
from ironylab.run.share import share

pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")

FACTORS = {"valence": ["-1", "0", "1"], "repeated": ["-ish", "twice"]}
CELLS = [dict(zip(FACTORS, cell, strict=True)) for cell in product(*FACTORS.values())]
PEOPLE, SENTENCE = 18, "天气真好"
FORMULAS = ["answer ~ valence + answer + slot + (1 | rater)", "answer ~ story"]


def write_study(folder):
    design = {"format": 1, "scale": {"low": 0, "high": 100}, "baseline": "c0", "factors": FACTORS}
    design |= {"judgement": "irony", "tasks": {"irony": {}}}
    design["conditions"] = {f"c{n}": {"levels": cell} for n, cell in enumerate(CELLS)}
    (folder / "study.yml").write_text(yaml.safe_dump(design, sort_keys=False))

    rng = np.random.default_rng(0)
    rows = pd.DataFrame(product(range(PEOPLE), range(12), [0, 1]), columns=["n", "item", "repeat"])
    cell = (rows["n"] + rows["item"]) % 6
    rows = rows.assign(
        participant=rows["n"].map("P{:03}".format),
        story=rows["item"].map(lambda item: f"{SENTENCE}{item}"),
        condition=cell.map("c{}".format),
        task="irony",
        # A person's mean rating tells when they came.
        rating=(10 + 3 * rows["n"] + 3 * cell + rng.uniform(0, 10, len(rows))).round(),
        answer=rng.integers(1000, 1003, len(rows)),
        slot=rows["repeat"].map({0: "first", 1: "second"}),
        grade=5100 + rows["n"],
        income=7700 + rows["n"],
        position=9900 + rows["n"],
    )
    rows.drop(columns=["n", "item"]).to_csv(folder / "people.csv", index=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_study(folder := tmp_path_factory.mktemp("awkward"))
    command = "run 05 --study study.yml --humans people.csv --out results"
    kept = [f"--keep={name}" for name in ["answer", "slot", "grade", "income", "position"]]
    formulas = [f"--formula={formula}" for formula in FORMULAS]
    result = ironylab(*command.split(), *kept, *formulas, cwd=folder)
    assert result.returncode == 0, result.stderr
    share(folder / "results", folder / "osf")
    return folder


def data_of(shared):
    return pd.read_csv(shared / "data/study-ratings_data.csv")


def word_of(shared):
    return zipfile.ZipFile(shared / "documentation/methods.docx").read("word/document.xml").decode()


def refit(shared):
    command = [Path(sys.executable).with_name("Rscript"), "analysis/refit.R"]
    return subprocess.run(command, cwd=shared, capture_output=True, text=True)


def test_what_came_from_the_users_files_stays_out_unless_a_model_needs_it(folder):
    data = data_of(folder / "osf")
    assert not {"grade", "own_grade", "income", "position"} & set(data)
    assert data["answer"].max() <= 100 < data["own_answer"].min()
    assert set(data["story"]) == {f"story_{n:04}" for n in range(1, 13)}
    everything = [file.read_text(errors="ignore") for file in folder.glob("osf/**/*.*")]
    assert SENTENCE not in "".join(everything) + word_of(folder / "osf")


def test_neither_numbers_nor_rows_follow_the_order_of_arrival(folder):
    data = data_of(folder / "osf")
    means = data.groupby("rater", sort=False)["answer"].mean()
    assert len(means) == PEOPLE and means.index.is_monotonic_increasing
    assert abs(means.rank().corr(pd.Series(range(PEOPLE), means.index))) < 0.95


def test_the_r_script_gives_the_studys_estimates_or_stops(folder, tmp_path):
    shutil.copytree(folder / "osf", tmp_path, dirs_exist_ok=True)
    assert set(data_of(tmp_path)["valence"]) == {-1, 0, 1}
    assert (result := refit(tmp_path)).returncode == 0, result.stderr
    theirs = pd.read_csv(tmp_path / "results/refitted.csv")
    ours = derived(folder / "results", "mixed_models")
    assert set(ours["analysis"]) == {"factors", "own"}
    for column in ["estimate", "se"]:
        assert theirs[column].tolist() == pytest.approx(ours[column].tolist(), abs=0.003, rel=1e-3)

    file = tmp_path / "data/study-ratings_data.csv"
    file.write_text(file.read_text().replace(",-1,", ",minus one,"))
    result = refit(tmp_path)
    assert result.returncode and "144 rows here, but had 216" in result.stderr


def test_the_word_file_has_what_a_paper_needs_in_apa_style(folder):
    word = word_of(folder / "osf")
    text = re.sub("<.*?>", "", word.replace("</w:p>", "\n"))
    italics = re.findall(r"<w:i ?/>.*?<w:t[ >].*?([^>]*)</w:t>", word)
    assert {"F", "p", "b", "SE", "t", "df", "SD", "Note."} <= set(italics)
    assert "<pic:pic" in word and "Random Effects for Irony" in text and "Šidák" in text
    assert re.search(r"main effect of valence, F\(2, [\d.]+\) = [\d.]+, p &lt; \.001", text)
    assert not re.search(r"p = 0\.|\bnan\b|\w_\w", text)


def test_results_whose_inputs_have_changed_are_refused(folder, tmp_path):
    file = folder / "people.csv"
    before = file.read_bytes()
    file.write_bytes(re.sub(rb"(?m)^.*P007.*\n", b"", before))
    try:
        with pytest.raises(StudyError, match=r"has changed .*humans file 1"):
            share(folder / "results", tmp_path / "osf")
    finally:
        file.write_bytes(before)
    assert not (tmp_path / "osf").exists()


def test_borrowed_texts_stay_out_unless_they_are_the_users_own(tmp_path):
    stories = SMALL_STUDY.with_name("stories.csv")
    people = SMALL_STUDY.with_name("clean.csv")
    options = ["--study", SMALL_STUDY, "--stimuli", stories, "--humans", people, "--no-simulation"]
    assert ironylab("run", "03", *options, "--out", tmp_path / "results").returncode == 0
    share(tmp_path / "results", tmp_path / "osf")
    share(tmp_path / "results", tmp_path / "own", own_stimuli=True)
    assert [file.name for file in tmp_path.glob("osf/materials/*")] == ["study.yml"]
    names = set(pd.read_csv(stories)["story"])
    assert not names & set(data_of(tmp_path / "osf")["story"])
    assert names == set(data_of(tmp_path / "own")["story"])
    assert names == set(pd.read_csv(tmp_path / "own/materials/stories.csv")["story"])


def test_a_folder_with_no_run_is_named(tmp_path):
    with pytest.raises(StudyError, match="holds no whole run"):
        share(tmp_path, tmp_path / "osf")
