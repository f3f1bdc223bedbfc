"""Other researchers' data and methods, for notebooks 10 to 12: docs/papers.md."""

from ironylab.outside.asking import judge_items, rate_replies, rate_scenarios, recorded
from ironylab.outside.baselines import train_baseline
from ironylab.outside.compare import detect, detection_gap, mcnemar_test
from ironylab.outside.corpora import read_benchmark, read_logs
from ironylab.outside.plots import plot_intervals
from ironylab.outside.probes import probe, recorded_ratings
from ironylab.outside.public import public_files

__all__ = [
    "detect",
    "detection_gap",
    "judge_items",
    "mcnemar_test",
    "plot_intervals",
    "probe",
    "public_files",
    "rate_replies",
    "rate_scenarios",
    "read_benchmark",
    "read_logs",
    "recorded",
    "recorded_ratings",
    "train_baseline",
]
