"""The labs as a student meets them who slips, arrives late or restarts."""

import shutil
from pathlib import Path

import pytest
from labs_student import SOLUTIONS, SOLVED, at_a_notebook

from ironylab.cli import main
from ironylab.labs import data, journal, prompting, steps
from ironylab.labs.exercises import CHECKS
from ironylab.labs.progress import progress

STORY = SOLUTIONS["1.3"].replace("Mia", "Ada").replace("cake", "pie")

MECHANISMS = SOLUTIONS["1.5"].replace("Mia", "Ada").replace("cake", "pie")

# A cell as a beginner types it, and words that it should bring.
SLIPS = [
    ('readings = {\n    "A": lie,\n}', 'write <code>"lie"</code>'),
    ('readings = {\n    "A": “lie”,\n}', "invalid character '“'"),
    ("model_name = GPT-4o", "line 1; the cause may be on the line before. Words go between"),
    ("model_name = GPT-4o", 'model_name = ""'),
    ("hit_rate = 1\n  accuracy = 2", "unexpected indent"),
    ("x = rescale(3)", "nearest catch-up cell"),
    ('answers["yes"]', "has the columns says yes and says no"),
    ('sns.scatterplot(answers, x="yes")', "has the columns says yes and says no"),
    ('labs.catch_up("9.9")', "no catch-up called"),
    ('labs.check("9.9")', "no exercise called"),
]


@pytest.fixture(scope="module")
def opening():
    with at_a_notebook() as open_lab:
        yield open_lab


@pytest.fixture
def open_lab(opening, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return opening


def test_a_slip_stops_the_cell_with_what_is_known_of_it(open_lab):
    student = open_lab(2)
    student.catch_up("2.1")
    for code, words in SLIPS:
        student.run(code)
        assert words in student.html and not student.result.success, code
    student.run('sns.scatterplot(answers, x="says yes", y="says no", colour="red")')
    assert "argument 'colour'" in student.html and "catch-up" not in student.html


def test_a_third_failed_try_of_any_kind_offers_the_solution(open_lab):
    student = open_lab(2)
    student.catch_up("Two ways to be wrong")
    solution, blank = SOLUTIONS["2.1"], student.cell('check("2.1")')
    tries = [blank, solution.replace("72 /", "72 ÷"), blank, solution.replace("hit_rate", "hits")]
    for code in tries:
        student.run(code)
        assert "# Why" not in student.html and (code == blank or blank in student.html)
    student.restart()
    student.catch_up("Two ways to be wrong")
    student.run(solution.replace("140", "14"))
    assert solution in student.html and blank in student.html
    assert "is right" in student.run("%time pass\n" + solution)


def test_a_lent_plot_is_not_checked_in_place_of_the_students(open_lab):
    student = open_lab(2)
    student.catch_up("2.8")
    told = student.run('sns.scatterplot(scores, x="d_prime", y="hits")\nlabs.check("2.8")')
    assert "must set `bias_plot`" in told
    student.run(SOLUTIONS["2.8"])
    student.run('bias_plot = sns.scatterplot(scores, x="hits", y="d_prime"); labs.check("2.8")')
    student.catch_up("2.8")
    assert len(student["bias_plot"].collections) == 1


def test_each_exercise_and_each_part_with_code_has_a_catch_up():
    places = {step.name for step in steps.steps() if step.kind == "catch-up"}
    parts = {
        cell.source[3:].partition(" (")[0]
        for notebook in SOLVED.values()
        for cell in notebook.cells
        if cell.source.startswith("## ")
    }
    assert places == set(CHECKS) | parts - {"Discussion"}


@pytest.mark.parametrize("lab", [1, 2, 3])
def test_each_catch_up_of_a_blank_copy_is_enough_after_a_restart(open_lab, lab):
    """Even in a class of one. What it lends is not called the student's, and ours then passes."""
    one = data.table("people").query("rater == 'sim-001'")
    one.to_csv(data.CLASS_FILE)
    student = open_lab(lab)
    for blank, solved in zip(student.cells, student.solved, strict=True):
        if "catch_up(" in blank:
            student.restart()
        told = student.run(blank)
        assert student.result.success and "own work" not in told, (blank, told)
        assert "labs.people" not in blank or " 1 rater." in told
        if "labs.check" in blank:
            assert "three dots" in told and "is right" in student.run(solved), solved
            journal.JOURNAL.unlink()


def test_catching_up_mends_an_overwritten_z_and_keeps_the_answer_beside_it(open_lab):
    student = open_lab(2)
    student.catch_up("d′ and c by hand")
    answer = "z = 1.28\nrobin_d_prime = z + 0.52\nrobin_criterion = -(z - 0.52) / 2"
    student.run(f'{answer}\nlabs.check("2.2")')
    assert "not callable" in student.run(SOLUTIONS["2.3"])
    for _ in range(2):
        assert "our answer to 2.2" not in student.catch_up("2.2")
        assert "is right" in student.run(SOLUTIONS["2.3"])
        student.restart()


def test_parts_that_were_lent_do_not_enter_a_story_that_is_written_later(open_lab):
    student = open_lab(1)
    student.catch_up("1.5")
    assert "14 of 14" in student.run(student.cell("show_variants"))
    student.run(STORY)
    told = student.run(student.cell("show_variants"))
    assert "pie" in told and "cake" not in told


def test_a_reply_to_a_version_that_is_not_listed_is_drawn_too(open_lab):
    student = open_lab(3)
    student.catch_up("3.6")
    reply = '{"p_irony": 0.123}'
    student.run(f"model_name = 'M'\nreplies = {dict.fromkeys(['echo_addition', 'typo'], reply)}")
    assert "No condition is called `typo`" in student.run(student.cell("read_replies"))
    assert any(0.123 in line.get_ydata() for line in student["axes"][1].lines)


def test_a_number_that_is_no_models_is_named_even_by_a_later_catch_up(open_lab):
    student = open_lab(3)
    student.catch_up("Test a claim")
    student.run("my_number = 9")
    assert "Set `my_number` to a number from 1 to 2" in student.catch_up("3.8")


def test_a_restart_brings_back_the_students_own_answers_and_lends_the_rest(open_lab):
    student = open_lab(1)
    student.run(student.cells[0])
    student.run('readings = {"A": "Lie", "B": "sincere", "C": "ironic"}; labs.check("1.1")')
    student.run('ironist = liar = {"belief": "yes", "intent": "no"}; labs.check("1.2")')
    student.run(STORY)
    student.run(student.cell('labs.check("1.3")'))  # a blank copy, in another tab
    student.restart()
    told = student.catch_up("The contrast curve")
    assert student["readings"]["A"] == "Lie" and "Ada" in student["grades"]["opening"]
    assert "Your own work is back for 1.1 and 1.3." in told and "our answer to 1.2." in told
    assert "Still to write: 1.4 and 1.5." in told
    assert "cake" not in student.run(student.cell("show_variants"))


def test_a_story_that_does_not_pass_is_not_replaced(open_lab):
    student = open_lab(1)
    student.catch_up("One story, 14 ways")
    student.run(student.cell('labs.check("1.3")').replace("...", '"Ada sings."', 1))
    assert "what you wrote for 1.3" in student.catch_up("1.3")
    assert student["grades"]["opening"] == "Ada sings."


def test_no_prompt_or_reply_of_the_students_is_lost(open_lab):
    student = open_lab(3)
    student.catch_up("Your own prompt")
    for prompt in ["First: {story_text}", "Second: {story_text}"]:
        student.run(f"prompt = {prompt!r}; labs.check('3.6')")
        student.catch_up("3.6")
        student.run(student.cell("hand_over"))
    student.run('model_name = "Mine"\nreplies = {"grade_3": "As pasted"}')
    student.restart()
    student.catch_up("Test a claim")
    assert student["prompt"].startswith("Second") and student["replies"]["grade_3"] == "As pasted"

    journal.JOURNAL.unlink()
    student.restart()
    student.catch_up("3.6")
    assert "Yours is still in" in student.run(student.cell("hand_over"))
    assert prompting.PROMPT_FILE.read_text().startswith("Second")
    assert (data.MY_WORK / "earlier" / "my_prompt.txt").read_text().startswith("First")


def test_a_cell_of_another_lab_displaces_no_answer(open_lab):
    student = open_lab(1)
    student.catch_up("One story, 14 ways")
    student.run(STORY)
    student.run(MECHANISMS)
    student.run("mechanisms = [study.baseline]")  # as lab 3 has it
    student.restart()
    assert "back for 1.3 and 1.5" in student.catch_up("1.5")


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    ("slip", "said", "heroine"),
    [("perfect", "what you wrote for 1.3", "Eva"), ('"perfect"', "without your last try", "Ada")],
)
def test_an_older_story_never_passes_for_the_last(open_lab, restart, slip, said, heroine):
    student = open_lab(1)
    student.catch_up("One story, 14 ways")
    student.run(STORY)
    student.run(STORY.replace("Ada", "Eva").replace("perfect.", slip))
    if restart:
        student.restart()
    told = student.catch_up("1.3")
    assert said in told and "It passes" not in told and heroine in student["grades"]["opening"]


def test_a_released_journal_brings_work_back(open_lab):
    shutil.copytree(Path(__file__).parents[1] / "released" / "labs-3b3882c", data.MY_WORK)
    student = open_lab(1)
    assert "back for 1.3 and 1.5" in student.catch_up("1.5")
    assert journal.last_answer(steps.find("own", "my_number"), {}) == {"my_number": 2}


def test_progress_counts_tries_and_runs_no_code(open_lab, tmp_path, capsys):
    right, wrong = SOLUTIONS["2.1"], SOLUTIONS["2.1"].replace("140", "14")
    leaves_a_trace = f"trace = open('ran', 'w').close()\n{SOLUTIONS['2.2']}"
    classes = {
        "ana/my_work/my_cells.log": [wrong, wrong.replace("/", "÷"), right, wrong, leaves_a_trace],
        "ben.log": [wrong, 'labs.catch_up("2.2")', 'labs.catch_up("2.2")'],
    }
    for name, cells in classes.items():
        student = open_lab(2)
        student.catch_up("Two ways to be wrong")
        for code in cells:
            student.run(code)
        (file := tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        journal.JOURNAL.rename(file)
    Path("ran").unlink()
    Path("class/cy.log").write_bytes(b'\xff\n[1]\n{"step": "2.1", "outc')
    assert progress(Path("class")).to_numpy().tolist() == [
        ["ana", "2.1", True, 3, False],
        ["ana", "2.2", True, 1, False],
        ["ben", "2.1", False, 1, True],
        ["ben", "2.2", False, 0, True],
    ]
    assert main(["lab", "--progress", "class"]) == 0 and not Path("ran").exists()
    told = " ".join(capsys.readouterr().out.split())
    assert "ana pass 3 pass 1 ben fail 1, lent lent" in told and told.endswith(": cy")
    assert "share passed 2.1 2 1 2.0 0.5 2.2 1 1 1.0 1.0" in told
    assert main(["lab", "--progress", "nowhere"]) == 1
