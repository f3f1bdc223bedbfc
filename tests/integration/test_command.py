"""`ironylab run`, as a user types it."""

import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from cells import run_here
from fake_provider import completion, error
from support import COMMAND, SMALL_STUDY, derived, ironylab

import ironylab as il
from ironylab import cli
from ironylab.files.project import ROOT
from ironylab.run import runner
from ironylab.run.steps import load_steps, with_dependencies


def shown(out):
    return "".join(path.read_text() for path in (out / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize(
    "arguments, sentence",
    [
        ("-p treshold 0.6", "did you mean threshold?"),
        ("04 -p squeeze 0.1", "'squeeze' is not a parameter"),
        ("-p threshold high", "threshold cannot be 'high'"),
        ("-p threshold 1.5", "less than 1"),
        ("-p repeats 1.5", "repeats cannot be"),
        ("-p midpoint maybe", "'half', 'no', 'yes' or 'drop'"),
        ("-p settings 3", "settings cannot be"),
        ("--concurrency 0", "concurrency cannot be"),
        ("--humans absent.csv", "No file absent.csv"),
        ("99", "no step 99"),
    ],
)
def test_a_wrong_argument_is_refused_before_anything_runs(arguments, sentence, capsys, tmp_path):
    assert cli.main(["run", *arguments.split(), "--out", str(tmp_path / "out")]) == 1
    assert sentence in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_steps_bring_what_they_need():
    assert with_dependencies(["06"], load_steps()) == ["01", "02", "03", "06"]


def test_own_input_never_overwrites_the_committed_results():
    assert runner.with_destination({}) == {}
    first, faster, other = (
        runner.with_destination(values)
        for values in [{"model": ["a"]}, {"model": ["a"], "concurrency": 32}, {"model": ["a", "b"]}]
    )
    assert (
        first["out"].startswith(str(ROOT / "runs"))
        and first["out"] == faster["out"] != other["out"]
    )
    assert first["responses"] == other["responses"]


def test_plain_papermill_takes_parameters_and_writes_where_it_is_told(tmp_path):
    command = [sys.executable, "-m", "papermill", load_steps()["01"].notebook, tmp_path / "x.ipynb"]
    subprocess.run([*command, "-p", "out", tmp_path, "-p", "seed", "1"], check=True, cwd=ROOT)
    assert not derived(tmp_path, "lists").equals(derived(ROOT, "lists"))


def test_a_wrong_key_then_a_kill_then_the_rest_and_no_secret_in_the_results(server, tmp_path):
    asking = ["run", "02", "--model", "openai/fake", "--api-base", f"{server.url}/hunter2hunter2"]
    asking += ["--study", SMALL_STUDY, "--out", tmp_path, "--concurrency", "1"]
    asking += ["-p", "settings", '{"extra_body": {"auth": "swordfish-swordfish"}}']
    server.respond = lambda body: error(401, "Incorrect API key")
    result = ironylab(*asking)
    assert (result.returncode, len(server.requests)) == (1, 1)
    # ZeroMQ, on rare occasions, complains in a kernel that is shutting down.
    said = [line for line in result.stderr.strip().splitlines() if "signaler.cpp" not in line]
    assert "\n".join(said) == (
        "ironylab: 02_query_models.ipynb failed: "
        "The key for openai/fake is missing or was refused; check OPENAI_API_KEY. "
        'The provider said: "Incorrect API key".'
    )

    def four_and_no_more(body):
        if len(server.requests) > 4:
            process.kill()
            process.stderr.read()  # which ends when its kernel has ended too
            return error(500, "Too late")
        return completion('{"p_irony": 0.9, "p_intent": 0.1}')

    server.requests.clear()
    server.respond = four_and_no_more
    process = subprocess.Popen([COMMAND, *asking], stderr=subprocess.PIPE)
    assert process.wait() == -signal.SIGKILL
    answered = [request["messages"] for request in server.requests[:4]]

    server.respond = lambda body: completion('{"p_irony": 0.9, "p_intent": 0.1}')
    result = ironylab(*asking)
    assert result.returncode == 0 and "9/9" in result.stderr, result.stderr
    assert not any(request["messages"] in answered for request in server.requests[4:])
    assert derived(tmp_path, "model_ratings")["rating"].count() == 18
    assert "is constant" in result.stdout and "is constant" in shown(tmp_path)
    kept = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"[secret]" in kept and b"hunter2" not in kept and b"swordfish" not in kept


def test_a_constant_model_on_the_papers_own_stimuli(public_data, server, tmp_path, capsys):
    def respond(body):
        return error(400, "temperature is not supported") if "temperature" in body else completion()

    server.respond = respond
    materials = public_data / "guo-materials"
    given = ["--stimuli", materials / "printed_stimuli.csv"]
    given += ["--prompt", materials / "printed_prompt.txt", "--no-simulation"]
    asking = ["--model", "openai/fake", "--api-base", server.url]
    assert run_here("06", *given, *asking, "--out", tmp_path) == 0
    said = capsys.readouterr().out
    assert "108 of the texts are missing" in said and "refused the temperature" in said
    assert "03_clean_human_data: skipped, since there are no people" in said
    assert derived(tmp_path, "model_ratings")["rating"].count() == 160
    tested = derived(tmp_path, "decoupling")
    assert len(tested) and tested["status"].str.contains("needs 3 stories").all()


def test_twelve_people_with_gaps_run_through(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people = derived(ROOT, "human_ratings")
    people = people[people["rater"].isin(people["rater"].unique()[:12])]
    people = people.assign(participant="=" + people["rater"], rating=people["raw"])
    rng = np.random.default_rng(0)
    people.loc[rng.random(len(people)) < 0.05, "rating"] = ""
    people = people.loc[
        rng.random(len(people)) > 0.05, ["participant", "story", "condition", "task", "rating"]
    ]
    again = people[people["participant"] == people["participant"].iloc[0]].assign(
        submission="second"
    )
    pd.concat([people, again]).to_csv(tmp_path / "people.csv", index=False)

    # Without the recorded models, whose three panels would only take time.
    (tmp_path / "study.yml").write_text((ROOT / "study.yml").read_text().split("\nrecorded:")[0])
    given = "--humans people.csv --study study.yml -p threshold 0.7 -p simulated_models 3 --out out"
    assert run_here("04", "06", *given.split()) == 0
    out = tmp_path / "out"
    ratings = derived(out, "human_ratings")
    assert (ratings["rater"].nunique(), len(ratings), set(ratings["source"])) == (
        12,
        len(people),
        {"collected"},
    )
    assert ratings["rating"].isna().sum() == people["rating"].eq("").sum()
    assert derived(out, "exclusions")["rule"].tolist() == ["duplicate"]
    # The report claims the threshold for every table that counts answers.
    design, everyone = il.load_study(), il.load_ratings(out)
    analyses = {"accuracy": il.accuracy, "gee": il.accuracy_test, "sdt": il.signal_detection}
    analyses |= {"sdt_contrasts": il.detection_test, "yes_shares": il.yes_shares}
    for name, analysis in analyses.items():
        expected = analysis(everyone, design, threshold=0.7).select_dtypes("float")
        pd.testing.assert_frame_equal(
            derived(out, name)[list(expected)], expected, check_dtype=False, atol=1e-6
        )
    tested = derived(out, "decoupling").query("source == 'simulated' and task == 'expectation'")
    assert set(tested["against"]) == {"Humans (en)"} and tested["caveat"].ne("").all()
    # On logits, so few people leave the shift too uncertain for a κ.
    assert tested.query("scale == 'probability'")["p"].notna().tolist() == [True]
