"""How far a collection has come, for the researcher's terminal."""

import itertools
from collections import Counter

from ironylab.survey.store import Store


def headline(store: Store) -> str:
    sittings = store.snapshot()
    stages = Counter(sitting.stage for sitting in sittings)
    careless = sum(s.stage == "finished" and s.attention_passed is False for s in sittings)
    stages["withdrawn"] += store.withdrawals
    parts = [f"{stages['finished']} finished"]
    if careless:
        parts[0] += f" ({careless} with a failed attention check)"
    parts += [f"{stages[s]} {s}" for s in ("under way", "silent", "withdrawn") if stages[s]]
    line = ", ".join(parts) + "."
    if store.unknown:
        line += f" {len(store.unknown)} came back whom this log does not have: is --out as before?"
    return line


def tally(store: Store) -> str:
    """The headline, and how many have finished each list and each condition."""
    lists = store.survey["lists"]
    conditions = {page["condition"] for pages in lists.values() for page in pages}
    by_list = {f"list {number}": 0 for number in lists}
    by_condition = dict.fromkeys(sorted(conditions), 0)
    for sitting in store.snapshot():
        if sitting.stage == "finished":
            by_list[f"list {sitting.list}"] += 1
            for condition in {page["condition"] for page in sitting.pages.values()}:
                by_condition[condition] += 1
    return "\n".join([headline(store), *_columns(by_list), *_columns(by_condition)])


def _columns(counts: dict[str, int]) -> list[str]:
    """As many columns as fit in 100 characters."""
    width = max(map(len, counts))
    cells = [f"    {name:{width}}{n:4}" for name, n in counts.items()]
    return ["".join(row) for row in itertools.batched(cells, max(1, 100 // len(cells[0])))]
