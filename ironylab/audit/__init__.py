"""The numbers that Guo et al. print, checked against one another and against collected answers."""

from ironylab.audit.checks import check_numbers, check_p
from ironylab.audit.counts import recover_counts
from ironylab.audit.replication import replicate

__all__ = ["check_numbers", "check_p", "recover_counts", "replicate"]
