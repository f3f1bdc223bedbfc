"""Asking language models: prompts, calls, the response log and its parser."""

from ironylab.llm.prompts import load_prompts, read_prompts
from ironylab.llm.session import open_session
from ironylab.llm.study_calls import rate_stories

__all__ = ["load_prompts", "open_session", "rate_stories", "read_prompts"]
