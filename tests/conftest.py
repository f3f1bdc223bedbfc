import os
import tempfile
from pathlib import Path

import pytest
from fake_provider import FakeProvider
from hypothesis import settings
from support import ironylab

from ironylab.files.project import ROOT
from ironylab.files.tables import read_table
from ironylab.study import load_study

# The pseudonyms' key and the ports' locks stay out of the real home folder.
os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp(prefix="ironylab-tests-")
PUBLIC = Path(os.environ.get("IRONYLAB_DATA", ROOT.parent / "shared" / "data")).resolve()

# These import pymer4, which takes many seconds.
USE_R = ["test_study_models", "test_mixed", "test_detection", "test_roc", "test_library"]
USE_R += [
    "test_package",
    "test_any_raters",
    "test_analysis_notebooks",
    "test_mixed_power",
    "test_as_in_r",
]
USE_R += ["test_mixed_notebooks"]

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one worker."""
    for item in items:
        group = "R" if item.path.stem in USE_R else item.path.stem
        group = "default_run" if "default_run" in item.fixturenames else group
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def design():
    return load_study()


@pytest.fixture(scope="session")
def items():
    """Our English stimuli, as committed."""
    return read_table(ROOT / "data/derived/stimuli.csv").query("language == 'en'")


@pytest.fixture(scope="session")
def public_data():
    if not (PUBLIC / "guo-materials").is_dir():
        pytest.skip("the public data are absent; set IRONYLAB_DATA to their folder")
    return PUBLIC


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key-for-loopback")
    with FakeProvider() as provider:
        yield provider


@pytest.fixture(scope="session")
def default_run(tmp_path_factory):
    """The folder of one run of every notebook at its defaults, but for shorter simulations."""
    out = tmp_path_factory.mktemp("default")
    offline = {"HF_HUB_OFFLINE": "1", "IRONYLAB_DATA": str(PUBLIC)}
    result = ironylab("run", "--all", "-p", "experiments", 4, "--out", out, env=offline)
    assert result.returncode == 0, result.stderr
    return out
