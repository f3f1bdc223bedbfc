"""Every figure of the library, as a journal wants it."""

from itertools import combinations

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.markers import CARETRIGHTBASE
from matplotlib.quiver import Quiver
from matplotlib.text import Text
from planted import planted, small_study

import ironylab as il
from ironylab.figures.marks import looks
from ironylab.files.project import ROOT

PLOTS = [name for name in il.__all__ if name.startswith("plot_") and name != "plot_interaction"]
JOURNAL = {"font.family": "serif", "font.size": 7}
pytestmark = pytest.mark.filterwarnings("ignore::ironylab.errors.Note")


@pytest.fixture(scope="module")
def ratings():
    return il.load_ratings(ROOT)


@pytest.fixture(scope="module")
def main(ratings):
    """Each real model once, and a part of the simulated raters, for speed."""
    first = ratings.groupby("panel")["rater"].transform(lambda raters: raters.factorize()[0]) < 30
    wanted = (ratings["panel"] == "Models by JSON (en)") | (ratings["source"] == "simulated")
    return ratings[first & wanted].query("task in ['irony', 'intent', 'belief']")


def draw(name, ratings, design, **options):
    if name == "plot_coefficients":
        options["fits"] = il.load_table(ROOT, "mixed_models")
        ratings = ratings.query("source == 'simulated'")  # as notebook 05 draws them: apart
    return getattr(il, name)(ratings, design, **options)


def drawn_texts(figure):
    """Each text that is really drawn, with its box."""
    found, plain = [], Text.draw

    def watched(text, renderer):
        if text.get_visible() and text.get_text():
            found.append((text, text.get_window_extent(renderer).padded(-0.7)))
        plain(text, renderer)

    FigureCanvasAgg(figure).draw()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", watched)
        figure.canvas.draw()
    return found


def assert_legible(figure):
    """No text is cut by the edge or lies over another."""
    texts = drawn_texts(figure)
    assert [t for t, box in texts if figure.bbox.count_contains(box.corners()) < 4] == []
    assert [(a, b) for (a, x), (b, y) in combinations(texts, 2) if x.overlaps(y)] == []
    return texts


@pytest.mark.parametrize("name", PLOTS)
def test_it_fits_one_column_in_seven_point_serif(name, main, design, tmp_path):
    with plt.rc_context(JOURNAL):
        figure = draw(name, main, design, figsize=(3.4, 3.4), palette={"model": "red"})
    texts = assert_legible(figure)
    assert figure.get_size_inches().tolist() == [3.4, 3.4]
    assert {text.get_fontfamily()[0] for text, _ in texts} == {"serif"}
    assert all(6 <= text.get_fontsize() <= 8.5 for text, _ in texts)
    assert all(min(ax.bbox.size) > 0.4 * figure.dpi for ax in figure.axes)
    colours = [c for ax in figure.axes for each in ax.collections for c in each.get_facecolor()]
    colours += [line.get_color() for ax in figure.axes for line in ax.lines]
    assert "#ff0000" in map(to_hex, colours)
    figure.savefig(tmp_path / "figure.pdf")
    assert b"/Type3" not in (tmp_path / "figure.pdf").read_bytes()


@pytest.mark.parametrize("height, points", [(3, 8), (3, 10), (None, 10)])
def test_kappa_of_every_way_of_asking_fits_one_column(height, points, ratings, design):
    real = ratings.query("source == 'collected' and task in ['irony', 'intent']")
    with plt.rc_context({"font.size": points}):
        assert_legible(il.plot_coupling(real, design, figsize=(3.4, height)))


def test_a_vast_interval_of_kappa_is_cut_short(monkeypatch):
    study = small_study()
    people = planted(study, 0)
    table = il.decoupling_test(people, study).assign(kappa_high=400)
    monkeypatch.setattr("ironylab.figures.decoupling.decoupling_test", lambda *_, **__: table)
    ax = il.plot_coupling(people, study).axes[0]
    assert 2 < ax.get_xlim()[1] < 4 and CARETRIGHTBASE in [line.get_marker() for line in ax.lines]


def test_the_lies_arrow_is_labelled_and_ends_at_its_shifts():
    study = small_study()
    people = planted(study, 0)
    means = people.pivot_table("rating", "condition", "task")
    (ax,) = il.plot_vector_field(people, study).axes
    (arrow,) = ax.findobj(Quiver)
    shift = means.loc["lie"] - means.loc["ironic"]
    assert [*arrow.U, *arrow.V] == pytest.approx(shift[["intent", "irony"]].tolist())
    assert {text.get_text() for text in ax.texts} == {"Lie", "coupled", "decoupled"}


def test_the_field_of_every_component_shows_the_real_models(main, design):
    figure = il.plot_vector_field(main, design, tasks=["belief", "intent"])
    named = {ax.get_title().split("\n")[0] for ax in figure.axes}
    assert named == {"Granite 3.3 8B", "Granite 3.3 2B", "SmolLM3 3B"}
    assert_legible(figure)


@pytest.mark.parametrize("palette", [None, {"model": "red"}, ["red", "blue"]])
def test_no_two_models_look_alike(palette):
    study = small_study()
    models = planted(study, 0, kind="model", raters=12, stories=3)
    figure = il.plot_condition_means(models, study, palette=palette)
    handles = figure.subfigs[0].legends[0].legend_handles
    assert len({(handle.get_color(), handle.get_marker()) for handle in handles}) == 12


def test_a_palette_that_matches_nothing_is_refused_and_a_misspelt_name_is_noted():
    study = small_study()
    people = planted(study, 0)
    with pytest.raises(il.StudyError, match=r"matches nothing: it has people.*'Humans \(en\)'"):
        il.plot_accuracy(people, study, palette={"people": "red"})
    with pytest.warns(il.Note, match="'Granit' went unused"):
        il.plot_accuracy(people, study, palette=il.COLOURS | {"Granit": "red"})


def test_a_model_without_a_sound_fit_is_named_and_the_others_keep_their_colour(ratings, design):
    fit = {
        "analysis": "mechanisms",
        "estimator": "binomial",
        "task": "irony",
        "term": "explicit_lie",
    }
    fit |= {"source": "collected", "against": "", "status": "ok", "estimate": 1.0}
    fit |= {"ci_low": 0.0, "ci_high": 2.0, "caveat": ["", "did not discriminate"]}
    fits = pd.DataFrame(fit | {"panel": ["SmolLM3 3B", "Granite 3.3 2B"]})
    real = ratings.query("source == 'collected' and task == 'irony'")
    figure = il.plot_coefficients(real, design, fits=fits)
    assert "No sound estimate for Granite 3.3 2B" in figure.get_supxlabel().replace("\n", " ")
    usual = looks(il.main_models(real, design), None)["SmolLM3 3B"]["color"]
    assert to_hex(figure.axes[0].collections[-1].get_facecolor()[0]) == usual


def test_figures_go_into_subfigures_and_leave_pyplot_alone():
    study, before = small_study(), dict(plt.rcParams)
    people = planted(study, 0, group="$5 a day, $1 more")
    page = plt.figure(figsize=(7.2, 3))
    plt.close(page)
    left, right = page.subfigures(1, 2)
    with plt.rc_context(JOURNAL):
        assert il.plot_detection(people, study, fig=left, title="A") is left
        assert il.plot_vector_field(people, study, tasks="intent", fig=right, title="") is right
    assert [left.get_suptitle(), right.get_suptitle()] == ["A", ""] and len(page.axes) == 3
    named = [text for text, _ in drawn_texts(page) if "$" in text.get_text()]
    assert named and not any(text.get_parse_math() for text in named)
    assert plt.get_fignums() == [] and dict(plt.rcParams) == before


def test_later_settings_win_over_our_theme():
    study = small_study()
    with plt.rc_context():
        il.set_theme()
        plt.rcParams.update({"font.size": 12, "figure.figsize": (5, 6)})
        figure = il.plot_accuracy(planted(study, 0), study)
    assert figure.get_size_inches().tolist() == [5, 6]
    assert figure.axes[0].get_yticklabels()[0].get_fontsize() == 12


def test_real_models_go_by_name_and_never_share_a_marker_with_simulated_raters(ratings, design):
    legend = il.plot_accuracy(ratings, design).subfigs[0].legends[0]
    markers = {
        t.get_text(): h.get_marker()
        for t, h in zip(legend.texts, legend.legend_handles, strict=True)
    }
    assert {"Granite 3.3 2B", "SmolLM3 3B (log-probability)"} < set(markers)
    simulated = {marker for name, marker in markers.items() if name.startswith("Simulated")}
    assert sum(marker in simulated for marker in markers.values()) == 2


def test_a_figure_draws_its_analysis_under_the_same_options():
    study = small_study()
    people, options = planted(study, 0), {"threshold": 0.6, "correction": "loglinear"}
    expected = il.signal_detection(people, study, **options).query("task == 'intent'").iloc[0]
    axes = il.plot_detection(people, study, "intent", **options).axes
    drawn = [ax.collections[-1].get_offsets()[0, 0] for ax in axes]
    assert drawn == pytest.approx(expected[["d_prime", "criterion"]].tolist())
