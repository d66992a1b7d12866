"""Corrupted and forged steps: the kernel must reject each."""

from dataclasses import replace

import pytest
import sympy

from symbayes.kernel import terms
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.values import Span
from symbayes.kernel.derivation import Step
from symbayes.kernel.errors import Rejected
from symbayes.kernel.functions import Series
from symbayes.kernel.rules.elimination.eliminate import Eliminate
from symbayes.kernel.rules.elimination.moves import Integrate, Introduce, Piece, SolveFor, SumOut
from symbayes.kernel.rules.elimination.pieces import check_pieces
from symbayes.kernel.terms import ONE, Table, call, num
from tests.kernel.forging import ending_in, first, link, reject, reject_step
from tests.oracles.derivations import (
    solved,
    swapped,
)


@pytest.mark.parametrize(
    ("name", "kind", "corrupt"),
    [
        ("network", Eliminate, lambda t: t * 2),
    ],
)
def test_a_wrong_line(name, kind, corrupt):
    reject_step(name, kind, after=corrupt)


@pytest.mark.parametrize(
    ("name", "kind", "corrupt"),
    [
        ("network", SumOut, lambda m: replace(m, inputs=m.inputs[1:])),
        ("network", SumOut, lambda m: replace(m, members=call("set", ONE))),
        ("sum", SolveFor, lambda m: replace(m, value=m.value + 1)),
        ("total", Introduce, lambda m: replace(m, meaning=m.meaning + 1)),
        ("total", Introduce, lambda m: replace(m, members=call("range", ONE, num(3)))),
        ("family", Piece, lambda p: replace(p, high=p.high / 2)),
        ("family", Piece, lambda p: replace(p, low=p.low - 1)),
        ("family", Piece, lambda p: replace(p, parameters=(*p.parameters[:-1], p.high + 8))),
        ("family", Piece, lambda p: replace(p, identity="gamma")),
        ("family", Piece, lambda p: replace(p, identity="by-inspection")),
        ("family", Piece, lambda p: replace(p, body=2 * p.body)),
        ("family", Piece, lambda p: replace(p, identity="diverges")),
        ("quantile", Piece, lambda p: replace(p, change="minus")),
        ("series", Piece, lambda p: replace(p, low=p.low + 1)),
        ("region", Piece, lambda p: replace(p, parameters=(p.parameters[0], 2 * p.parameters[1]))),
        ("line", Piece, lambda p: replace(p, parameters=p.parameters[:1])),
    ],
)
def test_a_wrong_witness(name, kind, corrupt):
    old = first(name, kind)
    reject(name, swapped(solved(name)[0], old, corrupt(old)))


@pytest.mark.parametrize("name", ["network", "dice"])
@pytest.mark.parametrize("fault", ["doubled", "claimed zero"])
def test_a_wrong_cell_of_an_eliminated_table(name, fault):
    """The table is changed wherever it is used, and the derivation stops at its first use."""
    lemma, step = link(name, Eliminate)
    move = next(m for m in reversed(step.rule.moves) if isinstance(m.output, Table))
    (key, cell), *rest = move.output.cells.items()
    cells = dict(rest if fault == "claimed zero" else [(key, 2 * cell), *rest])
    table = replace(move.output, cells=cells)
    after = terms.replace(step.after, {move.output: table})
    reject(name, ending_in(name, lemma, step, Step(swapped(step.rule, move.output, table), after)))


@pytest.mark.parametrize("change", [lambda p: p[1:], lambda p: p[:-1], lambda p: (*p, p[0])])
def test_a_missing_or_repeated_piece_of_a_region(change):
    move = first("pieces", Integrate, lambda m: len(m.pieces.get((), ())) > 1)
    corrupted = replace(move, pieces={(): change(move.pieces[()])})
    reject("pieces", swapped(solved("pieces")[0], move, corrupted))


def test_a_divergence_over_an_empty_range():
    x, zero, one = sympy.Symbol("x"), sympy.S.Zero, sympy.S.One
    honest = Piece(one, zero, one, one, one, "antiderivative", (one, x))
    empty = Piece(one, zero, zero, 1 / x**2, sympy.oo, "diverges", (zero,))
    assert check_pieces([honest], one, x, Span(zero, one, True, True), Assumptions()) == 1
    with pytest.raises(Rejected, match="empty"):
        check_pieces([honest, empty], one, x, Span(zero, one, True, True), Assumptions())


def test_a_series_that_converges_only_by_cancellation():
    k, one = sympy.Symbol("k"), sympy.S.One

    def leave_standing(body):
        piece = Piece(
            one, one, sympy.oo, body, Series(body, k, one, sympy.oo), "standing", (one, body)
        )
        check_pieces([piece], body, k, Span(one, is_integer=True), Assumptions())

    leave_standing((-1) ** k / k**2)
    with pytest.raises(Rejected, match="cancellation"):
        leave_standing((-1) ** k / k)
