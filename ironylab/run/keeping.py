"""Put results into a folder without losing a file that we did not write, or that has changed.

An executed notebook lists its step's files with their hashes, and is sealed with a hash of its own
cells. So a folder says what is ours wherever it goes, into a clone too.
"""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from ironylab.project import RECORDS, moved_note, replacing, set_aside
from ironylab.trace import fingerprint

ASIDE = "set-aside"


def read_json(file: Path) -> dict[str, Any]:
    """One of our records; empty if it is absent, or is something else."""
    try:
        found = json.loads(file.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def record_in(notebook: dict[str, Any]) -> dict[str, Any]:
    """What the runner noted in a notebook that it executed."""
    return notebook.get("metadata", {}).get("ironylab", {})


def seal(notebook: dict[str, Any]) -> str:
    """A hash of what the cells say and show, which opening and saving them leaves the same."""
    cells = [
        [
            "".join(cell["source"]),
            ["".join(_shown(output)) for output in cell.get("outputs", [])],
        ]
        for cell in notebook.get("cells", [])
    ]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()


def _shown(output: dict[str, Any]) -> str | list[str]:
    return output.get("text") or output.get("data", {}).get("text/plain", "")


def is_sealed(notebook: dict[str, Any]) -> bool:
    return "seal" in record_in(notebook) and record_in(notebook)["seal"] == seal(notebook)


class Keeper:
    """The files of one step in the folder `out`, with notes on any that had to make way."""

    def __init__(self, out: Path, target: Path) -> None:
        self.out, self.moved = out, list[str]()
        record = record_in(read_json(target))
        # The first release listed a step's files in its receipt alone, which a clone lacks.
        self.unlisted = bool(record) and "outputs" not in record
        self.earlier: dict[str, str] = dict(record.get("outputs", {}))
        self.hashes = set(self.earlier.values())
        receipt = read_json(out / RECORDS / f"{target.stem}.json")
        files, ending = receipt.get("files", {}), f"notebooks/{target.name}"
        for path in [path for path in files if path.endswith(ending)]:
            self.hashes.add(files[path])
            then = path.removesuffix(ending)  # the folder may have been moved since
            for file in [file for file in receipt["written"] if file.startswith(then)]:
                # It hid the simulated export's name, as it does a participants' file's.
                digest = files.get(file) or _only_concealed(record)
                self.earlier[file.removeprefix(then)] = digest
                self.hashes.add(digest)

    def publish(self, draft: Path, names: list[str]) -> dict[str, str]:
        """Move these files from the draft into place, and return their hashes."""
        for name in names:
            self.make_way(self.out / name, fingerprint(draft / name))
            with replacing(self.out / name) as partial:
                shutil.move(draft / name, partial)
        return {name: fingerprint(self.out / name) for name in names}

    def left_over(self, made: dict[str, str]) -> dict[str, str]:
        """What an earlier run of the step made, and this one did not."""
        # Only our own folders count: the list is read from a file, which anyone can edit.
        places = ("figures/", "tables/", "data/derived/")
        return {
            name: digest
            for name, digest in self.earlier.items()
            if name not in made and name.startswith(places) and ".." not in Path(name).parts
            if (self.out / name).is_file()
        }

    def clear(self, names: dict[str, str]) -> None:
        for name in names:
            self.make_way(self.out / name)
            (self.out / name).unlink(missing_ok=True)

    def make_way(self, file: Path, coming: str = "") -> None:
        """Set a file aside unless it is as we left it, or the same as the one that is coming."""
        if not file.exists() or fingerprint(file) in {coming, *self.hashes}:
            return
        if file.suffix == ".ipynb" and is_sealed(read_json(file)):
            return
        if not (self.unlisted and _is_committed(file)):
            base = self.out if file.is_relative_to(self.out) else file.parent
            kept = set_aside(file, base / ASIDE / file.relative_to(base))
            self.moved.append(kept.relative_to(base).as_posix())

    @property
    def notes(self) -> list[str]:
        return [moved_note(self.moved)] if self.moved else []


def _only_concealed(record: dict[str, Any]) -> str:
    return record.get("inputs", {}).get("participants' file 1", "")


def _is_committed(file: Path) -> bool:
    """Whether git holds the file just as it is, so that replacing it loses nothing."""
    if not shutil.which("git"):
        return False
    asked = [["hash-object", "--", file.name], ["rev-parse", f"HEAD:./{file.name}"]]
    now, then = (subprocess.run(["git", *a], cwd=file.parent, capture_output=True) for a in asked)
    return now.returncode == then.returncode == 0 and now.stdout == then.stdout
