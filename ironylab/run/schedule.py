"""Run the steps that are out of date, independent ones side by side."""

import time
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import pairwise
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

from ironylab.errors import Skipped
from ironylab.run.execute import execute, withdraw
from ironylab.run.job import Job


@dataclass
class Run:
    jobs: dict[str, Job]  # by the step's number
    failed_notebooks: Path
    force: bool = False
    spent: float = 0.0
    skipped: dict[str, str] = field(default_factory=dict)  # for what the machine lacks
    done: set[str] = field(default_factory=set)
    ended: SimpleQueue[str | Exception] = field(default_factory=SimpleQueue)

    def carry_out(self, at_once: int) -> None:
        """After a failure, steps under way finish, no other starts, and the error is raised."""
        for number, job in self.jobs.items():
            if job.why_not:
                _say(f"{self._name(number)}: skipped, since {job.why_not}", withdraw(job))
        order = TopologicalSorter({number: job.step.after for number, job in self.jobs.items()})
        live = [number for number, job in self.jobs.items() if job.is_live]
        for earlier, later in pairwise(live):
            order.add(later, earlier)  # they share a budget, and the memory
        order.prepare()
        ready: list[str] = []
        errors: list[Exception] = []
        running = 0
        while running or (order.is_active() and not errors):
            ready += order.get_ready()
            ready.sort(key=lambda n: (not self.jobs[n].step.needs_r, n))  # R's take longest
            while ready and running < at_once and not errors:
                # Ctrl-C does not wait for a daemon, and a kernel ends when its parent does.
                Thread(target=self._attempt, args=[ready.pop(0)], daemon=True).start()
                running += 1
            ended = self.ended.get()
            running -= 1
            if isinstance(ended, Exception):
                errors.append(ended)
            else:
                order.done(ended)
                self.done.add(ended)
        if errors:
            raise errors[0]

    def _attempt(self, number: str) -> None:
        try:
            if not self.jobs[number].why_not:
                self._step(number)
            self.ended.put(number)
        except Exception as error:
            self.ended.put(error)

    def _name(self, number: str) -> str:
        place = list(self.jobs).index(number) + 1
        return f"[{place}/{len(self.jobs)}] {self.jobs[number].step.name}"

    def _step(self, number: str) -> None:
        job, name = self.jobs[number], self._name(number)
        for earlier in job.step.after:
            if self.jobs[earlier].step.name in self.skipped:
                return self._skip(number, f"It reads the results of step {earlier}.")
        notes = None if self.force else job.last_notes()
        if notes is not None:
            return _say(f"{name}: up to date", notes)
        _say(f"{name}: running", [])
        started, limit = time.monotonic(), job.values.get("max_cost")
        try:
            left = None if limit is None else max(0, limit - self.spent)
            outcome = execute(job, self.failed_notebooks, left)
        except Skipped as why:
            return self._skip(number, str(why))
        self.spent += outcome.spent
        _say(f"{name}: done in {time.monotonic() - started:.0f} s", outcome.notes)

    def _skip(self, number: str, why: str) -> None:
        """Another machine may have made the step's results, so they stay, but are not used."""
        self.skipped[self.jobs[number].step.name] = why
        _say(f"{self._name(number)}: skipped. {why}", [])


def _say(line: str, notes: list[str]) -> None:
    print("".join([f"{line}\n", *(f"      note: {note}\n" for note in notes)]), end="", flush=True)
