"""A declared figure: drawn, restyled, and saved in the form that a sheet needs."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from threading import RLock
from typing import TYPE_CHECKING, Any

from symbayes.api.model import Model, placed
from symbayes.classroom.exhibits.plots import plot
from symbayes.classroom.exhibits.trees import tree
from symbayes.classroom.sheets.extras import require
from symbayes.kernel.errors import InputError
from symbayes.language.problems.exhibits import Exhibit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Restyle = Callable[["Figure"], object]
WIDTH = 5.9  # inches

_lock = RLock()  # matplotlib's settings are shared by all threads


@contextmanager
def styled(style: Mapping[str, Any]) -> Iterator[None]:
    """The house style and then the caller's, whatever the user's own matplotlibrc says."""
    require("matplotlib", "plot", "figures")
    import matplotlib.style

    from symbayes.classroom.exhibits.draw import STYLE

    try:
        own: Any = matplotlib.RcParams(style)
    except (KeyError, ValueError) as error:
        raise InputError(f"the style is not one that matplotlib knows: {error.args[0]}") from None
    with _lock, matplotlib.style.context(["default", STYLE, own]):
        yield


def figure(model: Model, exhibit: Exhibit, digits: int, width: float = WIDTH) -> Figure:
    """Call this inside `styled`."""
    from symbayes.classroom.exhibits.draw import draw

    with placed(exhibit.place):
        return draw(tree(model, exhibit, digits) if exhibit.levels else plot(model, exhibit), width)


def saved(drawn: Figure, form: str) -> bytes:
    """As pgf, svg or png, with nothing in it that changes from run to run."""
    from symbayes.classroom.exhibits.lettering import choose_fonts
    from symbayes.classroom.exhibits.pgf import as_pgf

    choose_fonts(drawn)
    if form == "pgf":
        return as_pgf(drawn).encode()
    out = io.BytesIO()
    unsigned = dict.fromkeys(
        ["Date", "Creator", "Format", "Type"] if form == "svg" else ["Software"]
    )
    drawn.savefig(out, format=form, dpi=200, metadata=unsigned)
    return out.getvalue()
