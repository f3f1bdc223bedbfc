"""Fetching public data."""

import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from ironylab.errors import Skipped
from ironylab.outside import public


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """The one file of a made-up data set, served on loopback as GitHub would serve it."""
    file = tmp_path / "site/owner/repo/abc/some file.csv"
    file.parent.mkdir(parents=True)
    file.write_text("a,b\n")
    row = {"file": "toy/toy.csv", "repository": "owner/repo", "commit": "abc", "path": file.name}
    row["upstream_sha256"] = hashlib.sha256(file.read_bytes()).hexdigest()
    (tmp_path / "data").mkdir()
    pd.DataFrame([row]).to_csv(tmp_path / "data/public_sources.csv")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setattr(public, "GITHUB", f"http://127.0.0.1:{site.server_port}")
        monkeypatch.setattr(public, "ROOT", tmp_path)
        monkeypatch.setattr(public.pooch, "os_cache", lambda name: tmp_path / "cache")
        monkeypatch.delenv("IRONYLAB_DATA", raising=False)
        yield file
        site.shutdown()


def test_a_file_is_downloaded_once(upstream):
    public.public_files("toy")
    upstream.unlink()
    assert public.public_files("toy")["toy.csv"].read_text() == "a,b\n"


def test_a_changed_or_missing_download_is_not_used(upstream):
    upstream.write_text("changed")
    with pytest.raises(Skipped, match="checksum"):
        public.public_files("toy")
    upstream.unlink()
    with pytest.raises(Skipped, match="set IRONYLAB_DATA"):
        public.public_files("toy")


def test_a_data_set_that_is_absent_or_unlisted_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setenv("IRONYLAB_DATA", str(tmp_path))
    for name, why in [("csc", "has no csc/CSC_dev.json"), ("other", "lists no file of other")]:
        with pytest.raises(Skipped, match=why):
            public.public_files(name)
