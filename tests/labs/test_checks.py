"""The labs' checks, and their solved notebooks."""

import ast
import contextlib
import itertools
import json
import re

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from labs_student import SOLUTIONS, SOLVED, at_a_notebook

import ironylab as il
from ironylab import labs
from ironylab.files.notebooks import tagged
from ironylab.files.project import ROOT
from ironylab.labs import claims, notebooks
from ironylab.labs.exercises import CHECKS, judge

# An exercise, a student's change to its solution, and words of the hint that this should bring.
MISTAKES = [
    ("1.1", "readings['A'] = 'ironic'", "Could this hearer"),
    ("1.1", "readings['B'] = 'literal'", "one of these"),
    ("1.1", "del readings['C']", "lost its line"),
    ("1.2", "liar['belief'] = 'yes'", "in private"),
    ("1.2", "ironist['intent'] = 'yes'", "dismayed"),
    ("1.3", "grades['to_partner'] = 'Mia says sarcastically:'", "tells the reader"),
    ("1.3", "grades['outcome_4'] = grades['outcome_3']", "are the same"),
    ("1.3", "grades['outcome_1'] = 'It is fine'", "punctuation"),
    ("1.3", "grades['remark'] = '“That cake was perfect.”'", "added for you"),
    ("1.4", "cues['however_outcome_3'] = 'However, it is awful.'", "letter for letter"),
    ("1.4", "cues['scare_quoted_remark'] = grades['remark']", "round one word"),
    ("1.4", """cues['scare_quoted_remark'] = "'That cake was perfect.'" """, "round one word"),
    ("1.4", """cues['scare_quoted_remark'] = "That 'cake' was 'perfect'." """, "round one word"),
    ("1.4", "cues['however_outcome_3'] = cues['however_outcome_3'].lower()", "letter for letter"),
    ("1.5", "mechanisms['stakes'] = example['text']['stakes']", "example's"),
    ("1.5", "mechanisms['to_judge'] = grades['to_partner']", "the same as another"),
    ("1.6", "rescale = lambda r: r / 7", "`rescale(1)` gives 0.1429, not 0."),
    ("1.6", "rescale = lambda r: None", "`return`"),
    ("1.6", "rescale = lambda r: (ratng - 1) / 6", "'ratng' is not defined"),
    ("1.7", "steepest = curve.idxmax()", "Subtract each mean"),
    ("1.7", "steepest = '2'", "without quotation marks"),
    ("1.8", "mechanism_plot = sns.scatterplot(pairs, x='irony', y='intent')", "right points"),
    ("2.1", "hit_rate = 72 / 140", "in that row"),
    ("2.1", "hit_rate = 0, 9", "with a point"),
    ("2.1", "false_alarm_rate = 8 / 80", "the other stories"),
    ("2.1", "accuracy = 81.4", "number of stories"),
    ("2.2", "robin_d_prime = 1.28 - 0.52", "Mind the sign"),
    ("2.2", "robin_criterion = 0.38", "change its sign"),
    ("2.3", "d_prime = lambda h, f: h - f", "through `z`"),
    ("2.3", "criterion = lambda h, f: -z(h) + z(f) / 2", "brackets"),
    ("2.4", "keen_d_prime = 1", "no more sensitive"),
    ("2.4", "keen_criterion = 0", "move the criterion"),
    ("2.4", "keen_d_prime, keen_criterion = 18, -14", "beyond the sliders"),
    ("2.5", "corrected = lambda r, n: max(r, 0.5 / n)", "`corrected(1, 80)` gives 1, not 0.9938"),
    ("2.6", "odd_rows = table3.index[table3.false_alarm_rate == 0]", "not one of them"),
    ("2.6", "odd_rows = [41, 42]", "2 of the 4"),
    ("2.7", "z_used = z(0.5 / 80)", "Turn the formula round"),
    ("2.8", "bias_plot = sns.scatterplot(scores, x='criterion', y='d_prime')", "Now colour"),
    ("2.8", SOLUTIONS["2.8"].replace("(scores,", "(scores.head(2),"), "the table `scores`"),
    ("3.9", "lie_plot = ends", "what the seaborn function returns"),
    ("3.9", SOLUTIONS["3.9"].replace("(ends,", "(ends.head(8),"), "the table `ends`"),
    ("3.1", "roles['story'] = 'fixed'", "stories like it"),
    ("3.2", "effect_on_models = 1.38", "add the interaction"),
    ("3.2", "rating_of_lie = 0.94 - 0.83", "Take `logit(0.94)`"),
    ("3.3", "shift_in_irony = -shift_in_irony", "`explicit_lie` minus `grade_3`"),
    ("3.4", "kappa = lambda intent, irony: irony / intent", "change the sign"),
    ("3.5", "diagnoses['intent +0.01, irony 0.00'] = 'decoupled'", "notice the intent"),
    ("3.6", "prompt = prompt.replace('{story_text}', '{story}')", "{story_text}"),
    ("3.6", "prompt = prompt.replace('{tasks}', 'Is it ironic?')", "{tasks}"),
    ("3.6", "prompt = prompt.replace('JSON', '')", "JSON"),
    ("3.6", "prompt = labs.table('wording')['text']['prompt']", "our prompt"),
    (
        "3.7",
        "bias = bias.assign(status='always yes'); verdict_on_bias = 'supported'",
        "status first",
    ),
    ("3.7", "verdict_on_bias = 'yes'", "one of these"),
    (
        "3.8",
        "decoupling = decoupling.assign(status='ok', kappa_low=0.1, kappa_high=0.7)\n"
        "verdict_on_kappa = 'supported'",
        "0.10 to 0.70",
    ),
]

# Right answers as a student gives them: typed from a table, or worked out in another way.
OTHER_WAYS = [
    ("1.1", "readings['A'] = ' Lie'"),
    (
        "1.4",
        "grades['remark'] = 'Wasn’t it great!'; cues['scare_quoted_remark'] = 'Wasn’t it ‘great’!'",
    ),
    (
        "1.4",
        """grades['remark'] = 'What a cake, so moist!'
cues['scare_quoted_remark'] = "What a cake, so 'moist'!" """,
    ),
    ("1.5", "mechanisms['to_outsider'] = 'Mia tells him:'"),
    (
        "1.8",
        SOLUTIONS["1.8"].replace('"version")', '"version", s=9).set(xlabel="I")[0].figure.gca()'),
    ),
    ("3.9", SOLUTIONS["3.9"].replace("seed=1", "dodge=True, order=['explicit_lie', 'grade_3']")),
    ("2.1", "hit_rate, false_alarm_rate, accuracy = 0.9, 0.3, 0.81"),
    ("2.4", "keen_d_prime, keen_criterion = 3, 2"),
    ("2.5", "corrected = lambda r, n: 0.5 / n if r == 0 else 1 - 0.5 / n if r == 1 else r"),
    ("2.6", "odd_rows = [53, 52, 42, 41]"),
    ("2.7", "z_used = 0"),
    ("3.2", "effect_on_models, rating_of_lie = -0.83, 0.87"),
    ("3.3", "shift_in_irony = means.round(2).irony.explicit_lie - means.round(2).irony.grade_3"),
]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The variables of each lab at the end of its solved notebook, by the lab's number."""
    found = {}
    with contextlib.chdir(tmp_path_factory.mktemp("student")), at_a_notebook() as open_lab:
        for number in [1, 2, 3]:
            (student := open_lab(number)).run_all()
            found[str(number)] = dict(student.shell.user_ns)
        student.shell.user_ns.update(found["2"] | found["3"])  # where their functions look
        yield found


def attempt(finished, exercise, change):
    variables = {n: v.copy() if type(v) is dict else v for n, v in finished[exercise[0]].items()}
    exec(change.partition("labs.check")[0], variables)
    plt.close("all")
    return variables


def test_every_exercise_has_a_check_and_a_tested_mistake():
    assert set(SOLUTIONS) == set(CHECKS) == {exercise for exercise, *_ in MISTAKES}


@pytest.mark.parametrize("exercise", CHECKS)
def test_a_check_passes_the_solution_and_not_the_blank(finished, exercise):
    solution = SOLUTIONS[exercise]
    assert judge(exercise, attempt(finished, exercise, solution))[0] == "right"
    verdict, message = judge(exercise, attempt(finished, exercise, notebooks.blanked(solution)))
    assert verdict == "blank" and "three dots" in message
    assert judge(exercise, {})[0] == "blank"


@pytest.mark.parametrize(("exercise", "change", "hint"), MISTAKES)
def test_a_typical_mistake_gets_its_own_hint(finished, exercise, change, hint):
    verdict, message = judge(exercise, attempt(finished, exercise, change))
    assert verdict == "wrong" and hint in message


@pytest.mark.parametrize(("exercise", "change"), OTHER_WAYS)
def test_other_right_answers_pass(finished, exercise, change):
    assert judge(exercise, attempt(finished, exercise, change))[0] == "right"


@pytest.mark.parametrize("exercise", CHECKS)
def test_no_kind_of_answer_breaks_a_check(finished, exercise):
    nodes = ast.parse(SOLUTIONS[exercise]).body[:-1]
    names = [getattr(node, "name", None) or node.targets[0].id for node in nodes]
    for name in names:
        for junk in ["None", "'x'", "[]", "[...]", "{}", "float('nan')", "print"]:
            assert judge(exercise, attempt(finished, exercise, f"{name} = {junk}"))[0] != "right"


def test_other_ratings_are_never_signed_as_the_real_models(finished):
    other = "simulated.query('condition in @ends.condition and task in @ends.task')"
    variables = attempt(finished, "3.9", SOLUTIONS["3.9"].replace("(ends,", f"({other},"))
    assert judge("3.9", variables)[0] == "wrong" and not variables["lie_plot"].figure.texts
    assert "real answers" in finished["3"]["lie_plot"].figure.texts[-1].get_text()


def test_a_pattern_names_its_table_and_a_solution_says_why():
    text = json.dumps(SOLVED)
    assert re.findall(r"pattern is `sns.\w+\((\w+)", text) == ["pairs", "scores", "ends"]
    assert all(code.startswith("# Why: ") for code in SOLUTIONS.values())


def test_the_last_picture_of_lab_2_has_room_for_every_point(finished, monkeypatch):
    lab = finished["2"]
    monkeypatch.setattr(il, "signal_detection", lambda *_: lab["scores"].assign(d_prime=4.5))
    left, _ = lab["under_key"](lab["ironic"]).axes
    assert left.get_xlim()[1] > 4.5


def test_the_best_criterion_of_lab_2s_last_question_is_not_zero(finished):
    lines = [tenths / 10 for tenths in range(-10, 11)]
    best = max(lines, key=lambda line: finished["2"]["expected_rates"](1.5, line)["Accuracy"])
    assert best == -0.2  # log(6 / 8) / 1.5, with 8 ironic conditions and 6 others


def test_blanking_keeps_names_keys_and_comments():
    code = 'κ = {"é": 1, "b": f(\n2)}  # why\ndef g(x):\n    return x + 1\ncheck(3)'
    blank = 'κ = {"é": ..., "b": ...}  # why\ndef g(x):\n    return ...\ncheck(3)'
    assert notebooks.blanked(code) == blank


@pytest.mark.parametrize("name", SOLVED)
def test_a_student_copy_has_no_outputs_or_instructors_notes(name):
    copy = json.dumps(notebooks.student_copy(SOLVED[name]))
    assert "Notes for the discussion" in json.dumps(SOLVED[name])
    assert "Notes for the discussion" not in copy and "output_type" not in copy
    assert "# Why" not in copy


@pytest.mark.parametrize("name", SOLVED)
def test_the_parts_take_90_minutes_in_the_plan_and_in_the_instructors_page(name):
    text = "\n".join(cell.source for cell in SOLVED[name].cells if cell.cell_type == "markdown")
    parts = re.findall(r"^## (.+) \((\d+) min\)$", text, re.M)
    assert parts == re.findall(r"^\| (.+) \| (\d+) \|$", text, re.M)
    assert sum(int(minutes) for _, minutes in parts) == 90
    page = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert all(f"{title} ({minutes})" in page for title, minutes in parts)
    assert all(f"| {exercise} |" in page for exercise in CHECKS)


@pytest.mark.parametrize("name", SOLVED)
def test_the_committed_outputs_pass_and_bear_no_trace_of_the_machine(name):
    exercises = [cell for cell in SOLVED[name].cells if tagged(cell, "exercise")]
    assert {cell.outputs[0].metadata.ironylab.verdict for cell in exercises} == {"right"}
    assert not re.search(
        rf'{re.escape(str(ROOT))}|"stderr"|iopub|model_id', json.dumps(SOLVED[name])
    )


def test_nothing_above_the_first_exercise_names_its_conditions():
    cells = SOLVED["lab1_common_ground.ipynb"].cells
    above = itertools.takewhile(lambda cell: not tagged(cell, "exercise"), cells)
    assert not re.search("explicit_lie|grade_", " ".join(cell.source for cell in above))


@pytest.mark.parametrize("name", SOLVED)
def test_a_lab_uses_only_documented_names_and_has_the_student_plot(name):
    code = "\n".join(cell.source for cell in SOLVED[name].cells if cell.cell_type == "code")
    page = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^.*import.*ironylab.*|^from ironylab.*", code, re.M)) == {
        "import ironylab as il",
        "from ironylab import labs",
    }
    assert all(f"`{used}" in page for used in re.findall(r"labs\.(\w+)", code))
    assert any(number[0] == name[3] and "= sns." in text for number, text in SOLUTIONS.items())


def test_a_students_formulas_give_the_librarys_numbers(finished):
    counted, both = finished["2"]["counted"], finished["3"]["both"].query("status == 'ok'")
    assert counted["yours"].tolist() == pytest.approx(counted["d_prime_pooled"].tolist())
    assert len(both) and both["your_kappa"].tolist() == pytest.approx(both["kappa"].tolist())


def test_a_picture_that_a_menu_draws_is_out_of_the_reach_of_other_cells(finished):
    """A cell's end closes pyplot's open figures, which would blank one that is being drawn."""
    lab = finished["3"]
    lab["field"](lab["models"]["panel"].iloc[-1], "belief")
    lab["mixed_model"](0.8, -2, 1, 0)
    assert not plt.get_fignums()


def test_verdicts_follow_the_interval_and_the_status():
    rows = [(0.1, 0.4, "ok"), (0.6, 0.9, "ok"), (0.4, 0.6, "ok"), (0.1, 0.4, "wrong way")]
    table = pd.DataFrame(rows, columns=["kappa_low", "kappa_high", "status"])
    assert labs.verdicts(table, "kappa", 0.5).tolist() == claims.VERDICTS
