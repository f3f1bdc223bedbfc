"""The typical rater's rates of yes, on two sides of a key, with their jackknife replicates.

Typical is the mean on the probit scale. Where each rater has many trials, or there are few raters,
that is simply the mean of their own rates. A rate from a handful of trials has no usable probit, so
otherwise raters are taken to vary normally. A pooled probit is then the typical one times
√(1 − ρ), where ρ is the tetrachoric correlation between two answers of one rater.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, owens_t

from ironylab.stats.formulas import rate
from ironylab.stats.jackknife import TINY, Jackknife

MANY_TRIALS, FEW_RATERS = 40, 5
HIGHEST = 0.9  # a ρ that stands for an SD of 3 between raters


def typical_rates(rows: pd.DataFrame, jackknife: Jackknife, correction: str) -> np.ndarray:
    """For each replicate, the rate where `signal` is false and where it is true."""
    yes, side = rows["yes"].to_numpy(float), rows["signal"].to_numpy(int)
    trials_each = [np.bincount(jackknife.rater, side == which) for which in (0, 1)]

    def own_probit(said_yes: np.ndarray, n: np.ndarray) -> np.ndarray:
        return np.nan_to_num(ndtri(rate(said_yes, n, correction)))

    if jackknife.n_raters < FEW_RATERS or np.median(trials_each, axis=1).min() >= MANY_TRIALS:
        probits = jackknife.total_over_raters(own_probit, [yes, 1], side, 2)
        raters = jackknife.total_over_raters(np.sign, [1], side, 2)
        return ndtr(probits / np.where(raters > 0, raters, np.nan))

    pooled = ndtri(rate(jackknife.totals(yes, side, 2), jackknife.totals(1, side, 2), correction))
    condition = pd.factorize(rows["condition"])[0]
    residuals = yes - (np.bincount(condition, yes) / np.bincount(condition))[condition]
    pairs = jackknife.total_over_raters(lambda n: n * (n - 1), [1], side, 2)
    products = jackknife.total_over_raters(
        lambda total, squares: total**2 - squares, [residuals, residuals**2], side, 2
    )
    products = products.sum(axis=1, keepdims=True)
    # Every replicate's ρ is near that of all the data, and so is a step or two from it.
    whole = _correlation(pooled[:1], pairs[:1], products[:1], start=HIGHEST / 2)
    rho = _correlation(pooled, pairs, products, start=whole.item())
    return ndtr(pooled / np.sqrt(1 - rho))


def _correlation(
    z: np.ndarray, pairs: np.ndarray, products: np.ndarray, start: float
) -> np.ndarray:
    """The ρ at which so many pairs of answers would be expected to covary by `products` in all.

    Newton's method, since the slope has a closed form and there are thousands of replicates.
    """
    rho = np.full_like(products, start)
    yes = ndtr(z)
    for _ in range(20):
        both_yes = yes - 2 * owens_t(z, np.sqrt((1 - rho) / (1 + rho)))
        density = np.exp(-(z**2) / (1 + rho)) / (2 * np.pi * np.sqrt(1 - rho**2))
        expected = (pairs * (both_yes - yes**2)).sum(axis=1, keepdims=True)
        slope = (pairs * density).sum(axis=1, keepdims=True) + TINY
        # With no pair of answers by one rater, nothing is corrected.
        before = rho
        rho = np.clip(rho + (products - expected - TINY) / slope, 0, HIGHEST)
        if not (abs(rho - before) > 1e-4).any():  # the next step would be near its square
            break
    return rho
