"""Upgrading a project that a released `ironylab init` made. The archives hold some of its files."""

import shutil
from pathlib import Path

import pytest
from support import ironylab

import ironylab as il
from ironylab.files.notebooks import read_json, record_in
from ironylab.files.project import ROOT
from ironylab.run.scaffold import says_the_same

RELEASED = Path(__file__).parents[1] / "released"


@pytest.mark.parametrize("archive, edition", [("project.zip", 1), ("project-3300d02.zip", 2)])
def test_init_renews_the_notebooks_and_leaves_the_rest(tmp_path, archive, edition):
    shutil.unpack_archive(RELEASED / archive, tmp_path)
    renewed = [tmp_path / "helpers.py", *tmp_path.glob("notebooks/*.ipynb")]
    replaced = {file.read_bytes() for file in renewed}
    shutil.copytree(RELEASED / "responses", tmp_path / "data/responses")
    own = [tmp_path / "study.yml", *tmp_path.glob("data/**/*.*")]
    before = [file.read_bytes() for file in own]

    refused = ironylab("run", cwd=tmp_path)
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1
    assert "`ironylab init .`" in refused.stderr
    assert "set-aside/helpers.py" in ironylab("init", ".", cwd=tmp_path).stdout
    assert replaced <= {file.read_bytes() for file in tmp_path.glob("set-aside/**/*.*")}
    assert [file.read_bytes() for file in own] == before
    for name in ["helpers.py", "notebooks/helpers.py", "notebooks/06_decoupling.ipynb"]:
        assert says_the_same(tmp_path / name, ROOT / name)

    result = ironylab("run", "01", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert record_in(read_json(tmp_path / "notebooks/01_stimuli.ipynb"))["edition"] == edition
    assert len(il.load_table(tmp_path, "stimuli")) == 280
