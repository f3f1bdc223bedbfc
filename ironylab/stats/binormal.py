"""The unequal-variance normal model behind the ROC of ordered categories.

Counts are shaped (replicate, noise or signal, category), with all the data as the first replicate.
"""

import numpy as np
from scipy.special import ndtr, ndtri


def fit(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The signal's mean and SD where the noise is standard normal, for each replicate.

    The first is the maximum of the likelihood, by Fisher scoring, and the others are one step from
    it. None if there is no finite maximum, as when signal and noise barely overlap.
    """
    whole = counts[:1]
    cuts = ndtri(whole.sum(axis=(0, 1)).cumsum()[:-1] / whole.sum())
    at = np.array([*cuts, 0, 0])  # the cut points, the mean and log(SD)
    try:
        for _ in range(200):
            step = _steps(at, whole)[0]
            if abs(step).max() < 1e-6:
                *_, mean, log_sd = (at + _steps(at, counts)).T
                return mean, np.exp(log_sd)
            # A step is at most 1 long, and is halved until it does no harm.
            step /= max(1, abs(step).max())
            tries = (at + step / 2**halvings for halvings in range(20))
            enough = _likelihood(at, whole) - 1e-10
            at = next(there for there in tries if _likelihood(there, whole) >= enough)
            if abs(at[-2]) > 10 or abs(at[-1]) > 3:
                break
    except (StopIteration, np.linalg.LinAlgError):
        pass
    return None


def _cuts(at: np.ndarray) -> np.ndarray:
    """The cut points in the noise's standard units, and in the signal's."""
    return np.array([at[:-2], (at[:-2] - at[-2]) / np.exp(at[-1])])


def _shares(at: np.ndarray) -> np.ndarray:
    return np.diff(ndtr(_cuts(at)), prepend=0, append=1)


def _likelihood(at: np.ndarray, counts: np.ndarray) -> float:
    shares = _shares(at)
    return float((counts * np.log(shares)).sum()) if (shares > 0).all() else -np.inf


def _steps(at: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """One step of Fisher scoring from `at`, for each replicate."""
    z = _cuts(at)
    sd = np.exp(at[-1])
    k = len(at) - 2
    # How each cut point, and so each category's share, moves with each parameter.
    noise = np.column_stack([np.eye(k), np.zeros((k, 2))])
    signal = np.column_stack([np.eye(k) / sd, np.full(k, -1 / sd), -z[1]])
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    slopes = np.diff(density[..., None] * [noise, signal], axis=1, prepend=0, append=0)
    relative = slopes / _shares(at)[..., None]
    scores = np.tensordot(counts, relative, axes=2)
    # A replicate has the information of all the data, in proportion to its size.
    information = np.einsum("s,skp,skq->pq", counts[0].sum(axis=-1), relative, slopes)
    sizes = counts.sum(axis=(1, 2)) / counts[0].sum()
    with np.errstate(invalid="ignore", divide="ignore"):
        return scores @ np.linalg.pinv(information, 1e-14) / sizes[:, None]
