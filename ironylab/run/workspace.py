"""Where a running notebook reads and writes. `helpers.py` opens one of these."""

import hashlib
from contextlib import AbstractContextManager
from pathlib import Path

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.project import HOME, RECORDS, ROOT
from ironylab.files.tables import read_table
from ironylab.ratings import RATING_COLUMNS
from ironylab.run.results import TABLES, publishing

# The tables that a study may lack, since their step may not apply to it.
OPTIONAL = {
    "stimuli": ["story", "condition", "language", "text", "source"],
    "lists": ["list", "position", "story", "condition", "source"],
    "stimulus_repeats": ["row", "source"],
    "human_ratings": RATING_COLUMNS,
    "excluded_ratings": [*RATING_COLUMNS, "rule"],
    "model_ratings": RATING_COLUMNS,
}


class Workspace:
    """The folder `out`; or, without one, a folder for work by hand beside the notebook's results.

    The runner gives each step a draft folder as its `out`, and then moves the results into place.
    """

    def __init__(self, step: str, out: str) -> None:
        self.step = step[:2]  # a companion's files, such as 03b's, bear its step's number
        if out:
            self.results = self.folder = Path(out).expanduser().resolve()
        else:
            here = Path.cwd()
            among_results = here.name == "notebooks" and (here.parent / RECORDS).is_dir()
            self.results = here.parent if among_results else ROOT
            tag = f"-{self.results.name}-{hashlib.sha256(bytes(self.results)).hexdigest()[:6]}"
            self.folder = HOME / "runs" / ("by-hand" if self.results == ROOT else f"by-hand{tag}")
            print(f"Run by hand, this notebook writes to {self.folder.relative_to(HOME)}.")
        # Logs are only added to, and their answers are paid for, so work by hand shares them.
        self.logs = self.results / "data" / "responses"

    def read(self, name: str, optional: bool = False) -> pd.DataFrame:
        """A table of the results, or one made by hand if that is newer.

        An `optional` table that is not there is empty.
        """
        files = [folder / TABLES / f"{name}.csv" for folder in (self.results, self.folder)]
        files = [file for file in files if file.exists()]
        if optional and not files:
            return pd.DataFrame(columns=OPTIONAL.get(name))
        if not files:
            raise StudyError(
                f"{name}.csv is not there. Run the earlier notebooks first, and check that "
                f"notebooks/steps.yml lists it among what this one reads."
            )
        newest = max(files, key=lambda file: file.stat().st_mtime_ns)
        if not newest.is_relative_to(self.results / TABLES):
            print(f"It reads {newest.name} from there, since that is newer than the results.")
        return read_table(newest)

    def writing(self) -> AbstractContextManager[Path]:
        """A scratch folder whose files then move into place."""
        return publishing(self.folder)
