"""The one list of our column names. Any other name is the user's, for a factor or a kept column."""

# No factor, question about the person or kept column may have one of these.
OUR_COLUMNS = {
    "every rating has such a column": """
        panel kind source rater language story condition task repeat rating missing_reason raw""",
    "the analyses add such a column": "yes signal correct llm",
    "the readers add such a column": "participant entry value low high rule text_fingerprint",
}
# Only real models' ratings have these, so a study of people alone may have such a factor.
CHOSEN = ["mode", "strategy", "prompt", "temperature"]  # by whoever asks; each makes a panel
HOW_ASKED = [*CHOSEN, "model_version"]
# What the exclusion rules see of a submission, beside its facts. A factor may have such a name.
FOR_RULES = """account place answered answered_in_all share_same share_right withdrew screened_out
    rejected"""

# What a file may tell of a sitting, and the other headings that say the same. Such a column may be
# kept, since the user's meaning is ours.
FACTS = {
    "participant": "participant_id participantid subject subject_id subj rater",
    "submission": "submission_id response_id responseid",
    "account": "account_id prolific_pid prolific_id worker_id workerid email",
    "finished": "completed complete",
    "seconds": "duration duration_s duration_sec duration_seconds duration_in_seconds",
    "attention_passed": "attention attention_check passed_attention attention_ok",
    "preview": "",
    "consented": "",
    "list": "",
    "age": "年龄",
    "gender": "sex 性别",
    "language": "lang",
    "source": "",
    "repeat": "",
}


def _why_ours(name: str) -> str:
    for reason, names in OUR_COLUMNS.items():
        if name in names.split():
            return reason
    return ""


def why_no_factor(name: str) -> str:
    """Why a factor cannot have this name, or "" if it can."""
    if name in ("group", "list", "position"):
        return "people's ratings may have such a column"
    return _why_ours(name)


def why_not_kept(name: str) -> str:
    if name in FOR_RULES.split():
        return "the exclusion rules use such a column"
    return _why_ours(name)


def why_no_question(name: str) -> str:
    """The answer to a question about the person becomes a column of people's files."""
    if name in (*FACTS, *" ".join(FACTS.values()).split(), "position", "id"):
        return "a column of that name in people's files is read as ours"
    return why_not_kept(name)
