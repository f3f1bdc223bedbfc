"""The texts that raters read: reading them, putting them together, and checking them."""

from ironylab.stories.build import build_texts, deal_lists
from ironylab.stories.checks import blind_labels, check_texts
from ironylab.stories.stimuli import fingerprint, in_language, repeated_rows, unanalysed_texts
from ironylab.stories.textdiff import versions_table

__all__ = [
    "blind_labels",
    "build_texts",
    "check_texts",
    "deal_lists",
    "fingerprint",
    "in_language",
    "repeated_rows",
    "unanalysed_texts",
    "versions_table",
]
