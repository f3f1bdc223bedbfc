"""The default run beside the last release's, repeated, and on more data."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.timing import Cost, Result, timed
from ironylab.files.project import ROOT

RELEASE = "3b3882c"
COMMAND = Path(sys.executable).with_name("ironylab")
LARGE = ["-p", "simulated_people", "3000", "-p", "simulated_models", "100"]


def release() -> Path:
    """The last release in its own environment, which is built once and kept."""
    folder = ROOT / "runs" / f"release-{RELEASE}"
    if not (folder / "Makefile").exists():
        folder.mkdir(parents=True, exist_ok=True)
        files = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=files, cwd=folder, check=True)
    timed("make", "env", cwd=folder)
    return folder


def with_stories(n: int, folder: Path) -> Cost:
    """The default design on copies of our English stories. Nothing is recorded for them."""
    design = yaml.safe_load((ROOT / "study.yml").read_text(encoding="utf-8"))
    ours = yaml.safe_load((ROOT / design["stories"]).read_text(encoding="utf-8"))
    texts = [story["en"] for story in ours["stories"].values()]
    ours["stories"] = {f"S{k:03}": {"en": dict(texts[k % len(texts)])} for k in range(n)}
    folder.mkdir()
    (folder / "stories.yml").write_text(yaml.safe_dump(ours), encoding="utf-8")
    design |= {"stories": "stories.yml", "recorded": []}
    (folder / "study.yml").write_text(yaml.safe_dump(design, sort_keys=False), encoding="utf-8")
    return timed(COMMAND, "run", "--study", folder / "study.yml", "--out", folder / "out")


def measure(scratch: Path) -> Iterator[Result]:
    old = release()
    commands = {old: old / ".conda/bin/ironylab", ROOT: COMMAND}
    for folder, command in commands.items():
        # Neither side pays for compiling its libraries, or for the first reading of them.
        timed(command, "run", "--out", scratch / "warm" / folder.name, cwd=folder)
    theirs = timed(commands[old], "run", "--out", scratch / "old", cwd=old)
    first = timed(COMMAND, "run", "--out", scratch / "new")
    again = timed(COMMAND, "run", "--out", scratch / "new")
    yield Result("The default run", first.seconds, RELEASE, theirs.seconds, 1.25)
    yield Result("The same run again", again.seconds, "the first", first.seconds, 0.05)

    large = timed(COMMAND, "run", *LARGE, "--out", scratch / "large")
    work = "3,000 people and 100 models"
    yield Result(work, large.seconds, "the default run", first.seconds, 12)
    yield Result(f"{work}: memory", large.gigabytes, "the limit", 2, 1, unit="GB")

    few, many = (with_stories(n, scratch / f"stories-{n}") for n in (10, 100))
    yield Result("100 stories", many.seconds, "10 stories", few.seconds, 12)
