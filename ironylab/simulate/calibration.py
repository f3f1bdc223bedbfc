"""Choose the simulator's parameters so that its expected values meet the printed numbers.

A rater's latent judgement is y = mean + noise of variance 1, and the rating is the point of the
scale nearest to Φ(slope · y). Expected means and yes-rates then have closed forms.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from scipy.special import logit, ndtr, ndtri

from ironylab import published
from ironylab.files.project import ROOT
from ironylab.files.text import read_yaml
from ironylab.study import Study

MODEL_POINTS = np.array([0.02, *np.arange(1, 20) / 20, 0.98])  # models favour round numbers
RATE_SLACK, BETA_SLACK, GUESS_SLACK = 0.005, 0.05, 0.2


def assumptions() -> dict[str, Any]:
    return read_yaml(ROOT / "data" / "simulation.yml")


@dataclass(frozen=True)
class Calibration:
    """One task for one kind of rater. `means` has a row a group and a column a condition."""

    means: pd.DataFrame
    slope: float
    points: np.ndarray

    def rate(self, latent: np.ndarray) -> np.ndarray:
        return self.points[np.searchsorted(_cuts(self.points, self.slope), latent)]


def _cuts(points: np.ndarray, slope: float) -> np.ndarray:
    return ndtri((points[1:] + points[:-1]) / 2) / slope


def expected(means: np.ndarray, slope: float, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The expected rating, and the expected share of yes, in which a rating of 0.5 is half."""
    above = ndtr(means[..., None] - _cuts(points, slope))
    return points[0] + above @ np.diff(points), above @ np.diff(np.sign(points - 0.5)) / 2


def calibrate(design: Study, kind: str, task: str) -> Calibration:
    """Least squares on Table 3's rates, the printed means and the mechanisms' βs."""
    steps = design.scale_of(task).high - design.scale_of(task).low
    points = MODEL_POINTS if kind == "model" else np.arange(steps + 1) / steps
    names = list(design.conditions)
    signal = np.array([task in design.conditions[name].signal for name in names])
    table3 = published.table3().query("kind == @kind")
    groups = list(table3["group"].unique())
    rates = table3[table3["task"] == task].set_index("group").reindex(groups)
    printed = published.means(design).query("task == @task and kind == @kind")
    printed_at = [names.index(c) for c in printed["condition"]]
    printed_means = printed["value"].to_numpy(float)
    sides = [
        (signal, rates["hit_rate"].to_numpy()),
        (~signal, rates["false_alarm_rate"].to_numpy()),
    ]
    betas = {names.index(c): beta for c, beta in _betas(design, kind, task).items()}
    guess = _guesses(design, kind, task)

    def unpack(x: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
        # Each group has its own shift for the noise conditions and another for the signal ones.
        shifts = x[len(names) + 1 :].reshape(len(groups), 2)
        return x[: len(names)] + shifts[:, signal.astype(int)], np.exp(x[len(names)]), shifts

    def misfit(x: np.ndarray) -> np.ndarray:
        means, slope, shifts = unpack(x)
        ratings, yes = expected(means, slope, points)
        rating = ratings.mean(axis=0)
        baseline = names.index(design.baseline)
        gaps = [(rating[printed_at] - printed_means) / RATE_SLACK]
        for side, printed_rates in sides:
            if side.any():
                gaps.append((yes[:, side].mean(axis=1) - printed_rates) / RATE_SLACK)
        odds = logit(rating.clip(1e-6, 1 - 1e-6))
        gaps.append([(odds[c] - odds[baseline] - b) / BETA_SLACK for c, b in betas.items()])
        gaps += [(odds - logit(guess)) / GUESS_SLACK, shifts.ravel(), [x[len(names)]]]
        return np.nan_to_num(np.concatenate(gaps))  # NaN: the paper has no such task

    start = np.concatenate([ndtri(guess) * np.sqrt(2), np.zeros(1 + 2 * len(groups))])
    # Rounded, so that the last digits of one machine's arithmetic cannot move a rating.
    means, slope, _ = unpack(least_squares(misfit, start).x.round(3))
    return Calibration(pd.DataFrame(means, groups, names), float(slope), points)


def _guesses(design: Study, kind: str, task: str) -> np.ndarray:
    by_task = assumptions()["guesses"][kind]
    guess = by_task.get(task, by_task["other"])
    sides = {n: "signal" if task in c.signal else "noise" for n, c in design.conditions.items()}
    return np.array([guess.get(name, guess[side]) for name, side in sides.items()])


def _betas(design: Study, kind: str, task: str) -> dict[str, float]:
    """Each mechanism's printed effect in log-odds; for models, where the interaction is printed."""
    beta = published.coefficients().query("task == @task").set_index("term")["estimate"]
    known = [name for name in design.family("mechanism") if name in beta]
    if kind == "human":
        return {name: beta[name] for name in known}
    return {name: beta[name] + beta[f"{name}:llm"] for name in known if f"{name}:llm" in beta}
