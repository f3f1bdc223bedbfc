"""From people's files, as survey tools write them, to the ratings table."""

from ironylab.readers.exclusions import count_exclusions, exclusion_log, first_rule, note_unchecked
from ironylab.readers.people import read_submissions, to_ratings

__all__ = [
    "count_exclusions",
    "exclusion_log",
    "first_rule",
    "note_unchecked",
    "read_submissions",
    "to_ratings",
]
