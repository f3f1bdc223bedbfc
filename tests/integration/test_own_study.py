"""Another design, from a spreadsheet of stories to the decoupling test, with no edit."""

import json

import pandas as pd
import pytest
from fake_provider import FakeProvider, completion
from second_design import QUESTIONS, SIGNAL, STORIES, TEXTS, planted, write_design
from support import derived, ironylab

from ironylab.files.project import ROOT
from ironylab.stories.stimuli import read_stimuli
from ironylab.study import load_study

PRIVATE = ["192.0.2.17", "kim@example.org", "48.1372", "R_2aB", "5f3c9e7a"]
CAREFUL = 24


def human_rating(n, story, condition, task):
    """4 or 5 where the answer is yes, and 1 or 2 where not; one time in five, the reverse."""
    right = planted("slip", n, story, condition, task) > 1
    return planted(n, story, task, points=2) + 3 * ((task in SIGNAL[condition]) == right)


def model_reply(body):
    """A model that follows the key, but still hears mockery in a fib."""
    story, condition = next(
        i for text, i in TEXTS.items() if text in body["messages"][-1]["content"]
    )
    yes = SIGNAL[condition] + ["mockery"] * (condition == "fib")
    reply = {f"p_{t}": 0.7 * (t in yes) + planted(story, condition, t) / 20 for t in QUESTIONS}
    return completion(json.dumps(reply))


def qualtrics_export(codebook):
    """24 careful people, then a preview, a refusal, a dropout, a racer, a dozer and a repeater."""
    faults = [{"Status": 1}, {"C1_consent": 2}, {"Finished": 0}, {"Duration (in seconds)": 20}]
    faults += [dict.fromkeys(codebook.query("role == 'attention'")["column"], 3)]
    faults += [{"PROLIFIC_PID": "5f3c9e7a0"}]
    rows = []
    for n, fault in enumerate([{}] * CAREFUL + faults):
        row = {"ResponseId": f"R_2aB{n}", "Status": 0, "Finished": 1, "C1_consent": 1}
        row |= {"IPAddress": PRIVATE[0], "RecipientEmail": PRIVATE[1], "LocationLatitude": 48.1372}
        row |= {"Duration (in seconds)": 100, "PROLIFIC_PID": f"5f3c9e7a{n}"}
        for q in codebook[codebook["column"].str.startswith(f"L{n % 6 + 1:02}")].itertuples():
            rated = q.role == "rating"
            row[q.column] = human_rating(n, q.story, q.condition, q.task) if rated else q.expected
        rows.append(row | fault)
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    write_design(folder)
    stories = pd.read_excel(folder / "stories.xlsx")
    pd.concat([stories, stories[:1]]).to_excel(folder / "stories.xlsx", index=False)
    result = ironylab("survey", "--study", "study.yml", "--out", "survey", cwd=folder)
    assert result.returncode == 0, result.stderr
    codebook = pd.read_csv(folder / "survey/codebook.csv")
    (folder / "raw").mkdir()
    qualtrics_export(codebook).to_csv(folder / "raw" / f"{PRIVATE[-1]}.csv", index=False)
    graded = [item for item in TEXTS.values() if item[1] in ("praise", "jibe")]
    valence = [
        (n, *i, planted(n, i, points=2) + 3 * (i[1] == "praise")) for n in range(4) for i in graded
    ]
    valence = pd.DataFrame(valence, columns=["participant", "story", "condition", "rating"])
    valence.assign(finished=valence["participant"] < 3).to_csv(folder / "valence.csv", index=False)
    with FakeProvider() as server:
        server.respond = model_reply
        command = "run 03b 04 06 --study study.yml --model openai/fake --humans raw --out out "
        command += "--codebook survey/codebook.csv --validation valence.csv -p min_seconds 60"
        key = {"OPENAI_API_KEY": "test-key-for-loopback"}
        result = ironylab(*command.split(), "--api-base", server.url, env=key, cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder / "out"


def test_everyone_is_kept_or_accounted_for(out):
    ratings = derived(out, "human_ratings")
    assert (ratings["rater"].nunique(), len(ratings)) == (CAREFUL, CAREFUL * 4 * 3)
    assert set(ratings["rating"]) == {0, 0.25, 0.75, 1} and set(ratings["source"]) == {"collected"}
    log = derived(out, "exclusions")
    assert list(zip(log["rule"], log["detail"].str.extract(r"row (\d+)")[0], strict=True)) == [
        ("preview", "26"),
        ("no consent", "27"),
        ("unfinished", "28"),
        ("too fast", "29"),
        ("failed attention check", "30"),
        ("duplicate", "31"),
        ("repeated stimulus", "8"),
    ]
    assert derived(out, "validation_exclusions")["rule"].tolist() == ["unfinished"]


def test_the_planted_effects_come_back(out):
    lists = derived(out, "lists")
    assert set(lists["story"]) == set(STORIES) and len(lists) == 24
    seen = [
        (n, q.story, q.condition)
        for n in range(CAREFUL)
        for q in lists.itertuples()
        if q.list == n % 6 + 1
    ]
    said = pd.DataFrame(
        [(c, t, human_rating(n, s, c, t)) for n, s, c in seen for t in QUESTIONS],
        columns=["condition", "task", "rating"],
    )
    jibes = said.query("task == 'mockery' and condition in ['jibe', 'paused_jibe']")
    sdt = derived(out, "sdt").query("rater == 'all' and task == 'mockery'").set_index("panel")
    assert sdt.loc["Humans (en)", "hits"] == jibes["rating"].gt(3).sum()
    assert sdt.loc["Models by JSON (en)", ["hits", "false_alarms"]].tolist() == [12, 6]

    means = said.pivot_table("rating", "condition", "task")
    change = means.loc["fib"] - means.loc["jibe"]
    kappa = derived(out, "decoupling").query("task == 'aim' and scale == 'probability'")
    kappa = kappa.drop_duplicates("panel").set_index("panel")
    assert kappa.loc["Humans (en)", "kappa"] == pytest.approx(-change["mockery"] / change["aim"])
    assert abs(kappa.loc["Models by JSON (en)", "kappa"]) < 0.15
    assert kappa.loc["Models by JSON (en)", "p"] < 0.05
    assert derived(out, "validation_model")["estimate"][0] == pytest.approx(-3, abs=0.5)


def test_the_manuals_design_and_stories_fit_each_other(tmp_path):
    manual = (ROOT / "docs" / "own-study.md").read_text(encoding="utf-8")
    manual = manual[manual.index("## The design") :]
    for kind, name in [("yaml", "study.yml"), ("csv", "stories.csv")]:
        (tmp_path / name).write_text(manual.split(f"```{kind}\n")[1].split("```")[0])
    design = load_study(tmp_path / "study.yml")
    assert len(read_stimuli(design.stories, design)) == 3 * len(design.conditions)


def test_nothing_personal_reaches_the_results(out):
    files = [path for path in out.rglob("*") if path.suffix in (".csv", ".ipynb", ".html", ".tex")]
    assert out / "report.html" in files
    assert not [(f.name, s) for f in files for s in PRIVATE if s in f.read_text(encoding="utf-8")]
