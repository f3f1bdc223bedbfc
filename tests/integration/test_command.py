"""`ironylab run`, as a user types it."""

import json
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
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


def test_a_wrong_key_is_one_sentence_and_no_secret_reaches_the_results(server, tmp_path):
    asking = ["run", "02", "--model", "openai/fake", "--api-base", f"{server.url}/hunter2hunter2"]
    asking += ["--study", SMALL_STUDY, "--out", tmp_path]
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
    server.respond = lambda body: completion('{"p_irony": 0.9, "p_intent": 0.1}')
    result = ironylab(*asking)
    assert (result.returncode, len(server.requests)) == (0, 1 + 9), result.stderr
    kept = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"[secret]" in kept and b"hunter2" not in kept and b"swordfish" not in kept


def test_a_killed_run_resumes_and_a_constant_model_runs_through(server, tmp_path):
    def slowly(body):
        time.sleep(0.05)
        return error(400, "temperature is not supported") if "temperature" in body else completion()

    server.respond = slowly
    arguments = [
        "--model",
        "openai/fake",
        "--api-base",
        server.url,
        "--concurrency",
        "2",
        "--out",
        tmp_path,
    ]
    process = subprocess.Popen([COMMAND, "run", "02", *arguments], stderr=subprocess.DEVNULL)
    while len(server.requests) < 30 and process.poll() is None:
        time.sleep(0.05)
    process.kill()
    process.wait()
    time.sleep(1)  # its kernel is ended with it
    log = next((tmp_path / "data/responses").glob("*.jsonl"))
    logged = [json.loads(line)["request"]["messages"] for line in log.read_text().split("\n")[:-1]]
    assert 20 < len(logged) < 140
    server.requests.clear()

    result = ironylab("run", "06", "-p", "simulated_people", "30", *arguments)
    assert result.returncode == 0, result.stderr
    assert not any(request["messages"] in logged for request in server.requests)
    assert derived(tmp_path, "model_ratings")["rating"].count() == 700
    assert "140/140" in result.stderr
    for sentence in ["is constant", "refused the temperature"]:
        assert sentence in result.stdout and sentence in shown(tmp_path)
    assert derived(tmp_path, "decoupling").query("kind == 'model'")["kappa"].isna().all()


def test_a_model_on_the_papers_own_stimuli(public_data, server, tmp_path):
    materials = public_data / "guo-materials"
    result = ironylab(
        *["run", "02", "--model", "openai/fake", "--api-base", server.url, "--out", tmp_path],
        *[
            "--stimuli",
            materials / "printed_stimuli.csv",
            "--prompt",
            materials / "printed_prompt.txt",
        ],
    )
    assert result.returncode == 0, result.stderr
    assert derived(tmp_path, "model_ratings")["rating"].count() == 160
    assert "108 of the texts are missing" in result.stdout
    tested = il.decoupling_test(il.load_ratings(tmp_path), il.load_study())
    assert tested["status"].str.contains("needs 3 stories").all() and len(tested)
    assert "Traceback" not in result.stderr


def test_twelve_people_with_gaps_run_through(tmp_path):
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
    result = ironylab("run", "04", "06", *given.split(), cwd=tmp_path)
    assert result.returncode == 0, result.stderr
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
