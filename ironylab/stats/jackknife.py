"""Intervals and tests that allow for other stories and other raters, by the jackknife.

A formula applied to the totals of a `Jackknife` gives its replicates: its value on all the data,
and then without each story, each rater and each reading (one rater's answers to one story).

The noise of single answers moves the replicates over stories and those over raters alike. So the
variance is that over stories, plus whatever that over raters has beyond the noise, which the
readings measure. The degrees of freedom are Satterthwaite's for the two jackknives.
`benchmarks/jackknife.py` measures how often the tests err.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import stdtr, stdtrit

FEWEST_STORIES = 3
TEST = ["se", "df", "ci_low", "ci_high", "p"]
TINY = 1e-9  # anything smaller is an error of rounding

type Test = dict[str, float]


class Jackknife:
    """What is left out of some rows in turn: each story and, if asked, each rater and reading."""

    def __init__(self, rows: pd.DataFrame, raters: bool = False) -> None:
        self.story, stories = pd.factorize(rows["story"].array)
        self.stories = [str(name) for name in stories.tolist()]
        self.rater = pd.factorize(rows["rater"].array)[0] if "rater" in rows else 0 * self.story
        self.n_raters = self.rater.max(initial=0) + 1
        self.over_raters = raters and self.n_raters > 1
        self.reading, readings = pd.factorize(self.story * self.n_raters + self.rater)
        self.story_read, self.reader = np.divmod(readings, self.n_raters)

    def totals(self, values: Any, cell: Any = 0, cells: int = 1) -> np.ndarray:
        """Sums of the rows' `values`, with a row for each replicate and a column for each cell.

        `cell` numbers each row's cell, from 0 to `cells` − 1.
        """
        units = [self.story, self.rater, self.reading] if self.over_raters else [self.story]
        return _without_each([_sums(unit, values, cell, cells) for unit in units])

    def means(self, values: Any, cell: Any = 0, cells: int = 1, weights: Any = 1.0) -> np.ndarray:
        """Likewise for means, which are missing where nothing is left in a cell."""
        counts = self.totals(weights, cell, cells)
        counts[counts < TINY] = np.nan
        return self.totals(values * weights, cell, cells) / counts

    def mean(self, values: Any) -> "Estimate":
        return Estimate(self.means(np.asarray(values))[:, 0], self)

    def total_over_raters(
        self, formula: Callable[..., np.ndarray], values: list[Any], cell: Any, cells: int
    ) -> np.ndarray:
        """As `totals`, but summing a `formula` of each rater's own sums of each of `values`."""
        of_rater = np.array([_sums(self.rater, each, cell, cells) for each in values])
        of_reading = np.array([_sums(self.reading, each, cell, cells) for each in values])
        by_rater = formula(*of_rater)
        by_reading = by_rater[self.reader] - formula(*(of_rater[:, self.reader] - of_reading))
        by_story = _sums(self.story_read[:, None], by_reading, np.arange(cells), cells)
        lost = [by_story, by_rater, by_reading] if self.over_raters else [by_story]
        return _without_each(lost, whole=by_rater.sum(axis=0))


def _sums(unit: np.ndarray, values: Any, cell: Any, cells: int) -> np.ndarray:
    place, values = np.broadcast_arrays(unit * cells + np.asarray(cell), np.asarray(values, float))
    size = (unit.max(initial=0) + 1) * cells
    return np.bincount(place.ravel(), values.ravel(), size).reshape(-1, cells).astype(float)


def _without_each(lost: list[np.ndarray], whole: np.ndarray | None = None) -> np.ndarray:
    whole = lost[0].sum(axis=0) if whole is None else whole
    return whole - np.vstack([np.zeros_like(whole), *lost])


class Estimate(NamedTuple):
    replicates: np.ndarray  # the first is from all the data
    jackknife: Jackknife
    least_se: float = 0

    @property
    def value(self) -> float:
        return float(self.replicates[0])


class Ratio(NamedTuple):
    numerator: Estimate
    denominator: Estimate


def refit(rows: pd.DataFrame, statistic: Callable[[pd.DataFrame], float]) -> Estimate:
    """Replicates over stories of a statistic that is no formula of totals."""
    without = [statistic(rows[rows["story"] != story]) for story in rows["story"].unique()]
    return Estimate(np.array([statistic(rows), *without]), Jackknife(rows))


class _Errors:
    """How several estimates vary together. A story leaves all at once, and a rater only its own."""

    def __init__(self, *estimates: Estimate) -> None:
        self.values = np.array([each.value for each in estimates])
        self.least = np.array([each.least_se for each in estimates])
        jackknives = dict.fromkeys(each.jackknife for each in estimates)
        with np.errstate(invalid="ignore"):  # a replicate may be infinite
            samples = [_without_stories(estimates)]
            self.noise = np.zeros((len(estimates), len(estimates)))
            for own in jackknives:
                if own.over_raters and len(own.stories) > 1:
                    moves = _moves(own, estimates)
                    samples.append(moves[: own.n_raters])
                    self.noise += _noise(own, moves[own.n_raters :])
            # The first is over stories, and each other over one panel's raters.
            self.covariances = np.array([_covariance(sample) for sample in samples])
        self.degrees = np.array([len(sample) - 1 for sample in samples])

    def test(self, weights: np.ndarray) -> Test:
        """The t test of a weighted sum of the estimates."""
        estimate = self.values @ weights
        parts = self.covariances @ weights @ weights
        of_raters = np.maximum(parts[1:].sum() - self.noise @ weights @ weights, 0)
        se = np.sqrt(np.maximum(parts[0] + of_raters, self.least**2 @ weights**2))
        parts[0] += TINY**2  # so that the stories give the degrees where nothing varies
        df = parts.sum() ** 2 / (parts**2 / self.degrees).sum()
        return t_test(estimate, se, df)

    def fieller(self, numerator: np.ndarray, denominator: np.ndarray) -> Test:
        """The ratio of two weighted sums, with Fieller's interval.

        That is every r for which the test finds numerator − r × denominator to be near enough to
        zero. If the denominator itself might be zero, there is no bound, and so no ratio.
        """
        if not is_clear(self.test(denominator)):
            return dict.fromkeys(["estimate", *TEST], np.nan)

        # With r as the tangent of an angle, the search is between finite ends.
        def beyond(angle: float) -> float:
            test = self.test(np.cos(angle) * numerator - np.sin(angle) * denominator)
            return max(test["ci_low"], -test["ci_high"]) - TINY

        divisor = self.values @ denominator
        ratio = self.values @ numerator / divisor
        return self.test(numerator) | {
            "estimate": ratio,
            "se": self.test((numerator - ratio * denominator) / divisor)["se"],
            "ci_low": np.tan(brentq(beyond, -np.pi / 2, np.arctan(ratio))),
            "ci_high": np.tan(brentq(beyond, np.arctan(ratio), np.pi / 2)),
        }


def t_test(estimate: float, se: float, df: float) -> Test:
    """An estimate with its 95% interval, and its two-sided p against zero."""
    margin = se * stdtrit(df, 0.975)
    return {
        "estimate": estimate,
        "se": se,
        "df": df,
        "ci_low": estimate - margin,
        "ci_high": estimate + margin,
        "p": 2 * stdtr(df, -abs(estimate) / se) if se > TINY else np.nan,
    }


def _covariance(replicates: np.ndarray) -> np.ndarray:
    """The jackknife's covariance of the columns."""
    n = len(replicates)
    centred = replicates - replicates.mean(axis=0)
    return centred.T @ centred * (n - 1) / n


def _without_stories(estimates: tuple[Estimate, ...]) -> np.ndarray:
    """The replicates over stories, a column for each estimate. Too few give missing ones."""
    without = [dict(zip(e.jackknife.stories, e.replicates[1:], strict=False)) for e in estimates]
    stories = sorted(set().union(*without))
    if len(stories) < FEWEST_STORIES:
        return np.full((FEWEST_STORIES, len(estimates)), np.nan)
    columns = []
    for own, each in zip(without, estimates, strict=True):
        # Leaving out a story that a panel never read leaves its estimate as it is.
        columns.append([own.get(story, each.value) for story in stories])
    return np.array(columns).T


def _moves(own: Jackknife, estimates: tuple[Estimate, ...]) -> np.ndarray:
    """How far each estimate moves without each of one panel's raters, and then readings."""
    moves = np.zeros((own.n_raters + len(own.reader), len(estimates)))
    for column, each in enumerate(estimates):
        if each.jackknife is own:
            moves[:, column] = each.replicates[1 + len(own.stories) :] - each.value
    return moves


def _noise(own: Jackknife, moves: np.ndarray) -> np.ndarray:
    """The covariance that both jackknives count, from the moves without each reading.

    It is the interaction's mean square in the table of stories by raters, whose gaps are zeros.
    """
    stories = len(own.stories)
    raters = own.n_raters
    k = moves.shape[1]
    by_story = _sums(own.story_read[:, None], moves, np.arange(k), k)
    by_rater = _sums(own.reader[:, None], moves, np.arange(k), k)
    total = moves.sum(axis=0)
    size = stories * raters
    squares = moves.T @ moves + np.outer(total, total) / size
    squares -= by_story.T @ by_story / raters + by_rater.T @ by_rater / stories
    mean_square = squares / ((stories - 1) * (raters - 1))
    return mean_square * (size - 1) ** 2 / size  # a move is a deviation over size − 1


def is_clear(test: Test) -> bool:
    """Whether there is an interval, and zero lies outside it."""
    return bool(test["ci_low"] > TINY or test["ci_high"] < -TINY)


def summarise(quantity: Estimate | Ratio) -> Test:
    """The `estimate` with its standard error, 95% interval and two-sided p against zero."""
    if isinstance(quantity, Ratio):
        return _Errors(*quantity).fieller(*np.eye(2))
    return _Errors(quantity).test(np.ones(1))


def with_interval(name: str, test: Test) -> Test:
    """An estimate and its interval, as the three columns of a table."""
    return {name: test["estimate"], f"{name}_low": test["ci_low"], f"{name}_high": test["ci_high"]}


def gap(first: Estimate | Ratio, second: Estimate | Ratio) -> Test:
    """The same for the `difference`, first − second."""
    match first, second:
        case Ratio(), Ratio():
            test = _gap_of_ratios(first, second)
        case Estimate(), Estimate():
            test = _Errors(first, second).test(np.array([1, -1]))
    return {"difference": test.pop("estimate")} | test


def _gap_of_ratios(first: Ratio, second: Ratio) -> Test:
    """Fieller's method for a difference between two ratios, whose denominators are clear.

    Each trial value of the difference is tested with the variance that it implies. To reach that
    value, each ratio moves in proportion to its own variance. So against a ratio that is known
    exactly, the interval is the other's own.
    """
    errors = _Errors(*first, *second)
    ratios, deviations, divisors = [], [], []
    for top, bottom in np.eye(4).reshape(2, 2, 4):
        divisor = errors.values @ bottom
        ratios.append(errors.values @ top / divisor)
        deviations.append((top - ratios[-1] * bottom) / divisor)
        divisors.append(bottom / divisor)
    variances = [errors.test(deviation)["se"] ** 2 + TINY**2 for deviation in deviations]
    denominator = np.average(divisors, axis=0, weights=variances)
    numerator = deviations[0] - deviations[1] + (ratios[0] - ratios[1]) * denominator
    return errors.fieller(numerator, denominator)
