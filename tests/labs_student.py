"""A student at a notebook, for the labs' tests: a real IPython shell, in this process."""

import html
import sys
import warnings
from contextlib import contextmanager
from functools import cache

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib.figure import Figure
from traitlets.config import Config

from ironylab.labs import data, exercises, material, notebooks, steps

SOLVED = notebooks.solved()
SOLUTIONS = {name: code for _, kind, name, code, _ in notebooks.steps() if kind == "exercise"}


@cache
def small_table(name):
    """A class of 20, and a few models."""
    table = material.tables()[name]
    if name == "models":
        table = table[table["panel"].isin(table["panel"].unique()[[0, 1, -1]])]
    if name in ("people", "models"):
        table = table[table["rater"].isin(table["rater"].unique()[: 20 if name == "people" else 5])]
    return table


class Student:
    def __init__(self, shell, lab):
        self.shell = shell
        own = [step for step in steps.steps() if step.lab == list(SOLVED)[lab - 1]]
        self.solved, self.cells = [step.code for step in own], [step.blank for step in own]
        self.restart()

    def run(self, code):
        """What the cell displays."""
        with capture_output() as captured:
            self.result = self.shell.run_cell(code)
        plt.close("all")  # as a notebook does
        self.shown = [output.data for output in captured.outputs]
        self.html = html.unescape("".join(bundle.get("text/html", "") for bundle in self.shown))
        return "\n".join([*(bundle["text/plain"] for bundle in self.shown), captured.stdout])

    def run_all(self):
        """What the solved notebook displays. No cell may fail."""
        told = []
        for code in self.solved:
            told.append(self.run(code))
            assert self.result.success, (code, told[-1])
        return "\n".join(told)

    def cell(self, part):
        return next(code for code in self.cells if part in code)

    def catch_up(self, place):
        return self.run(self.cell(f'catch_up("{place}")'))

    def restart(self):
        self.shell.user_ns.clear()  # `reset` would also collect garbage, which is slow
        self.shell.init_user_ns()
        self.shell.user_ns["__name__"] = "__main__"

    def __getitem__(self, name):
        return self.shell.user_ns[name]


@contextmanager
def at_a_notebook():
    """Gives a function from a lab's number to a student who has just opened it."""
    with (
        pytest.MonkeyPatch.context() as patch,
        warnings.catch_warnings(),
        plt.rc_context(),
        pd.option_context("display.max_colwidth", 50),
    ):
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
        patch.setattr(data, "_table", small_table)
        patch.setattr(exercises, "_running", "")
        # Laying out a still picture takes longer than all else that a cell does.
        patch.setattr(Figure, "savefig", lambda *_, **__: None)
        patch.setattr(InteractiveShell, "enable_gui", lambda *_: None)
        shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        try:
            yield lambda lab: Student(shell, lab)
        finally:
            InteractiveShell.clear_instance()
