"""The lines of a model, from SymPy expressions.

Any line may take `for_each=(i, 1, n)`, `for_each=(i, set)`, or a list of these.
"""

from __future__ import annotations

import inspect
import linecache
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy

from symbayes.kernel.errors import InputError, Place
from symbayes.kernel.terms import (
    INF,
    ONE,
    REALS,
    RELATIONS,
    ZERO,
    Label,
    Name,
    Term,
    call,
    has_question,
    head,
    operands,
)
from symbayes.language.builder.distributions import as_table
from symbayes.language.builder.forms import (
    Expr,
    as_event,
    as_ranges,
    as_set,
    event_form,
    refuse_truth,
)
from symbayes.language.builder.reading import SympyReader
from symbayes.language.resolution.declarations import Declarations
from symbayes.language.resolution.statements import (
    Assume,
    Define,
    Draw,
    Fact,
    Independent,
    Ranged,
    Statement,
    Symbol,
    terms_of,
)
from symbayes.language.resolution.vocabulary import is_distribution, split_target

otherwise = event_form("otherwise")  # draw(x, …, given=otherwise)


@dataclass(frozen=True)
class ModelLine:
    """Unresolved statements, and the user's symbols that they were built from."""

    statements: tuple[Statement, ...]
    symbols: Mapping[str, Expr] = field(compare=False, repr=False)


def draw(
    target: object, distribution: object, given: object = None, for_each: object = None
) -> ModelLine:
    """`target | given ~ distribution`. A dict is a table, and a tuple of targets is joint."""
    reader = SympyReader()
    case = reader.read(as_event(given))
    if isinstance(distribution, list | tuple) or hasattr(distribution, "dtype"):
        mend = "Write Categorical(list) for probabilities, or Uniform(list) for values."
        raise InputError("a list is not a distribution", mend, _caller())
    law = as_table(distribution) if isinstance(distribution, Mapping) else distribution
    line = Draw(_targets(reader, target), reader.read(law), case)
    return _line(reader, [line], for_each)


def define(name: object, value: object, for_each: object = None) -> ModelLine:
    """`name = value`: a constant, a list, an event or a function of variables."""
    reader = SympyReader()
    refuse_truth(value, "a definition")
    term = reader.read(value)
    if is_distribution(term):
        raise InputError("a distribution is not a value", f"Write draw({name}, …).", _caller())
    return _line(reader, [Define(each, term) for each in _targets(reader, [name])], for_each)


def symbol(name: object, domain: object = None, for_each: object = None) -> ModelLine:
    """A symbol, or a list of them, that stays in the result. Assumptions give a default range."""
    reader = SympyReader()
    lines = [Symbol(*pair) for pair in _with_domain(reader, name, domain)]
    return _line(reader, lines, for_each)


def variable(name: object, domain: object = None, for_each: object = None) -> ModelLine:
    """A variable with a range and no distribution, for facts and identities."""
    reader = SympyReader()
    lines = [Ranged(*pair) for pair in _with_domain(reader, name, domain)]
    return _line(reader, lines, for_each)


def assume(relation: object, for_each: object = None) -> ModelLine:
    """A relation among symbols. One that their own assumptions imply adds nothing."""
    reader = SympyReader()
    lines = [] if relation is sympy.true else [Assume(reader.read(as_event(relation)))]
    return _line(reader, lines, for_each)


def fact(probability: object, value: object = None, for_each: object = None) -> ModelLine:
    """`fact(P(A, given=B), 0.3)`, or any relation: `fact(Eq(P(A), 2 * P(B)))`."""
    reader = SympyReader()
    if value is None:
        relation = reader.read(as_event(probability))
    else:
        relation = call("eq", reader.read(probability), reader.read(value))
    parts = operands(relation, "and")
    if not all(map(_is_fact, parts)):
        mend = "Write fact(P(A, given=B), 0.3)."
        raise InputError("a fact gives the value of a probability", mend, _caller())
    return _line(reader, map(Fact, parts), for_each)


def independent(*members: object, given: object = (), for_each: object = None) -> ModelLine:
    """Mutual independence, given each value of the variables in `given`."""
    reader = SympyReader()
    line = Independent(_targets(reader, members), _targets(reader, given))
    return _line(reader, [line], for_each)


def to_statements(
    items: Iterable[object], also: Iterable[object] = ()
) -> tuple[tuple[Statement, ...], dict[str, Expr]]:
    """The unresolved statements of some lines, and the user's own symbol for each name.

    An item is a line, an unresolved statement, or a list of items. `also` are expressions that
    will be read with the model, such as a question. A free symbol in either that nothing declares
    is declared, after the other statements, with the range that its assumptions give.
    """
    reader = SympyReader()
    statements: list[Statement] = []
    built: list[Statement] = []
    for line in _flatten(items):
        statements += line.statements
        built += line.statements if line.symbols else ()
        for each in line.symbols.values():
            reader.name(each)
    _check_keys(built, statements)
    extra = [reader.read(expr) for expr in also]
    ranged = {
        name: found
        for name, own in reader.symbols.items()
        if isinstance(own, sympy.Symbol) and (found := _assumed_range(own))
    }
    if ranged:
        free = {name for term in extra for name in term.names}
        for statement in statements:
            used = {name for term in terms_of(statement) for name in term.names}
            free |= used - dict(statement.plates).keys()
        free -= Declarations(statements).names.keys()
        statements += [Symbol(Name(name), ranged[name]) for name in ranged if name in free]
    return tuple(statements), {n: own for n, own in reader.symbols.items() if own is not sympy.pi}


def _check_keys(built: Sequence[Statement], statements: Sequence[Statement]) -> None:
    """In a table with no number among its keys, a symbol is a label. It must not be a variable."""
    tables = [s for s in built if isinstance(s, Draw) and head(s.distribution) == "table"]
    known = None
    for line in tables:
        keys = [pair.children[0] for pair in line.distribution.children]
        names = [key.name for key in keys if isinstance(key, Name)]
        if not names or not all(isinstance(key, Name | Label) for key in keys):
            continue
        known = known or Declarations(statements)
        for name in names:
            if name in known.names and name in known.labels:
                raise InputError(
                    f"{name} could be a label here, or the value of the variable {name}",
                    f'Write "{name}" for the label. To choose among variables, use if_else.',
                    line.place,
                )


def _flatten(items: Iterable[object]) -> Iterable[ModelLine]:
    for item in items:
        if isinstance(item, ModelLine):
            yield item
        elif isinstance(item, Statement):
            yield ModelLine((item,), {})
        elif isinstance(item, Iterable) and not isinstance(item, str | bytes | sympy.Basic):
            yield from _flatten(item)
        else:
            raise InputError(
                f"{item!r} is not a line of a model",
                "Use draw, define, symbol, variable, assume, fact or independent. "
                "For the notation, use Model.parse(text).",
            )


def _is_fact(relation: Term) -> bool:
    return head(relation) in (*RELATIONS, "in") and has_question(relation)


def _line(reader: SympyReader, statements: Iterable[Statement], for_each: object) -> ModelLine:
    plates = tuple((reader.name(i), reader.read(domain)) for i, domain in as_ranges(for_each))
    place = _caller()
    return ModelLine(
        tuple(replace(s, plates=plates, place=place) for s in statements), reader.symbols
    )


def _caller() -> Place | None:
    """The line of the user's Python that is building a statement, if its source is at hand."""
    frame = inspect.currentframe()
    while frame and frame.f_globals is globals():
        frame = frame.f_back
    if frame is None:
        return None
    text = linecache.getline(frame.f_code.co_filename, frame.f_lineno).rstrip()
    column = len(text) - len(text.lstrip()) + 1
    return Place(frame.f_code.co_filename, frame.f_lineno, column, text) if text else None


def _targets(reader: SympyReader, names: object) -> tuple[Term, ...]:
    found = []
    for name in names if isinstance(names, list | tuple | sympy.Tuple) else [names]:
        found.append(reader.read(name))
        if split_target(found[-1]) is None:
            mend = 'Use variables("x"), or an item x[i]. A condition goes in given=.'
            raise InputError(f"{name!r} is not a symbol", mend, _caller())
    return tuple(found)


def _with_domain(reader: SympyReader, names: object, domain: object) -> Iterable[tuple[Term, Term]]:
    for target in _targets(reader, names):
        (name,) = (target.children[0] if target.children else target).names
        own = reader.symbols[name]
        found = _assumed_range(own) if domain is None else reader.read(as_set(domain))
        if found is None:
            mend = "Give a set, such as Interval.open(0, oo) or integers(1, oo)."
            raise InputError(f"{own} needs a range", mend, _caller())
        yield target, found


def _assumed_range(own: Expr) -> Term | None:
    """The range that a symbol's SymPy assumptions give, if they give one."""
    if not own.is_extended_real:
        return None
    below = call("neg", INF)
    if own.is_integer:
        low = ONE if own.is_positive else ZERO if own.is_nonnegative else below
        high = call("neg", ONE) if own.is_negative else ZERO if own.is_nonpositive else INF
        whole = call("range", low, high)
    elif own.is_extended_nonnegative:
        return call("()" if own.is_extended_positive else "[)", ZERO, INF)
    elif own.is_extended_nonpositive:
        return call("()" if own.is_extended_negative else "(]", below, ZERO)
    else:
        whole = REALS
    straddles = whole.children == (below, INF)
    return call("setminus", whole, call("set", ZERO)) if straddles and own.is_nonzero else whole
