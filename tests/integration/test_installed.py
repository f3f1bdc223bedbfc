"""A project made by `ironylab init` from a wheel: what it gives, and what a kill leaves."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
import zipfile

import psutil
import pytest
import tiny
from support import COMMAND, derived, ironylab

from ironylab.files.project import ROOT


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The unpacked wheel, which PYTHONPATH puts before the checkout."""
    folder = tmp_path_factory.mktemp("site")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    return folder


@pytest.fixture(scope="module")
def project(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home") / "my study"
    assert ironylab("init", folder, env={"PYTHONPATH": str(site)}).returncode == 0
    return folder


def start(site, project, *arguments):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "start_new_session": True}
    env, command = os.environ | {"PYTHONPATH": str(site)}, [COMMAND, "run", *arguments]
    return subprocess.Popen(command, cwd=project, env=env, text=True, **options)


def ran(said):
    return sorted(re.findall(r"(\d\d)_\w+: running", said))


def test_init_brings_every_notebook_and_no_results_and_overwrites_nothing(project):
    def notebooks(folder):
        return {file.name for file in (folder / "notebooks").glob("*.[ip][py]*")}

    assert notebooks(project) == notebooks(ROOT) and (project / "docs/getting-started.md").exists()
    assert "image/png" not in (project / "notebooks/04_signal_detection.ipynb").read_text()
    assert "not an empty folder" in ironylab("init", project / "docs").stderr


def test_it_gives_the_committed_ratings(site, project):
    process = start(site, project, "02")
    said = process.communicate()[0]
    assert process.returncode == 0, said
    assert derived(project, "model_ratings").equals(derived(ROOT, "model_ratings"))


def test_without_r_its_step_is_skipped_and_the_report_says_how_to_get_it(site, tmp_path):
    project = tiny.make(tmp_path / "project")
    (project / "notebooks/steps.yml").write_text("05_mixed_models: {default: true, needs: [r]}")
    tiny.write(project, "05_mixed_models", "import ironylab\nironylab.r_versions()")
    (tmp_path / "rpy2.py").write_text("raise ImportError")
    process = start(f"{tmp_path}{os.pathsep}{site}", project)
    said = process.communicate()[0]
    assert process.returncode == 0 and "05_mixed_models: skipped" in said and "install R" in said
    assert "install R" in (project / "report.html").read_text()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_kernel_and_two_runs_do_the_rest_once(site, tmp_path, how):
    project = tiny.make(tmp_path)
    (project / "notebooks/steps.yml").write_text("02_query_models: {}")
    hang = "import os, time\nprint(os.getpid(), file=os.sys.stderr, flush=True)\ntime.sleep(600)"
    tiny.write(project, "02_query_models", hang)
    with start(site, project, "02") as stopped:
        kernel = next(int(line) for line in stopped.stdout if line.strip().isdigit())
        os.killpg(stopped.pid, how)
        said = stopped.stdout.read()  # which ends only when no process of the run holds it
    assert "Traceback" not in said and stopped.returncode in (-signal.SIGKILL, 130)
    with contextlib.suppress(psutil.NoSuchProcess):
        process, deadline = psutil.Process(kernel), time.monotonic() + 30
        while process.status() != psutil.STATUS_ZOMBIE:  # it closes its files before it has ended
            assert time.monotonic() < deadline
            time.sleep(0.05)
    if how == signal.SIGINT:
        return
    tiny.write(project, "02_query_models")
    (project / "report.html.123.partial").write_text("half")
    both = [start(site, project, "02") for _ in range(2)]
    said = "".join(process.communicate()[0] for process in both)
    assert [process.returncode for process in both] == [0, 0] and ran(said) == ["02"]
    assert not [*project.rglob("*.partial"), *project.rglob("*.draft")]


def test_version_and_examples():
    assert re.fullmatch(r"ironylab \d+\.\d+\.\d+\n", ironylab("--version").stdout)
    for command in ["init", "run", "survey", "collect", "inspect", "erase", "lab", "share"]:
        assert f"\n  ironylab {command} " in ironylab(command, "--help").stdout
