"""A figure as PGF commands, to stand inside a LaTeX file and use that file's own fonts.

matplotlib's own PGF backend runs LaTeX to measure text. This one needs no TeX: it measures with
matplotlib's fonts, and anchors each text so that a small difference in width does no harm.
"""

from __future__ import annotations

import math
import re
from typing import Any

from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Transform

from symbayes.kernel.errors import Unsupported
from symbayes.printing.escape import escape
from symbayes.printing.maths.typed import settable, vetted

_DPI = 72
_COMMANDS = {Path.MOVETO: "moveto", Path.LINETO: "lineto", Path.CURVE4: "curveto"}
_COMMANDS |= {Path.CURVE3: "quadraticcurveto"}


def as_pgf(figure: Figure) -> str:
    figure.set_dpi(_DPI)
    width, height = figure.get_size_inches() * _DPI
    renderer = _Renderer(width, height)
    figure.draw(renderer)
    frame = rf"\pgfpathrectangle{{\pgfpointorigin}}{_point(width, height)}"
    lines = [frame + r"\pgfusepath{use as bounding box}\pgfsetroundjoin", *renderer.lines]
    return "\n".join([r"\begin{pgfpicture}", *lines, r"\end{pgfpicture}"])


def _point(x: float, y: float) -> str:
    return rf"{{\pgfqpoint{{{x:.2f}bp}}{{{y:.2f}bp}}}}"


def _colour(use: str, rgba: Any) -> str:
    mix = ",".join(f"{part:.3g}" for part in rgba[:3])
    opacity = rf"\pgfset{use}opacity{{{rgba[3]:.2f}}}" if len(rgba) > 3 and rgba[3] < 1 else ""
    return rf"\definecolor{{ink}}{{rgb}}{{{mix}}}\pgfset{use}color{{ink}}{opacity}"


def _latex(text: str, *, is_maths: bool) -> str:
    if not is_maths:
        return escape(text)
    pieces = re.split(r"(?<!\\)\$", text.replace(r"\mathdefault", ""))
    return "".join(
        f"${settable(vetted(x))}$" if k % 2 else escape(x.replace(r"\$", "$"))
        for k, x in enumerate(pieces)
    )


class _Renderer(RendererBase):
    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.size = width, height
        self.lines: list[str] = []

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.size

    def draw_image(self, *_: Any, **__: Any) -> None:
        raise Unsupported("a figure in a LaTeX file cannot hold a bitmap", "Write a PDF instead.")

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        is_stroked = gc.get_linewidth() > 0 and gc.get_rgb()[3] > 0
        is_filled = rgbFace is not None and (len(rgbFace) < 4 or rgbFace[3] > 0)
        far = 4 * max(self.size)  # TeX cannot count much further
        segments = []
        for points, code in path.iter_segments(transform, simplify=False):
            pairs = points.clip(-far, far).reshape(-1, 2)
            arguments = "".join(_point(x, y) for x, y in pairs)
            is_end = code == Path.CLOSEPOLY
            segments.append(
                r"\pgfpathclose" if is_end else rf"\pgfpath{_COMMANDS[code]}{arguments}"
            )
        if not segments or not (is_stroked or is_filled):
            return
        opening = r"\begin{pgfscope}"
        if (box := gc.get_clip_rectangle()) is not None:
            corners = _point(box.x0, box.y0) + _point(box.width, box.height)
            opening += rf"\pgfpathrectangle{corners}\pgfusepath{{clip}}"
        if is_filled:
            opening += _colour("fill", rgbFace)
        if is_stroked:
            opening += _colour("stroke", gc.get_rgb())
            opening += rf"\pgfsetlinewidth{{{gc.get_linewidth():.2f}bp}}"
            dashes: Any = gc.get_dashes()[1]
            if dashes is not None:
                opening += rf"\pgfsetdash{{{''.join(f'{{{x:.2f}bp}}' for x in dashes)}}}{{0bp}}"
        use = ",".join(["fill"] * bool(is_filled) + ["stroke"] * bool(is_stroked))
        self.lines += [opening, *segments, rf"\pgfusepath{{{use}}}\end{{pgfscope}}"]

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Text | None = None,
    ) -> None:
        side = mtext.get_horizontalalignment() if mtext is not None and not angle else "center"
        width = self.get_text_width_height_descent(s, prop, ismath)[0]
        along = width * {"left": 0, "center": 0.5, "right": 1}[side]
        turn = math.radians(angle)
        at = _point(x + along * math.cos(turn), y + along * math.sin(turn))
        anchor = "base" if side == "center" else f"base,{side}"
        size = 0.92 * prop.get_size_in_points()  # Computer Modern is wider than what was measured
        font = rf"\fontsize{{{size:.1f}}}{{{size:.1f}}}\selectfont"
        font += r"\itshape" * (prop.get_style() != "normal")
        font += r"\bfseries" * (prop.get_weight() in ("bold", 700))
        colour = rf"\color[rgb]{{{','.join(f'{part:.3g}' for part in gc.get_rgb()[:3])}}}"
        words = _latex(s, is_maths=bool(ismath))
        self.lines.append(rf"\pgftext[{anchor},at={at},rotate={angle:g}]{{{font}{colour}{words}}}")
