"""How the options of `ironylab run` reach the notebooks, and which steps they run."""

import io
import re

import nbformat
import pytest
import tiny
from tiny import NAMES, OWN_STUDY, write

from ironylab import cli
from ironylab.errors import StudyError, note
from ironylab.run import options, runner, schedule
from ironylab.study import EDITIONS, load_study

project, run = tiny.project, tiny.run
NEW = {
    "01": "edition = 1\nencoding = ''",
    "02": "edition = 1\nmodel_ratings = []\nprompt = []\nno_simulation = False",
    "03": "humans = []\ngroup_by = ''\nkeep = []\nno_simulation = False",
    "04": "reference = ''",
    "05": "formula = []",
}


@pytest.fixture
def planned(project, run, monkeypatch):
    """The parameters of each step that a command would run."""
    for name in NAMES:
        write(project, name, parameters=NEW.get(name.split("_")[0], ""))
    (project / "own.yml").write_text(OWN_STUDY)
    plans = []
    monkeypatch.setattr(schedule.Run, "carry_out", lambda self, _: plans.append(self.jobs))

    def planned(arguments):
        run(*arguments.split())
        return {number: job.values for number, job in plans.pop().items()}

    return planned


def test_own_raters_imply_no_simulation(planned, project):
    for option in ["--model-ratings own.yml", "--group-by g --humans own.yml", "--no-simulation"]:
        steps = planned(f"04 {option}")
        assert steps["02"]["no_simulation"] and steps["03"]["no_simulation"]
    assert planned("02 --model-ratings own.yml")["02"]["model_ratings"] == [f"{project}/own.yml"]
    steps = planned("04 --keep age --keep a,b --reference native")
    assert steps["03"]["keep"] == ["age", "a,b"] and "no_simulation" not in steps["03"]


def test_another_study_has_its_own_default_steps(planned):
    def steps(arguments):
        return " ".join(number for number in planned(arguments) if len(number) == 2)

    assert steps("") == "01 02 03 04 05 06 07" and len(planned("--all")) == len(NAMES)
    assert steps("--study own.yml") == "01 02 03 04 05 06 07"
    assert steps("--study own.yml --all") == "01 02 03 04 05 06 07 08 09"
    assert "12" in planned("12 --study own.yml")


def test_prompts_are_repeated_and_never_split(planned, project):
    files = [project / "short,plain.txt", project / "b.txt"]
    for file in files:
        file.touch()
    both = planned("--prompt short,plain.txt --prompt b.txt 02")
    assert both["02"]["prompt"] == [str(file) for file in files] and "03" not in both
    assert planned("02 -p prompt short,plain.txt")["02"]["prompt"] == [str(files[0])]


@pytest.mark.parametrize(
    "option, sentence",
    [
        ("--formula yes~system(x)", "The formula 'yes~system(x)'"),
        ("--group-by l1", "give --humans"),
        ("--api-base x", "'api_base' is not a parameter"),
    ],
)
def test_a_missing_parameter_or_a_bad_formula_is_refused(planned, run, option, sentence):
    assert sentence in run(*option.split(), status=1)


def test_a_formula_is_not_split_at_its_commas():
    assert options.checked({"formula": "y ~ poly(x, 2)"}, {}) == {"formula": ["y ~ poly(x, 2)"]}


def test_a_parameter_of_ones_own_takes_the_type_of_its_default():
    defaults = {"n": 1, "names": [], "on": False}
    given = {"n": "3", "names": "a,b", "on": "true"}
    assert options.checked(given, defaults) == {"n": 3, "names": ["a", "b"], "on": True}


def test_every_option_is_some_notebooks_parameter_and_takes_its_default():
    for step in tiny.STEPS.values():
        given = {name: value for name, value in step.parameters.items() if value is not None}
        assert options.checked(given, step.parameters) == given
    assert set(options.OPTIONS) <= {
        name for step in tiny.STEPS.values() for name in step.parameters
    }


def test_redirected_output_takes_any_letter(monkeypatch):
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252"))
    monkeypatch.setattr(runner, "run", lambda *_, **__: note("d′ and κ"))
    assert cli.main(["run"]) == 0 and "d′ and κ" in written.getvalue().decode()


def test_a_folder_stays_on_its_edition(project, run):
    for file in EDITIONS.values():
        (project / file).parent.mkdir(parents=True, exist_ok=True)
        (project / file).touch()
    write(project, NAMES[0], parameters="edition = None\nstimuli = ''")
    run("01", "--edition", "1", "--out", "old")
    assert "edition 1 of the stories, and stays on it" in run("01", "--out", "old")
    assert "stays on it" not in run("01", "--out", "new")
    for out, passed in [("old", 1), ("new", None)]:
        executed = nbformat.read(project / out / "notebooks" / f"{NAMES[0]}.ipynb", 4)
        assert executed.metadata.ironylab.parameters.edition == passed
    assert "name another --out" in run("01", "--edition", "2", "--out", "old", status=1)
    assert "name another --out" in run("01", "--edition", "1", "--out", "new", status=1)


def test_a_design_of_the_first_release_keeps_the_first_edition(project):
    released = (project / "study.yml").read_text().replace("edition2/", "")
    (project / "own.yml").write_text(released)
    (project / EDITIONS[1]).parent.mkdir(parents=True)
    (project / EDITIONS[1]).touch()
    assert load_study("own.yml").edition == 1
    assert load_study("own.yml", 2).stories == project / EDITIONS[2]


def test_the_librarys_notes_are_plain_lines_and_come_once(monkeypatch, capsys):
    def run(*_, **__):
        for _ in range(2):
            note("A sheet was not read.")
        raise StudyError("No ratings.")

    monkeypatch.setattr(runner, "run", run)
    assert cli.main(["run"]) == 1
    assert capsys.readouterr() == ("note: A sheet was not read.\n", "ironylab: No ratings.\n")


def test_a_questionnaire_ends_as_its_options_say(tmp_path):
    url = "https://example.org/done?cc=C1A2"
    assert cli.main(["survey", "--out", str(tmp_path), "--completion-url", url]) == 0
    for name in ["questionnaire.json", "qualtrics.qsf", "validation/survey.html"]:
        assert "example.org/done" in (tmp_path / name).read_text()


def test_an_unknown_encoding_is_refused_by_every_command(capsys, tmp_path):
    for command in ["run", "survey", "lab", f"inspect {tmp_path}"]:
        assert cli.main([*command.split(), "--encoding", "klingon"]) == 1
        assert re.match("ironylab: .*klingon", capsys.readouterr().err)
