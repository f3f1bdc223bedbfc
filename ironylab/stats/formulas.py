"""The formulas of signal detection, over numbers or arrays."""

from typing import Any, Literal

import numpy as np
from scipy.special import logit, ndtri

from ironylab.errors import StudyError

type Correction = Literal["half", "loglinear"]

FEW_ANSWERS = 5


def d_prime(hit_rate: Any, false_alarm_rate: Any) -> Any:
    return ndtri(hit_rate) - ndtri(false_alarm_rate)


def criterion(hit_rate: Any, false_alarm_rate: Any) -> Any:
    return -(ndtri(hit_rate) + ndtri(false_alarm_rate)) / 2


def rate(yes: Any, n: Any, rule: str = "half") -> Any:
    """yes/n, kept off 0 and 1 by half an answer ("half") or by the log-linear rule."""
    if rule not in ("half", "loglinear"):
        raise StudyError(f"The correction '{rule}' is not one of half, loglinear.")
    with np.errstate(divide="ignore", invalid="ignore"):
        n = np.where(n > 0, n, np.nan)
        return (yes + 0.5) / (n + 1) if rule == "loglinear" else np.clip(yes, 0.5, n - 0.5) / n


def is_extreme(yes: np.ndarray, n: np.ndarray) -> bool:
    """Whether any of these rates rests on only a few answers of one kind.

    A perfect score never moves in a jackknife, and a nearly perfect one hardly does. So its error
    is taken to be at least that of independent coin flips.
    """
    return bool(((np.minimum(yes, n - yes) < FEW_ANSWERS) & (n > 0)).any())


def probit_variance(share: Any, n: Any) -> Any:
    """The variance of z(share) among n independent coin flips (Gourevitch and Galanter)."""
    return share * (1 - share) / n * 2 * np.pi * np.exp(ndtri(share) ** 2)


def squeezed_logit(rating: Any, squeeze: float) -> Any:
    return logit(squeeze + (1 - 2 * squeeze) * rating)
