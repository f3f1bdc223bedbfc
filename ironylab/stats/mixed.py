"""Mixed models through pymer4, and their results as tables that say what went wrong."""

import io
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import stats
from tqdm import tqdm

from ironylab.errors import Skipped, StudyError

type Family = Literal["binomial", "linear", "ordinal", "penalised"]

COLUMNS = ["term", "estimate", "se", "ci_low", "ci_high", "statistic", "df", "p", "n"]
COLUMNS += ["status", "detail"]
TESTED = ["ok", "singular"]  # the statuses that keep their p
PENALISED = "penalised after separation"
PACKAGES = {"ordinal": "ordinal", "penalised": "blme"}  # beyond those that pymer4 loads
OLDEST_LME4 = "2.0"  # the first in which || works on factors
PATIENCE = 10  # seconds, after which a fit shows that it is still at work
HOW_TO_GET_R = (
    "Mixed models need R and pymer4. `make env` in a clone installs them; or install R from "
    "r-project.org, then ironylab[r] and the R packages in docs/getting-started.md."
)
EMMEANS_COLUMNS = {
    "emmean": "mean",
    "prob": "mean",
    "response": "mean",
    "SE": "se",
    "lower_CL": "ci_low",
    "upper_CL": "ci_high",
    "asymp_LCL": "ci_low",
    "asymp_UCL": "ci_high",
    "t_ratio": "statistic",
    "z_ratio": "statistic",
    "p_value": "p",
}


class FitError(StudyError):
    """R could not fit the model at all."""


@cache
def start_r() -> Any:
    """The functions of mixed.R, by name. Starting R takes seconds, so it waits for a model."""
    home = Path(sys.prefix, "lib", "R")
    if home.is_dir():  # an environment that was never activated has not set it
        os.environ["R_HOME"] = str(home)
        os.environ["PATH"] = f"{Path(sys.prefix, 'bin')}{os.pathsep}{os.environ['PATH']}"
    os.environ.setdefault("RPY2_CFFI_MODE", "ABI")  # the other mode needs a matching BLAS
    os.environ.setdefault("R_ENABLE_JIT", "0")  # compiling costs each fit more than it saves
    os.environ["LANGUAGE"] = "en"  # mixed.R reads R's warnings
    if not getattr(sys.modules.get("rpy2.rinterface_lib.openrlib"), "R_HOME", True):
        # An earlier import of pymer4 found no R, and rpy2 would remember that.
        for name in list(sys.modules):
            if name.startswith("rpy2"):
                del sys.modules[name]
    try:
        from rpy2.robjects import r

        too_old = r(f"packageVersion('lme4') < '{OLDEST_LME4}'")[0]
        if not too_old:
            import pymer4.models  # noqa: F401
    except Exception as error:  # a missing R or R package shows itself in many ways
        raise Skipped(f"{HOW_TO_GET_R} ({' '.join(str(error).split())[:200]})") from error
    if too_old:
        raise Skipped(
            f"Mixed models need lme4 {OLDEST_LME4} or later. Upgrade it: in R, type "
            'install.packages("lme4").'
        )
    return r(Path(__file__).with_suffix(".R").read_text(encoding="utf-8"))


def r_versions() -> dict[str, str]:
    """Start R, and give the versions of the software that fits the mixed models.

    Returns
    -------
    dict
        The versions of ``R``, ``lme4``, ``lmerTest`` and ``emmeans``.

    Raises
    ------
    Skipped
        If R, pymer4 or a recent lme4 is missing. The message says how to get it.

    Examples
    --------
    >>> list(il.r_versions())
    ['R', 'lme4', 'lmerTest', 'emmeans']
    """
    start_r()
    from rpy2.robjects import r

    version = r("function(package) as.character(packageVersion(package))")
    versions = {name: version(name)[0] for name in ["lme4", "lmerTest", "emmeans"]}
    return {"R": version("base")[0], **versions}


class _AsInR:
    """Mixed into pymer4's models, where they would otherwise differ from R or from our tables."""

    formula: str
    r_model: Any
    contrasts: dict[str, Any] | None

    def set_contrasts(self, contrasts: dict[str, Any], normalize: bool = False) -> None:
        """Set these factors' contrasts. Unlike pymer4's own, this leaves the others' alone."""
        super().set_contrasts((self.contrasts or {}) | contrasts, normalize)  # type: ignore[misc]

    def emmeans(
        self, marginal_var: Any, by: Any = None, p_adjust: str | None = None, **options: Any
    ) -> Any:
        """As pymer4's, with R's defaults: Tukey's adjustment of pairs, and the link's scale."""
        options.setdefault("type", "link")
        if self.r_model.rclass[0] == "glmerMod":
            options.setdefault("df", float(start_r()["degrees"](self.r_model)[0]))
        method = options.get("contrasts")
        if p_adjust is None:
            p_adjust = start_r()["adjustment"](method)[0] if isinstance(method, str) else "none"
        return super().emmeans(marginal_var, by, p_adjust=p_adjust, **options)  # type: ignore[misc]

    def anova(self, summary: bool = False, **options: Any) -> Any:
        """Type III tests, as in anova.csv. With any of pymer4's options, its own tests."""
        import polars as pl

        if options:
            return super().anova(summary=summary, **options)  # type: ignore[misc]
        names = {"term": "model term", "f": "F_ratio", "p": "p_value"}
        tests = omnibus(self)[["term", "df1", "df2", "f", "p"]]
        self.result_anova = pl.from_pandas(tests.rename(columns=names))
        return self.summary_anova() if summary else None  # type: ignore[attr-defined]

    def _get_params(self, conf_method: str, exponentiate: bool, **options: Any) -> None:
        import polars as pl

        binomial = self.r_model.rclass[0] == "glmerMod"
        if conf_method != ("wald" if binomial else "satterthwaite") or "ci" in options:
            return super()._get_params(conf_method, exponentiate, **options)  # type: ignore[misc]
        # pymer4's would test by z, or work out Satterthwaite's degrees all over again.
        tests = _t_tests(self)[COLUMNS[:8]]
        if exponentiate:
            logs = ["estimate", "ci_low", "ci_high"]
            tests[logs] = np.exp(tests[logs])
            tests["se"] *= tests["estimate"]
        names = ["term", "estimate", "std_error", "conf_low", "conf_high"]
        names += ["z_stat" if binomial else "t_stat", "df", "p_value"]
        self.result_fit = pl.from_pandas(tests.set_axis(names, axis=1))
        self.params = self.result_fit[:, :2]

    def _handle_rfx(self, **options: Any) -> None:
        import polars as pl
        from pymer4.tidystats import coef, ranef, tidy

        if "||" not in self.formula:
            return super()._handle_rfx(**options)  # type: ignore[misc]
        # pymer4's fails here, on intervals for the correlations that || leaves out.
        spread = tidy(self.r_model, effects="ran_pars").drop("effect")
        left_out = pl.col("term").str.starts_with("cor__") & (pl.col("estimate").fill_null(0) == 0)
        no_interval = pl.lit(None, pl.Float64)
        self.ranef_var = spread.filter(~left_out).with_columns(
            conf_low=no_interval, conf_high=no_interval
        )
        self.ranef = ranef(self.r_model, condVar=False)
        self.fixef = coef(self.r_model)
        if isinstance(self.ranef, list):
            groups = _call("group_names", self)
            self.ranef = dict(zip(groups, self.ranef, strict=True))
            self.fixef = dict(zip(groups, self.fixef, strict=True))

    def _get_fit_stats(self) -> None:
        if "|" not in self.formula:
            return super()._get_fit_stats()  # type: ignore[misc]
        vars(self).pop("result_fit_stats", None)  # they take another fit, so they wait to be read

    @cached_property
    def result_fit_stats(self) -> Any:
        """pymer4's own would give REML's AIC to `compare`."""
        from pymer4.tidystats import glance

        return glance(self.r_model).with_columns(**_table("criteria", self).iloc[0])


@cache
def _model_class(name: str) -> type:
    import pymer4.models

    base = getattr(pymer4.models, name)
    return type(name, (_AsInR, base), {"__module__": base.__module__})


@contextmanager
def _quietly() -> Iterator[None]:
    """pymer4 prints all that R says; `status` tells what matters."""
    from rpy2.rinterface_lib.embedded import RRuntimeError

    try:
        with redirect_stdout(io.StringIO()), _threads().limit(limits=1):
            yield
    except RRuntimeError as error:
        cause = " ".join(str(error).split()).rpartition(" : ")[2]  # without R's call
        raise FitError(f"lme4 failed: {cause[:300]}") from None


@cache
def _threads() -> Any:
    """lme4's matrices are small, so that further threads would only wait for each other."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def _showing_time(work: str) -> Iterator[None]:
    """An optimiser cannot say how far it has to go, so a long fit shows a running clock."""
    finished = threading.Event()

    def tick() -> None:
        while not finished.wait(PATIENCE):
            clock.update()

    with tqdm(desc=work, bar_format="{desc}: {elapsed}", delay=PATIENCE, leave=False) as clock:
        threading.Thread(target=tick, daemon=True).start()
        try:
            yield
        finally:
            finished.set()


def fit(
    formula: str,
    data: pd.DataFrame,
    family: Family,
    contrasts: dict[str, str],
    nAGQ: int = 1,
    whole: bool = False,
) -> Any:
    """A fitted pymer4 model; or R's own object, for the families that pymer4 lacks.

    Categorical columns are factors, each with its `contrasts`. Unless the model is wanted `whole`,
    it has only what this module's tables need. The formula is R code, so it must have been checked.
    """
    fitter = partial(start_r()["fit"], kind=family, nAGQ=nAGQ)
    import polars as pl
    from pymer4.tidystats import ensure_r_input
    from rpy2.robjects import ListVector
    from rpy2.robjects.packages import isinstalled

    with _quietly(), _showing_time(f"Fitting {len(data):,} trials"):
        if family in PACKAGES:
            package = PACKAGES[family]
            if not isinstalled(package):
                raise Skipped(f'This model needs an R package: install.packages("{package}").')
            return fitter(formula, _for_r(data), ListVector(contrasts))

        name = "glm" if family == "binomial" else "lm"
        name += "er" if "|" in formula else ""
        frame = pl.from_pandas(data.astype(dict.fromkeys(contrasts, str)))
        model = _model_class(name)(formula, frame, family=family if name[0] == "g" else None)
        model._r_func = ensure_r_input(fitter)  # pymer4 has no argument for lme4's options
        if contrasts:
            model.set_factors({name: list(data[name].cat.categories) for name in contrasts})
            model.set_contrasts(contrasts)
        if whole:
            model.fit()
        else:  # pymer4's residuals and effects of each unit take longer than most fits
            model._initialize()
            model.fitted = True
    return model


def _for_r(data: pd.DataFrame) -> Any:
    from rpy2.robjects import default_converter, pandas2ri

    with (default_converter + pandas2ri.converter).context() as converter:
        return converter.py2rpy(data)


def _call(function: str, model: Any, *arguments: Any) -> Any:
    """One of mixed.R's functions, on a model of pymer4's or of R's."""
    with _quietly():
        return start_r()[function](getattr(model, "r_model", model), *arguments)


def _table(function: str, model: Any, *arguments: Any) -> pd.DataFrame:
    columns = _call(function, model, *arguments)
    return pd.DataFrame({name: list(column) for name, column in columns.items()})


def _t_tests(model: Any) -> pd.DataFrame:
    table = _table("coefficients", model).astype({"df": float})
    margin = stats.t.ppf(0.975, table["df"]) * table["se"]
    table["ci_low"] = table["estimate"] - margin
    table["ci_high"] = table["estimate"] + margin
    table["statistic"] = table["estimate"] / table["se"]
    table["p"] = 2 * stats.t.sf(table["statistic"].abs(), table["df"])
    return table


def status(model: Any) -> tuple[str, str]:
    """What is wrong with a fit, or "ok"; and the details."""
    problems = dict(_call("problems", model).items())
    return "; ".join(problems) or "ok", "; ".join(filter(None, problems.values()))


def coefficients(model: Any) -> pd.DataFrame:
    """The fixed effects under R's names. A fit that is not sound has no p."""
    table = _t_tests(model)
    table["status"], table["detail"] = status(model)
    table["p"] = table["p"].where(table["status"].isin(TESTED))
    return table[COLUMNS]


def failed(status: str, terms: Sequence[str] = ("intercept",)) -> pd.DataFrame:
    """The rows of a fit that could not be made."""
    return pd.DataFrame({"term": terms, "status": status, "detail": ""}).reindex(columns=COLUMNS)


def how_fitted(model: Any) -> dict[str, str]:
    """A fit's `method`, its `optimiser`, and any `remedy` for a failure to converge."""
    return _table("how_fitted", model).iloc[0].to_dict()


def omnibus(model: Any) -> pd.DataFrame:
    """A type III F test of each term."""
    return _table("omnibus", model).astype({"df1": float, "df2": float})


def variances(model: Any) -> pd.DataFrame:
    """The random effects' standard deviations, and their correlations."""
    return _table("variances", model)


def compare(models: Sequence[Any], names: list[str]) -> pd.DataFrame:
    """R's anova() of several models, from the smallest to the largest."""
    from rpy2.robjects import StrVector, r

    return _table("compare", r["list"](*(model.r_model for model in models)), StrVector(names))


def marginal(model: Any, factors: list[str], **options: Any) -> pd.DataFrame:
    """emmeans' table, with our names for its columns."""
    with _quietly():
        table = model.emmeans(factors, **options).to_pandas()
    levels = table.select_dtypes("category").columns
    return table.astype(dict.fromkeys(levels, str)).rename(columns=EMMEANS_COLUMNS)


def terms_of(model: Any) -> pd.DataFrame:
    """Each `coefficient` of a model, with its `term`."""
    return _table("terms_of", model)


def responses(
    model: Any, layout: pd.DataFrame, n: int, seed: int, effects: dict[str, float]
) -> np.ndarray:
    """`n` columns of responses by new raters to new stories, with `effects` for some estimates."""
    from rpy2.robjects import ListVector

    return np.array(_call("responses", model, _for_r(layout), n, seed, ListVector(effects)))


def p_value(model: Any, response: np.ndarray, name: str) -> float:
    """The p that our tables would give a term, or else a coefficient, on other responses."""
    from rpy2.robjects import FloatVector

    try:
        again = _call("refit", model, FloatVector(response))
        if status(again)[0] not in TESTED:
            return np.nan
        tests = omnibus(again) if name in set(terms_of(model)["term"]) else _t_tests(again)
    except FitError:
        return np.nan
    return tests.set_index("term")["p"][name]
