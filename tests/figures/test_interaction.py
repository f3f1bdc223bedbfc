"""The interaction plot, of marginal means that are made up."""

import pandas as pd
import pytest
from factorial import DESIGN, MEANS
from matplotlib.colors import to_hex

import ironylab as il


def marginal_means(*panels):
    cells = DESIGN.levels.assign(mean=DESIGN.levels["condition"].map(MEANS["irony"]))
    over_outcomes = cells.groupby("ground", as_index=False)["mean"].mean()
    means = pd.concat([cells, over_outcomes]).merge(pd.Series(panels, name="panel"), how="cross")
    ends = {"ci_low": means["mean"] - 0.3, "ci_high": means["mean"] + 0.4}
    return means.assign(task="irony", source="simulated", **ends)


def draw(*panels, **options):
    return il.plot_interaction(None, DESIGN, means=marginal_means(*panels), **options)


def test_each_level_is_a_line_through_its_cells():
    (ax,) = draw("Made up").axes
    assert [line.get_ydata().tolist() for line in ax.lines] == [[2, 4], [2, 2.6]]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["good", "bad"]
    intervals = [segment[:, 1] for segment in ax.collections[0].get_segments()]
    assert intervals[1] == pytest.approx([3.7, 4.4])


def test_it_can_be_restyled():
    figure = draw("One", "Two", figsize=(3.4, 3), palette={"unshared": "red"}, title="Mine")
    assert figure.get_size_inches().tolist() == [3.4, 3] and figure.get_suptitle() == "Mine"
    assert [ax.get_title() for ax in figure.axes] == ["One", "Two"]
    assert [to_hex(ax.lines[1].get_color()) for ax in figure.axes] == ["#ff0000"] * 2


def test_a_task_without_means_gets_a_note():
    with pytest.warns(il.Note, match="no fit has marginal means"):
        assert draw("Made up", task="polite") is None
