"""A Hugging Face model that serves several conversations in one pass, and reads no prefix twice.

On a CPU, a pass over a few tokens costs several times as much for each as a long one, since the
time goes into fetching the weights. So the new tokens of all waiting conversations are laid end to
end, without padding, and only attention is done for each apart, over its own keys and values.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers

from ironylab.llm import weights

WORTH_WAITING = 4  # tokens: with this many in common, one conversation reads them for the others
FULL_PASS = 128  # tokens: a longer pass is no faster for each, and needs more memory


@dataclass(eq=False)
class Memory:
    """The tokens that a conversation has read, and each layer's keys and values for them.

    These lie in pieces that never change, so that a prefix is held once for all who share it.
    """

    tokens: list[int] = field(default_factory=list)
    layers: dict[Any, list[torch.Tensor]] = field(default_factory=dict)

    def write(self, layer: Any, start: int, new: torch.Tensor) -> torch.Tensor:
        """Store keys and values (2, heads, tokens, width) from `start` on, and return all."""
        # A copy, or it would keep the whole pass's keys and values alive.
        self.layers[layer] = [*_first(self.layers.get(layer, []), start), new.clone()]
        return torch.cat(self.layers[layer], 2)

    def borrow(self, other: "Memory", length: int) -> None:
        """Take over the first `length` tokens of a memory, which may be this one."""
        self.layers = {layer: _first(pieces, length) for layer, pieces in other.layers.items()}
        self.tokens = other.tokens[:length]


def _first(pieces: list[torch.Tensor], length: int) -> list[torch.Tensor]:
    kept = []
    for piece in pieces:
        if length > 0:
            kept.append(piece if piece.shape[2] <= length else piece[:, :, :length])
        length -= piece.shape[2]
    return kept


@dataclass(eq=False)
class _Job:
    memory: Memory
    tokens: list[int]
    last: int
    start: int = 0
    scores: Future = field(default_factory=Future)


class Engine:
    """It computes in 32-bit floats, in which sharing changes a log-probability by under 0.001."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self._memories: list[Memory] = []
        self._in_use: list[Memory] = []
        self._waiting: list[_Job] = []
        self._turn = threading.Condition()
        self._worker = ThreadPoolExecutor(1)  # torch keeps a team of threads for each caller
        self._worker.submit(weights.prepare, model).result()
        self.shares = self._worker.submit(self._can_share).result()

    @contextmanager
    def conversation(self) -> Iterator[Memory]:
        with self._turn:
            memory = next((m for m in self._memories if m not in self._in_use), None) or Memory()
            self._memories += [memory] * (memory not in self._memories)
            self._in_use.append(memory)
        try:
            yield memory
        finally:
            with self._turn:
                self._in_use.remove(memory)
                self._turn.notify_all()

    def log_probabilities(self, memory: Memory, tokens: list[int], last: int = 1) -> torch.Tensor:
        """Log-probabilities of the token that follows each of the `last` final positions."""
        if not self.shares:
            return self._worker.submit(self._plain, tokens, last).result()
        job = _Job(memory, list(tokens), last)
        with self._turn:
            self._waiting.append(job)
            while not job.scores.done():
                if len(self._waiting) < len(self._in_use):
                    self._turn.wait()
                else:
                    self._worker.submit(self._serve).result()
                    self._turn.notify_all()
        return job.scores.result()

    @torch.inference_mode()
    def _serve(self) -> None:
        jobs = self._waiting
        try:
            jobs = self._next_jobs()
            for job, scores in zip(jobs, self._together(jobs), strict=True):
                job.scores.set_result(scores)
        except Exception as error:
            for job in jobs:
                job.scores.set_exception(error)
        self._waiting = [job for job in self._waiting if job not in jobs]

    def _next_jobs(self) -> list[_Job]:
        jobs: list[_Job] = []
        for job in self._waiting:
            wanted = job.tokens[: -job.last]
            if job.memory.tokens != wanted:  # equal when it has just read all but the last tokens
                known = {m: common_length(wanted, m.tokens) for m in [job.memory, *self._memories]}
                best = max(known, key=known.__getitem__)
                coming = max((common_length(wanted, other.tokens) for other in jobs), default=0)
                if coming >= known[best] + WORTH_WAITING:
                    continue
                job.memory.borrow(best, known[best])
            job.start = len(job.memory.tokens)
            jobs.append(job)
            if sum(len(each.tokens) - each.start for each in jobs) >= FULL_PASS:
                break
        return jobs

    def _together(self, jobs: list[_Job]) -> tuple[torch.Tensor, ...]:
        tokens, positions, ends = list[int](), list[int](), list[int]()
        for job in jobs:
            tokens += job.tokens[job.start :]
            positions += range(job.start, len(job.tokens))
            ends += range(len(tokens) - job.last, len(tokens))
        logits = self.model(
            torch.tensor([tokens]),
            position_ids=torch.tensor([positions]),
            use_cache=False,
            logits_to_keep=torch.tensor(ends),
            jobs=jobs,
        ).logits[0]
        for job in jobs:
            job.memory.tokens = job.tokens
        return logits.log_softmax(-1).split([job.last for job in jobs])

    @torch.inference_mode()
    def _plain(self, tokens: list[int], last: int) -> torch.Tensor:
        return self.model(torch.tensor([tokens]), use_cache=False).logits[0, -last:].log_softmax(-1)

    @torch.inference_mode()
    def _can_share(self) -> bool:
        """Whether this architecture gives the same scores our way. If not, it is run plainly."""
        own_attention = self.model.config._attn_implementation
        probe = list(range(10, 18))
        expected = self._plain(probe, 1)
        transformers.AttentionInterface.register("ironylab", _attend)
        try:
            self.model.set_attn_implementation("ironylab")
            memory = Memory()
            self._together([_Job(memory, probe[:5], 1)])
            found = self._together([_Job(Memory(), probe[::-1], 1), _Job(memory, probe, 1, 5)])[1]
            if torch.allclose(found, expected, atol=1e-3):
                return True
        except Exception:  # each architecture objects in its own way
            pass
        self.model.set_attn_implementation(own_attention)
        return False


def _attend(
    layer: Any, query: Any, key: Any, value: Any, _mask: Any, jobs: list[_Job], **options: Any
) -> tuple[torch.Tensor, None]:
    """Causal attention within each conversation, in the form that transformers asks for."""
    sizes = [len(job.tokens) - job.start for job in jobs]
    window = options.get("sliding_window")
    pieces = zip(jobs, query.split(sizes, 2), torch.cat([key, value]).split(sizes, 2), strict=True)
    outputs = []
    for job, asking, new in pieces:
        held = job.memory.write(layer, job.start, new)
        mask = None
        if asking.shape[2] > 1 or window:
            mask = torch.ones(asking.shape[2], held.shape[2], dtype=torch.bool).tril(job.start)
            mask = mask.triu(job.start - window + 1) if window else mask
        outputs.append(
            torch.nn.functional.scaled_dot_product_attention(
                asking, held[:1], held[1:], mask, scale=options.get("scaling"), enable_gqa=True
            )
        )
    return torch.cat(outputs, 2).transpose(1, 2), None


def common_length(a: list[int], b: list[int]) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((i for i, (x, y) in pairs if x != y), min(len(a), len(b)))
