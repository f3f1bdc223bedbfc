"""Counterbalanced questionnaire lists."""

from collections import defaultdict
from itertools import combinations, product
from math import lcm

import numpy as np
import pandas as pd

from ironylab.prose import count, listing
from ironylab.study import Study

COLUMNS = ["list", "position", "story", "condition"]


def deal(items: pd.DataFrame, study: Study, seed: int) -> tuple[pd.DataFrame, list[str]]:
    """The lists for these stories and conditions, and whatever keeps them from being balanced."""
    groups = _groups_of_people(study)
    dealt, faults = [], []
    for k, conditions in enumerate(groups):
        own = items.loc[items["condition"].isin(conditions), ["story", "condition"]]
        stories = list(own["story"].unique())
        unwritten = [name for name in conditions if name not in set(own["condition"])]
        if unwritten:
            faults.append(f"no story has a text for {listing(unwritten)}")
        if not stories:
            continue
        if study.lists == "latin" or (not study.lists and len(stories) >= len(conditions)):
            lists, found = _latin_square(own, conditions, seed + k)
            faults += found
        else:
            whole = counterbalance(stories, conditions, seed + k)
            lists = whole.merge(own)
            lacking = len(whole) - len(own)
            if lacking:
                faults.append(
                    f"each list needs every condition once, and {lacking} of the texts are missing"
                )
        # Dealt in turn, the lists go to one group after another.
        dealt.append(lists.assign(list=lists["list"] * len(groups) + k))
    lists = pd.concat(dealt).sort_values("list", kind="stable", ignore_index=True)
    lists["list"] = lists["list"].rank(method="dense").astype(int)
    return lists.assign(position=lists.groupby("list").cumcount() + 1)[COLUMNS], faults


def _groups_of_people(study: Study) -> list[list[str]]:
    """The conditions that each group meets. One that has no levels is for everyone."""
    groups = []
    for levels in product(*(study.factors[name] for name in study.between)):
        met = []
        for name, condition in study.conditions.items():
            if not condition.levels or tuple(map(condition.levels.get, study.between)) == levels:
                met.append(name)
        groups.append(met)
    return groups


def _latin_square(
    items: pd.DataFrame, conditions: list[str], seed: int
) -> tuple[pd.DataFrame, list[str]]:
    """Every story once in each list. Stories that have the same conditions rotate through them."""
    sets = defaultdict(list)  # the stories, by the conditions that they have
    for story, has in items.groupby("story", sort=False)["condition"]:
        sets[tuple(name for name in conditions if name in set(has))].append(story)
    faults = _faults(sets)

    rng = np.random.default_rng(seed)
    turns = []
    for names, stories in sets.items():
        turns += [(str(story), names) for story in rng.permutation(stories)]
    sizes = map(len, sets)
    rows = []
    for number in range(max(sizes) if faults else lcm(*sizes)):
        for turn in rng.permutation(len(turns)):
            story, names = turns[turn]
            rows.append((number, story, names[(turn + number) % len(names)]))
    return pd.DataFrame(rows, columns=["list", "story", "condition"]), faults


def _faults(sets: dict[tuple[str, ...], list[str]]) -> list[str]:
    """Why these sets of stories make no Latin square: they overlap, or else are too small."""
    overlaps = []
    for less, more in combinations(sorted(sets, key=lambda names: len(sets[names])), 2):
        if set(less) & set(more):
            overlaps.append(
                f"{listing(sets[less], 3)} must have either the same conditions as {sets[more][0]} "
                f"or none of them, and the difference is {listing(sorted(set(less) ^ set(more)))}"
            )
    return overlaps or [
        f"a Latin square of {listing(names)} needs {count(len(names), 'story', 'stories')} or "
        f"more, and has {len(stories)}"
        for names, stories in sets.items()
        if len(stories) < len(names)
    ]


def counterbalance(stories: list[str], conditions: list[str], seed: int) -> pd.DataFrame:
    """As many lists as stories: each item in one list, and each condition once in every list.

    Conditions are dealt in blocks, each from its own Latin square, so a block shows a story at
    most once. A story that a list repeats comes back only after every other story has been read.
    """
    rng, n = np.random.default_rng(seed), len(stories)
    shuffled = [conditions[i] for i in rng.permutation(len(conditions))]
    blocks = [shuffled[start : start + n] for start in range(0, len(shuffled), n)]
    squares = [rng.permutation(n)[(rng.permutation(n)[:, None] + np.arange(n)) % n] for _ in blocks]
    rows = []
    for number in range(n):
        shown: dict[int, list[str]] = {story: [] for story in rng.permutation(n)}
        for block, square in zip(blocks, squares, strict=True):
            for condition, story in zip(block, square[number], strict=False):
                shown[story].append(condition)
        order = sorted(shown, key=lambda story: -len(shown[story]))
        for versions in shown.values():
            rng.shuffle(versions)
        trials = [(s, shown[s][i]) for i in range(len(blocks)) for s in order if i < len(shown[s])]
        rows += [(number + 1, i + 1, stories[s], c) for i, (s, c) in enumerate(trials)]
    return pd.DataFrame(rows, columns=COLUMNS)
