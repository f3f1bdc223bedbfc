"""A figure that follows sliders and menus."""

import base64
import io
from collections.abc import Callable
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.figure import Figure


def explore(draw: Callable[..., Figure], *controls: Any) -> None:
    """Show a figure that is redrawn whenever a slider or menu moves.

    Unlike ``ipywidgets.interact``, it saves the first picture in the notebook, so that a reader
    without a kernel sees something. The figure's label, if it has one, describes that picture.

    Parameters
    ----------
    draw : function
        It takes the controls' values, in order, and returns a matplotlib figure.
    *controls : ipywidgets controls
        Such as ``FloatSlider`` or ``Dropdown``. A slider redraws when its handle is let go.

    Examples
    --------
    >>> import seaborn as sns
    >>> from ipywidgets import IntSlider
    >>> def draw(bins):
    ...     return sns.displot(people, x="rating", bins=bins).figure
    >>> il.explore(draw, IntSlider(7, min=2, max=14, description="Bins"))  # doctest: +ELLIPSIS
    {'text/plain': ...}
    """
    image = ipywidgets.Image(format="png", layout={"max_width": "100%", "object_fit": "contain"})

    def redraw(_: Any = None) -> str:
        figure = draw(*(control.value for control in controls))
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=120, bbox_inches="tight", metadata={"Software": None})
        plt.close(figure)
        image.value = png.getvalue()
        return str(figure.get_label()) or "A still picture of the explorer."

    for control in controls:
        control.style.description_width = "initial"
        control.continuous_update = False  # drawing takes longer than a drag does
        control.observe(redraw, "value")
    still = {"text/plain": redraw(), "image/png": base64.b64encode(image.value).decode()}
    row = ipywidgets.HBox(controls, layout={"flex_flow": "row wrap"})
    live = ipywidgets.VBox([row, image], layout={"align_items": "flex-start"})
    display(live._repr_mimebundle_() | still, raw=True)
