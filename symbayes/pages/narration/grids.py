"""The tables of a page: hypotheses, distributions, and what each elimination leaves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symbayes.kernel.balls import decimal
from symbayes.kernel.derivation import Step, Summary
from symbayes.kernel.evaluation.arithmetic import Value, is_known, lift
from symbayes.kernel.model.folding import constant
from symbayes.kernel.rules.by_cases import ByCases
from symbayes.kernel.rules.elimination.eliminate import Eliminate
from symbayes.kernel.rules.elimination.moves import Convolve, Introduce, SumOut
from symbayes.kernel.rules.substitution import Tabulate
from symbayes.kernel.terms import (
    ONE,
    Label,
    Name,
    Num,
    Over,
    Table,
    Term,
    both,
    call,
    operands,
    prob,
    times,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.pages.narration import phrases
from symbayes.pages.page import Block, Cell, Decimal, Equations, Grid, Line, Paragraph
from symbayes.solvers.forms.writer import Writer, length

MOST_ROWS = 30
MOST_MOVES = 8
SMALL_TABLE = 8
LONG_CELL = 11


def has_cases(term: Term) -> bool:
    return term.has("if")


def is_displayed(step: Step) -> bool:
    """Whether the step has something to show beside its chain."""
    rule = step.rule
    if isinstance(rule, Eliminate):
        return len(rule.moves) > 1 and not phrases.is_dirichlet(rule)
    return isinstance(rule, Tabulate | ByCases | Summary)


def _is_long(term: Term) -> bool:
    return not term.names and length(term) >= LONG_CELL * (2 if isinstance(term, Num) else 1)


def _rounded(term: Term) -> Cell:
    return ("≈ ", Decimal(decimal(constant.expression(term), 4)))


def _cell(term: Term) -> Cell:
    """A long number is followed by its decimal, and a very long one replaced by it."""
    if not _is_long(term):
        return (term,)
    return (term, " ", *_rounded(term)) if length(term) < 3 * LONG_CELL else _rounded(term)


def _working(rows: Sequence[Sequence[Term]]) -> tuple[tuple[Cell, ...], ...]:
    """A column of working that has a long fraction in it is shown in decimals."""
    is_long = [
        k > 0 and any(map(_is_long, column)) for k, column in enumerate(zip(*rows, strict=True))
    ]
    return tuple(
        tuple(
            _rounded(t) if wide and not t.names and t.children else (t,)
            for t, wide in zip(row, is_long, strict=True)
        )
        for row in rows
    )


def _shortened(
    rows: Sequence[tuple[Cell, ...]], keep: int = 0
) -> tuple[tuple[Cell, ...] | None, ...]:
    """The first and last rows of a long table, and those round row `keep`."""
    if len(rows) <= MOST_ROWS:
        return tuple(rows)
    shown = sorted({0, 1, *range(max(keep - 3, 0), min(keep + 4, len(rows))), len(rows) - 1})
    found: list[tuple[Cell, ...] | None] = []
    for before, k in zip([-1, *shown], shown, strict=False):
        found += [rows[k]] if k == before + 1 else [None, rows[k]]
    return tuple(found)


def hypotheses(rule: Tabulate, total: Term, evidence: Term) -> Grid:
    assert isinstance(total, Over)
    name, factors = Name(total.ranges[0][0]), operands(total.body, "mul")
    if len(factors) == 1:
        header: list[Cell] = [(name,), ("joint ", factors[0]), ("posterior",)]
        rows = [(row[0], row[2], row[3]) for row in rule.rows]
        footer: tuple[Cell, ...] = (("sum",), (evidence,), (ONE,))
    else:
        header = [
            (name,),
            ("prior",),
            ("likelihood of ", factors[0].children[0]),
            ("joint",),
            ("posterior",),
        ]
        rows = [(row[0], row[2], row[1], row[3], row[4]) for row in rule.rows]  # type: ignore[misc]
        footer = (("sum",), (ONE,), (), (evidence,), (ONE,))
    return Grid(tuple(header), _working(rows), footer, "table")


def distribution(goal: Term, table: Term) -> Grid:
    quantities, given = goal.children[0].children, goal.children[1]
    cells = {pair.children[0]: pair.children[1] for pair in table.children}
    if len(quantities) == 2:
        columns, lines = (list(dict.fromkeys(key.children[k] for key in cells)) for k in (0, 1))
        is_turned = len(columns) > len(lines)
        columns, lines = (lines, columns) if is_turned else (columns, lines)
        across, down = quantities[::-1] if is_turned else quantities
        if len(columns) <= SMALL_TABLE:
            rows = [
                (
                    (line,),
                    *(
                        (cells[call("list", *((line, c) if is_turned else (c, line)))],)
                        for c in columns
                    ),
                )
                for line in lines
            ]
            header = ((down,), *((call("eq", across, column),) for column in columns))
            return Grid(header, _shortened(rows), rule="distribution")
    entries = [
        (*((k,) for k in (key.children if len(quantities) > 1 else [key])), _cell(cell))
        for key, cell in cells.items()
    ]
    title = prob(both(*quantities), given)
    return Grid(
        (*((q,) for q in quantities), (title,)),
        _shortened(entries, _heaviest(list(cells.values()))),
        rule="distribution",
    )


def _heaviest(cells: list[Term]) -> int:
    sizes = [value if is_known(value := constant(cell)) else 0 for cell in cells]
    return sizes.index(max(sizes))


def eliminations(rule: Eliminate, network: CompiledModel, *, is_full: bool) -> Iterator[Block]:
    moves = rule.moves
    if len(moves) == 1 or (phrases.is_dirichlet(rule) and not is_full):
        return
    tables = [move.output for move in moves if isinstance(move.output, Table)]
    tables = [*(move.table for move in moves if isinstance(move, Convolve)), *tables]
    if len(moves) > MOST_MOVES * (5 if is_full else 1):
        totals = " with running totals," if any(isinstance(m, Introduce) for m in moves) else ""
        count = sum(not isinstance(move, Introduce) for move in moves)
        count += sum(len(move.summed) for move in moves if isinstance(move, Convolve))
        largest = (
            f"; the largest table has {max(len(t.cells) for t in tables):,} entries"
            if tables
            else ""
        )
        yield Paragraph(
            (
                f"The {count:,} variables are eliminated one at a time,{totals} "
                f"and each result is checked in full{largest}.",
            )
        )
        return
    lines = []
    for move in moves:
        if isinstance(move, Convolve):
            body = times(call("eq", move.meaning, Name(move.name)), *move.factors)
            weight = Over("sum", move.summed, body)
            lines.append(Line(move.table, weight, reason="convolution", rule="convolution"))
            continue
        if isinstance(move, Introduce):
            lines.append(
                Line(Name(move.name), move.meaning, reason="a new variable", rule="definition")
            )
            continue
        total, words = (
            Over("sum", ((move.name, move.members),), times(*move.inputs)),
            phrases.identity(move),
        )
        sides = (move.output, total) if isinstance(move.output, Table) else (total, move.output)
        is_sum = isinstance(move, SumOut)
        lines.append(
            Line(
                sides[0],
                sides[1],
                reason="" if is_sum else words,
                rule="sum-out" if is_sum else "integrals",
            )
        )
    is_joint = any(isinstance(move, Convolve) for move in moves)
    lead = "Independent terms matter only through their total, so" if is_joint else ""
    yield Paragraph((lead or "Eliminating one variable at a time,",))
    yield Equations(tuple(lines))
    is_small = sum(len(table.cells) for table in tables) <= 2 * SMALL_TABLE
    for table in tables if is_full or is_small else ():
        yield _cells(table, network)


def _cells(table: Table, network: CompiledModel) -> Grid:
    write = Writer(network.assumed, network.style)

    def term(value: Value) -> Cell:
        return (Label(value) if isinstance(value, str) else write(lift(value)),)

    rows = [(*map(term, key), term(cell)) for key, cell in table.cells.items()]
    return Grid(
        (*((Name(name),) for name in table.scope), (table,)), _shortened(rows), rule="sum-out"
    )
