"""Indirect speech acts, by the method of Orsini & Brunato's INDIR-IT: docs/indirect-speech.md."""

from ironylab.outside.indirect.files import read_materials
from ironylab.outside.indirect.lists import arrange
from ironylab.outside.indirect.measures import agreement, correlations, follows_context
from ironylab.outside.indirect.people import means

__all__ = ["agreement", "arrange", "correlations", "follows_context", "means", "read_materials"]
