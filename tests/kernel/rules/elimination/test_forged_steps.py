"""Corrupted and forged steps: the kernel must reject each."""

from dataclasses import replace

import pytest
import sympy

from symbayes.kernel import terms
from symbayes.kernel.derivation import Step
from symbayes.kernel.rules.elimination.eliminate import Eliminate
from symbayes.kernel.rules.elimination.moves import Integrate, Introduce, SolveFor, SumOut
from symbayes.kernel.rules.elimination.pieces import (
    Antiderivative,
    ByIdentity,
    ChangeOfVariable,
    Diverges,
    Piece,
)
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
        ("family", ByIdentity, lambda m: replace(m, parameters=(*m.parameters[:-1], sympy.S(9)))),
        ("family", ByIdentity, lambda m: replace(m, name="gamma")),
        ("family", ByIdentity, lambda m: replace(m, name="by-inspection")),
        ("family", Piece, lambda p: replace(p, body=2 * p.body)),
        ("family", Piece, lambda p: replace(p, method=Diverges(p.low))),
        ("quantile", Piece, lambda p: replace(p, method=ChangeOfVariable("minus", p.method))),
        ("series", Piece, lambda p: replace(p, low=p.low + 1)),
        ("region", Antiderivative, lambda m: replace(m, primitive=2 * m.primitive)),
        ("line", Piece, lambda p: replace(p, value=0 * p.value)),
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
