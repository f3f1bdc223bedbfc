"""Step 05's fits at ten times the people, beside the same fits in a plain R script."""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import ironylab as il
from benchmarks import calibration
from benchmarks.timing import Result

# What a user of lme4 would write for the same tables. It prints its own processor time.
SCRIPT = """
suppressMessages({{library(lmerTest); library(emmeans)}})
options(lme4.doublevert.default = "diag_special", contrasts = c("{coding}", "contr.poly"))
emm_options(lmerTest.limit = Inf)
d <- read.csv("{file}", stringsAsFactors = TRUE)
took <- system.time({{ m <- {call}; summary(m); {tests} }})
cat(took[["user.self"]] + took[["sys.self"]])
"""
LINEAR = {
    "coding": "contr.sum",
    "call": "lmer({}, transform(d, answer = 100 * rating))",
    "tests": "anova(m); summary(emmeans(m, pairwise ~ ground | outcome))",
}
BINOMIAL = {
    "coding": "contr.treatment",
    "call": "glmer({}, transform(d, condition = relevel(condition, 'plain')), binomial, nAGQ = 0)",
    "tests": "joint_tests(m); summary(emmeans(m, trt.vs.ctrl ~ condition))",
}


def compared(
    work: str, rows: pd.DataFrame, study: il.Study, in_r: dict[str, str], scratch: Path
) -> Result:
    started = time.process_time()
    with warnings.catch_warnings(action="ignore", category=il.Note):  # as the notebooks do it
        ((name, subset),) = il.model_subsets(rows, study).items()
        formula = il.default_formula(subset, study)
        il.study_models(rows, study, fits={name: il.fit_model(formula, subset, study, nAGQ=0)})
    ours = time.process_time() - started

    file = scratch / "trials.csv"
    il.trials(rows, study).to_csv(file)
    script = scratch / "fit.R"
    script.write_text(SCRIPT.format(file=file, **in_r | {"call": in_r["call"].format(formula)}))
    # Ours uses one thread. A second would only spin, and double R's processor time.
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [Path(sys.executable).with_name("Rscript"), script]
    theirs = subprocess.check_output(command, text=True, env=one_thread)
    return Result(work, ours, "Rscript", float(theirs), 1.5)


def measure(scratch: Path) -> Iterator[Result]:
    il.r_versions()  # starting R counts on neither side
    rows, study = calibration.factorial_study(0, 480, 24), calibration.two_by_two(100)
    yield compared("A 2×2 model of 480 people and 24 stories", rows, study, LINEAR, scratch)
    rows = calibration.six_conditions_study(0, "varied", people=480)
    study = calibration.design({name: {} for name in calibration.SIX})
    yield compared("Six conditions, 480 people and 12 stories", rows, study, BINOMIAL, scratch)
