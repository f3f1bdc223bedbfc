"""From a notebook's parameters to who is asked, how patiently, at what cost and into which log."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ironylab.arguments import as_list
from ironylab.errors import DryRun, StudyError, note
from ironylab.files.jsonl import Entry
from ironylab.files.project import RECORDED, ROOT
from ironylab.llm import cost, provider, query
from ironylab.llm.log import ResponseLog
from ironylab.llm.presets import Preset, resolve, retirement_note
from ironylab.llm.prompts import Call
from ironylab.prose import count, listing
from ironylab.study import Model

NOT_ASKED, FAILED = "not asked", "call failed"


@dataclass
class Session:
    """Models by rater name, with their complete settings, and the folder of their logs."""

    models: dict[str, Model]
    folder: Path
    live: bool = True  # false in a replay, which calls nothing
    named: bool = True  # false where the models are the recorded ones
    patience: query.Patience = field(default_factory=query.Patience)
    budget: cost.Budget | None = None
    dry_run: bool = False
    # Those of a session that names no model, and so replays whichever a design lists.
    replay_settings: dict[str, Any] | None = None
    _logs: dict[str, ResponseLog] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # presets that did not answer, and why

    def ask(self, calls: list[Call]) -> None:
        """Make the calls that the logs cannot answer. A dry run ends here, with its estimate."""
        if self.dry_run:
            priced = self.models if self.live else {}
            raise DryRun(cost.describe(cost.estimate(calls, priced, self.folder)))
        if not self.live:
            return
        reasoning = [rater for rater, spec in self.models.items() if spec.reasons]
        presets = [rater for rater, spec in self.models.items() if isinstance(spec, Preset)]
        try:
            logs, gone = query.ask(
                calls, self.folder, self.patience, self.budget, reasoning, presets
            )
        finally:
            if self.budget:
                note(f"This step has spent ${self.budget.spent:.4f}.", spent=self.budget.spent)
        self._logs |= logs
        for rater, why in gone.items():
            if rater not in self.left_out:
                note(f"Calls to {rater} were skipped. {why}", unfinished=True)
        self.left_out |= gone
        self._explain_failures(calls)

    def _explain_failures(self, calls: list[Call]) -> None:
        """Say what went wrong with each model's calls, in the provider's words if it gave any."""
        reasons: dict[str, Counter[str]] = defaultdict(Counter)
        for call in calls:
            if self.lacks(call) and call.rater not in self.left_out:
                reasons[call.rater][self.log(call).what_failed(call) or NOT_ASKED] += 1
        for rater, counted in reasons.items():
            kinds = listing((f"{why} ({n:,})" for why, n in counted.most_common()), 3)
            note(
                f"{count(counted.total(), 'call')} to {rater} brought no answer, and the next run "
                f"asks again: {kinds}.",
                unfinished=True,
            )

    def entry(self, call: Call) -> Entry | None:
        """The logged reply to a call, if it has one."""
        return self.log(call).answers.get(call.key)

    def reply(self, call: Call) -> dict[str, Any] | None:
        return (self.entry(call) or {}).get("reply")

    def why_missing(self, call: Call) -> str:
        failed = call.key in self.log(call).failures
        return FAILED if failed or call.rater in self.left_out else NOT_ASKED

    def lacks(self, call: Call) -> bool:
        return self.log(call).lacks(call)

    def log(self, call: Call) -> ResponseLog:
        """The log of the model to which a call goes."""
        model = call.request["model"]
        if model not in self._logs:
            self._logs[model] = ResponseLog(self.folder, model)
        return self._logs[model]


def open_session(
    model: Sequence[str] = (),
    logs: str | Path = ROOT / "data" / "responses",
    *,
    presets: Mapping[str, Model] = {},
    recorded: Sequence[str] | None = None,
    recordings: Path = RECORDED,
    record: bool = False,
    temperature: float = 0.0,
    settings: Mapping[str, Any] = {},
    api_base: str = "",
    concurrency: int = 8,
    retries: int = 5,
    timeout: float = 120,
    dry_run: bool = False,
    max_cost: float | None = None,
    price: Sequence[float] = (),
) -> Session:
    """Say which models are asked, with what settings, and where their replies are logged.

    Nothing is called yet. With no `model`, the session replays recorded answers.

    Parameters
    ----------
    model : list of str, optional
        litellm names, presets, sets of presets, or ``local/<Hugging Face id or folder>``.
    logs : str or Path, optional
        The folder of those models' response logs.
    presets : dict, optional
        A design's own ``models``, beside those of ``data/models.yml``.
    recorded : list of str, optional
        The models to replay when `model` is empty. By default, all that the design lists.
    recordings : Path, optional
        The folder of the recorded models' logs.
    record : bool, optional
        Ask the recorded models whatever their logs lack.
    temperature : float, optional
        It is dropped for a model that takes none, as many that reason do not.
    settings : dict, optional
        Further litellm arguments, such as ``{"max_tokens": 2000}``.
    api_base : str, optional
        The server, if not the provider's own.
    concurrency, retries, timeout : optional
        Calls in flight at once; further tries after a passing failure; seconds for one call.
    dry_run : bool, optional
        Stop before the first call, with an estimate of the calls, tokens and cost.
    max_cost : float, optional
        The most dollars that the session may spend.
    price : two floats, optional
        Dollars for a million tokens in and out, in place of the listed ones.

    Returns
    -------
    Session
        Its ``models`` are keyed by their names as raters, and ``live`` is false in a replay.

    Examples
    --------
    >>> from ironylab import llm
    >>> session = llm.open_session(recorded=["local/HuggingFaceTB/SmolLM3-3B"])
    >>> list(session.models), session.live
    (['SmolLM3-3B'], False)
    """
    if len(price) not in (0, 2):
        raise StudyError("price is two numbers: dollars for a million tokens in, and out.")
    names = as_list(model)
    defaults = {"temperature": float(temperature)}
    models = with_settings(resolve(names or list(recorded or ()), presets), defaults, settings)
    if names:
        for spec in models.values():
            spec.settings = query.live_settings(spec.model, api_base, spec.settings)
            usual = provider.at_its_tier(spec.price, spec.model, spec.settings)
            spec.price = (price[0], price[1]) if price else usual
        retired = retirement_note(models)
        if retired:
            note(retired)
    return Session(
        models,
        Path(logs).expanduser() if names else recordings,
        live=bool(names) or record,
        named=bool(names),
        patience=query.Patience(concurrency, retries, timeout),
        budget=cost.Budget(max_cost, models) if names and max_cost is not None else None,
        dry_run=dry_run,
        replay_settings=None if names or recorded is not None else defaults | dict(settings),
    )


def with_settings(
    models: Mapping[str, Model], defaults: Mapping[str, Any], given: Mapping[str, Any] = {}
) -> dict[str, Model]:
    """Copies of the models. A model's own settings come before the defaults, and `given` first."""
    return {
        rater: spec.model_copy(update={"settings": {**defaults, **spec.settings, **given}})
        for rater, spec in models.items()
    }
