"""What the templates read: a run's saved tables, recorded parameters, design and raters."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ironylab.files.tables import read_table
from ironylab.ratings import main_models, split_models, stacked
from ironylab.study import Study

type Row = dict[str, Any]


class Results:
    """The tables that some executed steps saved. ``results["sdt"]`` gives the rows of one."""

    def __init__(self, folder: Path, records: Iterable[dict[str, Any]]) -> None:
        self.folder = folder
        self.files: dict[str, Path] = {}
        self.settings: dict[str, dict[str, Any]] = {}  # for each table, its step's parameters
        self.reference = ""
        self.edition = None  # of our stories, if they were used
        for record in records:
            self.reference = record["parameters"].get("reference", self.reference)
            self.edition = self.edition or record.get("edition")
            for name in record["outputs"]:
                file = folder / name
                if name.startswith("data/derived/") and file.is_file():
                    self.files[file.stem] = file
                    self.settings[file.stem] = record["parameters"]
        self._rows: dict[str, list[Row]] = {}

    def __getitem__(self, table: str) -> list[Row]:
        """A table that was not saved, as by a step that was skipped, has no rows."""
        if table not in self._rows:
            self._rows[table] = self._named(self.frame(table).to_dict("records"))
        return self._rows[table]

    def frame(self, table: str) -> pd.DataFrame:
        return read_table(self.files[table]) if table in self.files else pd.DataFrame()

    @cached_property
    def design(self) -> Study | None:
        file = self.folder / "data/derived/design.json"
        return Study.model_validate_json(file.read_bytes()) if file.is_file() else None

    @cached_property
    def ratings(self) -> pd.DataFrame:
        tables = [self.frame("human_ratings"), self.frame("model_ratings")]
        return stacked(*tables) if self.design and any(map(len, tables)) else pd.DataFrame()

    @cached_property
    def raters(self) -> list[Row]:
        """A row for each rater of each panel, with the `name` under which results give them.

        The findings rest on the `main` ones: each real model once, and real people. Simulated
        raters are main only where there are no others.
        """
        if self.design is None or self.ratings.empty:
            return []
        ratings = self.ratings.assign(saved_panel=self.ratings["panel"])
        chosen = main_models(ratings, self.design, self.reference)
        real = chosen[chosen["source"] != "simulated"]
        if len(real):
            chosen = real
        main = chosen[["saved_panel", "rater"]].drop_duplicates().assign(main=True)

        named = split_models(ratings, self.design, self.reference).rename(columns={"panel": "name"})
        named["group"] = named.get("group", "")
        traits = ["name", "saved_panel", "kind", "source", "language", "group", "rater"]
        each = named.groupby(traits, sort=False)
        raters = each.size().reset_index(name="ratings").merge(main, "left")
        raters["main"] = raters["main"].notna()
        return raters.to_dict("records")

    def _named(self, rows: list[Row]) -> list[Row]:
        """Say of each row whom it is about: their `name`, and whether they are `main`.

        A table may give a real model as a rater within its panel, or as a panel of its own. Rows
        that average real models, or single out a simulated one, are about nobody that we name.
        """
        whom = {}
        for rater in self.raters:
            whom[rater["name"], "all"] = rater
            if rater["name"] != rater["saved_panel"]:
                whom[rater["saved_panel"], rater["rater"]] = rater
        nobody = {"name": "", "main": False}
        for row in rows:
            about = whom.get((row.get("panel"), row.get("rater", "all")), nobody)
            for column in nobody:
                row.setdefault(column, about[column])  # a user's factor may have either name
        return rows
