"""How people and language models judge irony: the library, as docs/library.md describes it.

`__init__.pyi` lists the names. Each is imported when it is first used, so that `import ironylab`
is instant, and editors can still complete it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
