"""Pretrained models by Hugging Face id or folder."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ironylab.errors import StudyError

# The commits that the shipped recordings came from, so that asking again asks the same model.
REVISIONS = {
    "ibm-granite/granite-3.3-8b-instruct": "51dd4bc2ade4059a6bd87649d68aa11e4fb2529b",
    "ibm-granite/granite-3.3-2b-instruct": "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    "HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
}


def load(
    name: str, kind: str, what: str, dtype: str = "float32", **options: Any
) -> tuple[Any, Any]:
    """A tokenizer, and the model of transformers' class `kind`: in 32-bit floats by default."""
    transformers = import_transformers()
    source, revision = _source(name)

    def from_files(offline: bool) -> tuple[Any, Any]:
        where = {"revision": revision, "local_files_only": offline}
        model = getattr(transformers, kind).from_pretrained(source, dtype=dtype, **where, **options)
        return transformers.AutoTokenizer.from_pretrained(source, **where), model.eval()

    if not Path(source).is_dir() and (source.startswith((".", "/", "~")) or source.count("/") > 1):
        raise StudyError(f"Cannot load the local model '{name}': there is no such folder.")
    try:
        if Path(source).is_dir():
            return from_files(offline=True)
        with suppress(OSError, ValueError):  # a model that is already here needs no network
            return from_files(offline=True)
        print(f"Downloading {name} from Hugging Face…", file=sys.stderr, flush=True)
        transformers.logging.enable_progress_bar()
        return from_files(offline=False)
    except Exception as error:  # each library beneath has errors of its own
        cause = _cause(error)
        raise StudyError(f"Cannot load the local model '{name}' as {what}: {cause}.") from error
    finally:
        transformers.logging.disable_progress_bar()


def version(name: str) -> str:
    """The name, with the Hub commit that the weights came from unless it is a folder."""
    source, revision = _source(name)
    find = import_transformers().utils.cached_file
    folder = Path(find(source, "config.json", revision=revision, local_files_only=True)).parent
    return f"{source}@{folder.name}" if folder.parent.name == "snapshots" else name


def _cause(error: BaseException) -> str:
    """An error's first line, and its root's: a wrong name is reported as a failed connection."""
    root = error
    while root.__cause__:
        root = root.__cause__
    said, why = (str(e).strip().split("\n")[0].rstrip(".") or repr(e) for e in [error, root])
    return said if why in said else f"{said} ({why})"


def _source(name: str) -> tuple[str, str]:
    """A folder or an id, and its revision: the one after an @, or else ours, or else the latest."""
    source, _, revision = (name, "", "") if Path(name).is_dir() else name.partition("@")
    return source, revision or REVISIONS.get(source, "main")


def import_transformers() -> Any:
    """The module, kept quiet. If it or torch is missing, the error says how to get them."""
    try:
        import torch  # noqa: F401
        import transformers
    except ImportError:
        raise StudyError(
            "Local models need torch and transformers: install ironylab with its extra, as "
            "ironylab[local]."
        ) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers
