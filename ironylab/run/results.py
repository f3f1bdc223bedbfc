"""Put results into a folder without losing a file that we did not write, or that has changed.

An executed notebook lists its step's files with their hashes, so a folder says what is ours
wherever it goes, into a clone too. A ledger adds the files of steps that did not get that far.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path

from ironylab.errors import StudyError
from ironylab.files.notebooks import is_sealed, read_json, record_in
from ironylab.files.project import RECORDS, fingerprint, moved_note, replacing, set_aside

ASIDE = "set-aside"
TABLES = "data/derived"
RESULTS = ("figures/", "tables/", f"{TABLES}/")


class ResultFiles:
    """The results in the folder `out`, with notes on any file that had to make way for them."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.moved: list[str] = []
        self.ledger = out / RECORDS / "written.txt"
        self.claimed = set(self.ledger.read_text("utf-8").split() if self.ledger.exists() else [])
        self.outputs: dict[str, dict[str, str]] = {}  # each executed notebook's files and hashes
        self.listed: set[str] = set()  # all those hashes
        for notebook in out.glob("notebooks/[0-9]*.ipynb"):
            outputs = record_in(read_json(notebook)).get("outputs", {})
            self.outputs[notebook.stem] = outputs
            self.listed.update(outputs.values())

    def claim(self, hashes: Iterable[str]) -> None:
        """Note that files with these hashes are ours to replace."""
        new = set(hashes) - self.claimed
        self.claimed |= new
        self.ledger.parent.mkdir(parents=True, exist_ok=True)
        with self.ledger.open("a", encoding="utf-8") as ledger:
            ledger.writelines(f"{digest}\n" for digest in new)

    def publish(self, draft: Path, names: list[str]) -> dict[str, str]:
        """Move these files from the draft into place, all or none, and return their hashes."""
        made = {name: fingerprint(draft / name) for name in names}
        changed = [name for name in names if fingerprint(self.out / name) != made[name]]
        for name in changed:
            _refuse_if_in_use(self.out / name)
        self.claim(made.values())
        for name in changed:
            self.make_way(self.out / name)
            with replacing(self.out / name) as partial:
                shutil.move(draft / name, partial)
        return made

    def left_over(self, step: str, made: dict[str, str]) -> dict[str, str]:
        """What an earlier run of the step made, and neither this one nor another step has."""
        others = [outputs for name, outputs in self.outputs.items() if name != step]
        found = {}
        for name, digest in self.outputs.get(step, {}).items():
            # Only our own folders count: the list is read from a file, which anyone can edit.
            is_result = name.startswith(RESULTS) and ".." not in Path(name).parts
            if name in made or not is_result or not (self.out / name).is_file():
                continue
            now = fingerprint(self.out / name)
            if not any(outputs.get(name) == now for outputs in others):
                found[name] = digest
        return found

    def clear(self, names: Iterable[str]) -> None:
        for name in names:
            self.make_way(self.out / name)
            (self.out / name).unlink(missing_ok=True)

    def make_way(self, file: Path) -> None:
        """Set a file aside unless it is as we left it."""
        if not file.exists() or fingerprint(file) in self.claimed | self.listed:
            return
        if file.suffix == ".ipynb" and is_sealed(read_json(file)):
            return
        base = self.out if file.is_relative_to(self.out) else file.parent
        kept = set_aside(file, base / ASIDE / file.relative_to(base))
        self.moved.append(kept.relative_to(base).as_posix())

    @property
    def notes(self) -> list[str]:
        return [moved_note(self.moved)] if self.moved else []


def _refuse_if_in_use(file: Path) -> None:
    """Windows lets nobody write to a file that Excel has open."""
    try:
        if file.is_file():
            file.open("r+b").close()
    except PermissionError:
        raise StudyError(
            f"Cannot replace {file}: it is open in another program, such as Excel, or is "
            "read-only. Close it and run again; the step's results are as they were."
        ) from None
