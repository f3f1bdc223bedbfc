"""Join a student's parts into the variants of a story, by the study's recipes."""

from typing import Any

from ironylab.labs import data, steps
from ironylab.labs.display import page, say
from ironylab.stories import versions_table
from ironylab.stories.build import assemble


def variants(*written: Any) -> dict[str, str]:
    """The text of each condition whose parts have all been written."""
    parts = {"new_line": "\n"}
    for group in (group for group in written if isinstance(group, dict)):
        for name, text in group.items():
            if isinstance(text, str) and text.strip():
                parts[name] = f'"{text.strip()}"' if name.endswith("remark") else text.strip()
    return {
        name: assemble(parts, condition.recipe, " ")
        for name, condition in data.study().conditions.items()
        if parts.keys() >= set(condition.recipe)
    }


def show_variants(grades: Any, cues: Any, mechanisms: Any) -> None:
    """Show a story in every version whose parts are written, with what the baseline lacks marked.

    Parts that were lent from our story are left out of a student's own.

    Parameters
    ----------
    grades, cues, mechanisms : dict
        The parts, by name, from exercises 1.3 to 1.5.

    Examples
    --------
    >>> from ironylab import labs
    >>> labs.show_variants({}, {}, {})  # doctest: +ELLIPSIS
    {...0 of 14 variants are written...}
    """
    written = {"grades": grades, "cues": cues, "mechanisms": mechanisms}
    if steps.is_own_writing("grades", grades):
        written = {n: parts for n, parts in written.items() if steps.is_own_writing(n, parts)}
    found, study = variants(*written.values()), data.study()
    say(f"{len(found)} of {len(study.conditions)} variants are written.")
    page(versions_table(found, study), "\n".join(f"{n}: {text}" for n, text in found.items()))
