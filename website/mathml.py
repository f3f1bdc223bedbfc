"""A Sphinx extension that writes formulas as MathML, which a browser draws with no script."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx


def mathml(tex: str, display: bool) -> str:
    fence = "$$" if display else "$"
    command = [
        str(Path(sys.executable).with_name("pandoc")),  # the environment need not be active
        "--from=markdown",
        "--to=html",
        "--math-method=mathml",
        "--fail-if-warnings",
    ]
    # Where a device has no font for maths, a superscript prime floats far above its letter.
    formula = fence + tex.strip().replace("d'", r"d\text{′}") + fence
    html = subprocess.check_output(command, input=formula, encoding="utf-8")
    return html.strip().removeprefix("<p>").removesuffix("</p>")


def write_formula(translator: Any, node: nodes.Element) -> None:
    translator.body.append(mathml(node.astext(), display=isinstance(node, nodes.math_block)))
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_formula, None), (write_formula, None))
