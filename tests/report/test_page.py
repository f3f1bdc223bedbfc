"""The report, from executed notebooks that are made up here."""

import hashlib
import json
import re
import warnings

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from tiny import STEPS

from ironylab.errors import Note, note
from ironylab.files.notebooks import record_in, seal
from ironylab.files.project import ROOT, fingerprint
from ironylab.report import latex, marks, pictures
from ironylab.report.results import Results
from ironylab.report.wording import Wording
from ironylab.run.report import current_notebooks, write_report


def executed(out, number, *marks, reads=(), writes=(), papers=True, **parameters):
    outputs = [{"data": {"image/png": "AAAA"}, "metadata": {"ironylab": mark}} for mark in marks]
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": "# My notes"},
        {"cell_type": "markdown", "metadata": {}, "source": f"# {number}. Step {number}\n\nWhy?"},
        {"cell_type": "code", "metadata": {}, "source": "", "outputs": outputs},
    ]
    inputs = {name: fingerprint(out / name) for name in map("data/derived/{}.csv".format, reads)}
    record = {"inputs": inputs, "parameters": parameters, "versions": {}, "papers": papers}
    record["outputs"] = {f"data/derived/{name}.csv": "" for name in writes}
    record["seal"] = seal({"cells": cells})
    file = out / "notebooks" / STEPS[number].notebook.name
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"cells": cells, "metadata": {"ironylab": record}}))
    return file


def table(out, name, text):
    (out / "data/derived").mkdir(parents=True, exist_ok=True)
    (out / f"data/derived/{name}.csv").write_text(text)


def figure(caption, rank="more"):
    return {"role": "figure", "caption": caption, "sources": "", "rank": rank}


def headline(*sentences):
    return {"role": "headline", "sentences": sentences}


def parts(out, asked=()):
    """The first screen, the main part and the rest."""
    with warnings.catch_warnings(action="ignore", category=Note):
        page = write_report(out, STEPS, {}, asked).read_text()
    return re.split("</header>|</main>", page[page.index("<body>") :])


def captions(part):
    return [" ".join(pair) for pair in re.findall(r"<figcaption><b>(.*?)</b> (.*?)<", part)]


def test_marks_decide_what_comes_first_and_what_is_folded(tmp_path):
    rates = figure("rates", "main") | {"role": "table", "head": ["a"], "rows": [["1"]]}
    executed(tmp_path, "03", figure("flow"))
    executed(tmp_path, "04", figure("bias", "lead"), rates, headline(*"ABC"))
    executed(tmp_path, "06", figure("field", "lead"), figure("each"), headline("<b>", *"EF"))
    first, main, rest = parts(tmp_path)
    assert re.findall("<li>(.*)</li>", first) == ["A", "B", "C", "&lt;b&gt;", "E"]
    # No number is bare, as the paper's are.
    assert captions(first) == ["Figure R1. field"]
    assert captions(main) == ["Figure R2. bias", "Table R1. rates"]
    assert captions(rest) == ["Figure S1. flow", "Figure S2. each"]
    page = first + main + rest
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall('id="(.*?)"', page))


def test_a_figure_ranked_first_wins_and_brings_its_step_forward(tmp_path):
    executed(tmp_path, "04", figure("bias", "main"))
    executed(tmp_path, "05", figure("interaction", "first"), figure("means", "main"))
    executed(tmp_path, "06", figure("field", "lead"))
    first, main, _ = parts(tmp_path)
    assert captions(first) == ["Figure R1. interaction"]
    assert captions(main) == ["Figure R2. means", "Figure R3. bias", "Figure R4. field"]


def test_the_first_screen_says_who_was_studied_and_text_stays_text(tmp_path):
    design = {"format": 1, "scale": {"low": 0, "high": 1}, "baseline": "c1", "judgement": "belief"}
    design |= {"tasks": {"belief": {}}, "conditions": {"c1": {}, "c2": {}}}
    head = "panel,kind,source,rater,story,condition,task,rating\n"
    people = [f"P {g},human,collected,{n},s,c{n},belief,1" for g, n in ["a1", "a2", "b1"]]
    table(
        tmp_path, "human_ratings", head + "\n".join([*people, "P b,human,collected,9,s,c1,belief,"])
    )
    models = "M,model,collected,<script>,s,c1,belief,0\nS,model,simulated,GPT,s,c1,belief,0"
    table(tmp_path, "model_ratings", head + models)
    (tmp_path / "data/derived/design.json").write_text(json.dumps(design))
    executed(tmp_path, "02", writes=["model_ratings"], papers=False, seed=1)
    executed(tmp_path, "03", writes=["human_ratings"], papers=False)
    first, main, rest = parts(tmp_path)
    who = "3 people (P a: 2; P b: 1) and 1 language model (&lt;script&gt;), on 1 story in 2 cond"
    assert who in first and "simulated:</b> 1 language model." in first
    assert "The ratings of &lt;script&gt; were obtained separately." in main
    assert not re.search("<script|GPT|Guo|paper|irony", first + main + rest)


def left_out(out, *asked):
    return re.findall(r"(\d\db?)_", "".join(re.findall("Left out.*", parts(out, asked=asked)[1])))


def test_steps_from_a_run_on_other_data_are_left_out(tmp_path):
    table(tmp_path, "human_ratings", "rating\n")
    table(tmp_path, "sdt", "1")
    executed(tmp_path, "01")
    executed(tmp_path, "02", model=["a"])
    executed(tmp_path, "04", reads=["human_ratings"])
    executed(tmp_path, "09b", reads=["sdt"])
    executed(tmp_path, "10")
    executed(tmp_path, "12", model=["a"])
    assert left_out(tmp_path) == []
    table(tmp_path, "human_ratings", "rating,other\n")
    assert left_out(tmp_path) == ["04", "09b"]  # 09b's own input has not changed
    executed(tmp_path, "02", model=["b"])
    assert left_out(tmp_path, "01", "02") == ["04", "09b", "12"]
    executed(tmp_path, "01", papers=False)
    with pytest.warns(Note, match="leaves out 02_query_models, .*10_outside_data"):
        write_report(tmp_path, STEPS, {}, ["01"])


def test_a_notebook_changed_by_hand_and_a_copy_are_not_reported(tmp_path):
    file = executed(tmp_path, "04", figure("bias"))
    file.with_stem("04_copy").write_text(file.read_text())
    assert "".join(parts(tmp_path)).count("<img") == 1
    file.write_text(file.read_text().replace('"source": ""', '"source": "threshold = 0.6"'))
    assert left_out(tmp_path) == ["04"]


def test_the_report_is_whole_and_self_contained(default_run):
    page = (default_run / "report.html").read_text()
    assert page.count("data:image/png") == len(list((default_run / "figures").glob("*.png")))
    assert not re.search(r'(src|href)="(?!data:|#)|<script', page)
    assert hashlib.sha256((ROOT / "study.yml").read_bytes()).hexdigest() in page
    for expected in ["Some of these data are simulated", "seed = 2026", "lme4 "]:
        assert expected in page
    first = page.split("</header>")[0]
    assert 3 <= first.count("<li>") <= 5 and "decoupled" in first and "Granite 3.3 8B" in first
    assert "Left out, because" not in page
    # Every template found the columns that it reads.
    steps = [record_in(book) for book in current_notebooks(default_run, STEPS).values()]
    wording = Wording(results := Results(default_run, steps))
    with warnings.catch_warnings(action="error", category=Note):
        assert wording.findings(results.files) and all(map(wording.passage, ["methods", "tables"]))
    assert str(default_run) not in page and str(ROOT) not in page


def test_the_explorer_leaves_a_picture_and_no_dead_widget(default_run):
    cells = nbformat.read(default_run / "notebooks/08_robustness.ipynb", 4).cells
    [output] = next(cell for cell in cells if "explore(draw" in cell.source).outputs
    assert set(output.data) == {"image/png", "text/plain"}


def test_a_saved_figure_is_what_matplotlib_would_save(tmp_path):
    def drawn():
        figure, ax = plt.subplots(figsize=(2, 1), layout="constrained")
        ax.set(xlabel="Rating")
        figure.text(0, -0.01, "A line of sources", va="top")
        return figure

    pictures.save(drawn(), tmp_path / "ours.png")
    drawn().savefig(tmp_path / "plain.png", dpi=300, bbox_inches="tight")
    ours, plain = (Image.open(tmp_path / f"{name}.png").convert("L") for name in ["ours", "plain"])
    assert np.array_equal(ours, plain) and (tmp_path / "ours.pdf").read_bytes()[:4] == b"%PDF"
    plt.close()


def test_latex_tables_escape_their_text():
    text = latex.table(pd.DataFrame({"κ": ["−0.5"], "who": [r"\input{x} & 5%_"]}), "A #1", "t")
    assert r"$-$0.5 & \textbackslash{}input\{x\} \& 5\%\_ \\" in text
    assert r"\begin{tabular}{rl}" in text and r"\caption{A \#1}" in text


def test_a_note_is_shown_once_in_each_run_of_a_notebook(monkeypatch):
    shown = []
    monkeypatch.setattr(marks, "mark", lambda content, role, text: shown.append(text))
    with warnings.catch_warnings():
        for _ in range(2):
            marks.show_notes()
            note("Still true.")
            note("Still true.")
    assert shown == ["Still true."] * 2
