"""Put results into a folder without losing a file that we did not write, or that has changed.

An executed notebook lists its step's files with their hashes, so a folder says what is ours
wherever it goes, into a clone too. A ledger adds the files of steps that did not get that far.
"""

import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ironylab.errors import StudyError, note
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

    def publish(self, draft: Path, names: Iterable[str]) -> dict[str, str]:
        """Move these files from the draft into place, all or none, and return their hashes."""
        made = {name: fingerprint(draft / name) for name in sorted(names)}
        changed = [name for name in made if fingerprint(self.out / name) != made[name]]
        for name in changed:
            _refuse_if_in_use(self.out / name)
        self.claim(made.values())
        for name in changed:
            self.make_way(self.out / name)
            with replacing(self.out / name) as partial:
                shutil.move(draft / name, partial)
        return made

    def clear_earlier(self, step: str, made: Collection[str] = ()) -> None:
        """Remove what an earlier run of the step made, and neither this one nor another has."""
        others = [outputs for name, outputs in self.outputs.items() if name != step]
        for name in self.outputs.get(step, {}):
            file = self.out / name
            # Only our own folders count: the list is read from a file, which anyone can edit.
            is_result = name.startswith(RESULTS) and ".." not in Path(name).parts
            if is_result and name not in made and file.is_file():
                now = fingerprint(file)
                if not any(outputs.get(name) == now for outputs in others):
                    self.clear(file)

    def clear(self, file: Path) -> None:
        self.make_way(file)
        file.unlink(missing_ok=True)

    def make_way(self, file: Path) -> None:
        """Set a file aside unless it is as we left it."""
        if not file.exists() or fingerprint(file) in self.claimed | self.listed:
            return
        if file.suffix == ".ipynb" and is_sealed(read_json(file)):
            return
        self.set_aside(file)

    def set_aside(self, file: Path) -> None:
        base = self.out if file.is_relative_to(self.out) else file.parent
        kept = set_aside(file, base / ASIDE / file.relative_to(base))
        self.moved.append(kept.relative_to(base).as_posix())

    @property
    def notes(self) -> list[str]:
        return [moved_note(self.moved)] if self.moved else []

    def tell_user(self) -> None:
        for words in self.notes:
            note(words)


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """An empty folder for files that are to go into `out`."""
    (out / RECORDS).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".draft", dir=out / RECORDS) as draft:
        yield Path(draft)


def files_in(draft: Path) -> set[str]:
    return {file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file()}


@contextmanager
def publishing(out: Path) -> Iterator[Path]:
    """A draft folder whose files then move into `out`. An edited file is set aside first."""
    with drafting(out) as draft:
        yield draft
        results = ResultFiles(out)
        results.publish(draft, files_in(draft))
    results.tell_user()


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
