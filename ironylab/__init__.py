"""How people and language models judge irony: the library, as docs/library.md describes it."""

import sys

# A hand-out's copy is not installed, so nothing else checks this before a syntax error would.
if sys.version_info < (3, 12):  # noqa: UP036
    raise ImportError(
        f"ironylab needs Python 3.12 or later, and this is {sys.version.split()[0]}. Install a "
        "newer one from python.org, delete any .venv, and follow README.md again."
    )

import lazy_loader

# __init__.pyi lists the names. Each is imported when it is first used, so that `import ironylab`
# is instant, and editors can still complete it.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
