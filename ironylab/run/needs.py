"""What a step may need, and whether a study has it."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ironylab.study import Study

# The last two are needs of the machine. A notebook that finds one lacking raises `Skipped`.
type Need = Literal[
    "texts",
    "our_stories",
    "models",
    "real_models",
    "people",
    "validation",
    "answer_key",
    "factors",
    "no_factors",
    "papers_design",
    "r",
    "public_data",
]


def why_not(needs: Iterable[Need], design: Study, settings: Mapping[str, Any]) -> str:
    """Why a step with these needs does not apply to the study; empty if it does."""
    given = {name for name, value in settings.items() if value}
    texts = design.has_stories or "stimuli" in given
    simulated = texts and "no_simulation" not in given
    recorded = texts and bool(design.recorded)
    simulated_people = simulated and not given & {"humans", "group_by"}

    lacking: dict[Need, str] = {}
    if not texts:
        lacking["texts"] = "the design names no stories"
    if not design.edition or "stimuli" in given:
        lacking["our_stories"] = "the stories are not one of our editions"
    if not (given & {"model", "model_ratings"} or recorded):
        lacking["real_models"] = "there are no models (--model, --model-ratings)"
        if not simulated:
            lacking["models"] = lacking["real_models"]
    if not ("humans" in given or simulated_people):
        lacking["people"] = "there are no people (--humans)"
    if not design.grades:
        lacking["validation"] = "the design has no graded conditions"
    elif not ("validation" in given or simulated_people):
        lacking["validation"] = "there are no ratings of valence (--validation)"
    if not design.keyed:
        lacking["answer_key"] = "the design has no answer key"
    if design.factors:
        lacking["no_factors"] = "the design has factors"
    else:
        lacking["factors"] = "the design has no factors"
    if not design.is_papers:
        lacking["papers_design"] = "the design is not the paper's"

    for need in needs:
        if need in lacking:
            return lacking[need]
    return ""
