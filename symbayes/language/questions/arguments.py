"""A question as a function of the variables that stand bare after its bar.

E(X | Y) is E(X | Y = y), for a new symbol y, so all that can be done with symbols serves here too.
The symbol takes the variable's own name, and the variable goes by its twin, which prints the same.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from math import prod
from weakref import WeakKeyDictionary

from symbayes.kernel.errors import InputError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.model import laws
from symbayes.kernel.model.domains import Domain
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.nodes import DrawCase
from symbayes.kernel.model.plates import mentioned
from symbayes.kernel.model.ranges import values_of_quantity
from symbayes.kernel.model.reading import ModelReading
from symbayes.kernel.terms import (
    EVENTS,
    INTERVALS,
    QUESTIONS,
    TRUE,
    TWIN,
    Name,
    Over,
    Term,
    Var,
    both,
    call,
    conjuncts,
    fresh,
    has_question,
    head,
    replace,
    walk,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.resolution.rewriting import renamed_apart, rewritten
from symbayes.language.resolution.statements import Assume, Draw, Statement, Symbol
from symbayes.printing.text import text

MOST_CASES = 1000  # lists of values that are gone through one by one
_SWITCHES = ("if", "select", "index")

# For each model, those that have been made from it by declaring further symbols.
_Made = dict[Hashable, CompiledModel]
_made: WeakKeyDictionary[ModelReading, _Made] = WeakKeyDictionary()


@dataclass(frozen=True)
class Abstraction:
    """`question`, in a `network` that has a symbol for each argument.

    `meanings` says what each of those symbols stands for, and the `listed` ones have few values
    and no formula, so that each value is a case of its own.
    """

    network: CompiledModel
    question: Term
    meanings: Mapping[str, Term]
    listed: frozenset[str] = frozenset()

    def is_about_arguments(self, term: Term) -> bool:
        return not term.names.isdisjoint(self.meanings)

    def in_variables(self, term: Term) -> Term:
        """A term of this network, as one of the model: a random variable."""
        own = {v.name + TWIN: v.name for v in self.meanings.values() if isinstance(v, Var)}

        def visit(node: Term) -> Term:
            if isinstance(node, Name):
                return self.meanings.get(node.name, node)
            if isinstance(node, Var):
                return Var(own.get(node.name, node.name), tuple(map(visit, node.index)))
            changed = node.map(visit)
            if head(node) == "index" and isinstance(whole := changed.children[0], Var):
                return Var(whole.name, changed.children[1:])
            return changed

        lines = self.network.terms.lines
        bound = (name for part in walk(term) if isinstance(part, Over) for name, _ in part.ranges)
        items = (name for name in bound if name.partition("[")[0] in lines)
        return visit(renamed_apart(term, {*lines, *items}))


def in_symbols(network: CompiledModel, term: Term) -> Term:
    """A term of the model, as one of a function's network: its arguments become their symbols."""
    if not isinstance(term, Var):
        return term.map(lambda child: in_symbols(network, child)) if term.variables else term
    index = tuple(in_symbols(network, position) for position in term.index)
    if any(isinstance(line, Symbol) for line in network.terms.lines.get(term.name, ())):
        return call("index", Name(term.name), *index) if index else Name(term.name)
    if term.name + TWIN not in network.terms.lines:
        return Var(term.name, index)
    items = network.terms.unfold(Var(term.name + TWIN, index))
    return _items_as_symbols(network, network.terms.ground(items))


def _items_as_symbols(network: CompiledModel, term: Term) -> Term:
    if isinstance(term, Var) and (name := name_of(term).replace(TWIN, "")) in network.symbols:
        return Name(name)
    return term.map(lambda child: _items_as_symbols(network, child))


def stands_bare(network: CompiledModel, part: Term) -> bool:
    """Whether this part of a condition stands for its value, rather than being an event."""
    if head(part) == "each":
        return True
    if head(part) in EVENTS:
        return False
    ground = network.terms.ground(part)
    if head(ground) in EVENTS or (isinstance(ground, Over) and ground.op in ("all", "any")):
        return False
    if head(ground) == "list" or (isinstance(ground, Over) and ground.op == "each"):
        return True
    if not ground.variables:
        return not network.is_certain(call("in", ground, call("set", as_term(0), as_term(1))))
    return not _domain(network, _as_total(part)).is_binary


def arguments(network: CompiledModel, question: Term, *, is_inner: bool) -> list[Term]:
    """What stands bare after the bars of a question that has no other inside it."""
    found = []
    for part in (part for given in _bars(question) for part in conjuncts(given)):
        if stands_bare(network, part):
            found.append(part)
        elif is_inner and _is_a_number(network, part):
            raise InputError(
                f"{text(part)} is 0 or 1, so in an inner question it may be an event or a variable",
                f"Write `| {_typed(part)} = 1` for the event, or `| each {_typed(part)}` for a "
                "function of its value.",
            )
    return list(dict.fromkeys(found))


def _typed(part: Term) -> str:
    return name_of(part) if isinstance(part, Var) and not part.names else "(…)"


def _bars(term: Term) -> Iterator[Term]:
    if "given" in QUESTIONS.get(head(term), ()):
        yield term.children[-1]
    elif has_question(term):
        for child in term.children:
            yield from _bars(child)


def _is_a_number(network: CompiledModel, part: Term) -> bool:
    """Whether it is a drawn variable or a formula, and not a proposition or a relation."""
    ground = network.terms.ground(part)
    if head(part) in EVENTS or head(ground) in EVENTS or not ground.variables:
        return False
    if isinstance(ground, Var):
        return any(isinstance(line, Draw) for line in network.terms.lines.get(ground.name, ()))
    return not isinstance(ground, Over) or ground.op not in ("all", "any")


def abstracted(network: CompiledModel, question: Term, bare: Sequence[Term]) -> Abstraction:
    """The question, with each of the `bare` parts of its conditions set equal to a symbol."""
    if not bare:
        return Abstraction(network, question, {})
    symbols = _Symbols(network, question)
    events = {part: symbols.event(part) for part in bare}
    if prod(len(domain.values or ()) for domain in symbols.listed.values()) > MOST_CASES:
        cause = f"{text(question)} would have to be worked out for over {MOST_CASES:,} cases"
        raise Unsupported(cause, "Give some of the variables after the bar their values.")

    def twinned(term: Term) -> Term:
        if isinstance(term, Var) and term.name in symbols.lent:
            return Var(term.name + TWIN, tuple(map(twinned, term.index)))
        return term.map(twinned) if term.variables else term

    declared = (*symbols.lines.values(), *symbols.ties())
    lines = chain((rewritten(line, twinned) for line in network.statements), declared)
    asked = twinned(_with_events(question, events))
    inner = restated(network, declared, lines)
    return Abstraction(inner, asked, symbols.meanings, frozenset(symbols.listed))


def restated(network: CompiledModel, key: Hashable, lines: Iterable[Statement]) -> CompiledModel:
    """The model in these lines, which the key decides. The kernel takes its own view of one that
    has been compiled, as it does of the author's model.
    """
    made = _made.setdefault(network.terms, {})
    if network.is_kernels:
        return (made.get(key) or network.restated(list(lines))).for_kernel()
    if key not in made:
        made[key] = network.restated(list(lines))
    return made[key]


def _with_events(term: Term, events: Mapping[Term, Term]) -> Term:
    if "given" in QUESTIONS.get(head(term), ()):
        *subjects, given = term.children
        return call(head(term), *subjects, both(*(events.get(p, p) for p in conjuncts(given))))
    return term.map(lambda child: _with_events(child, events)) if has_question(term) else term


class _Symbols:
    """The symbols that a question's arguments need, gathered one argument at a time."""

    def __init__(self, network: CompiledModel, question: Term) -> None:
        self.network, self.question = network, question
        self.lines: dict[str, Statement] = {}
        self.meanings: dict[str, Term] = {}
        self.listed: dict[str, Domain] = {}
        self.lent: set[str] = set()  # the variables whose names go to symbols

    def event(self, quantity: Term) -> Term:
        """The event that the quantity has the value of its symbol."""
        terms = self.network.terms
        quantity = quantity.children[0] if head(quantity) == "each" else quantity
        if not terms.ground(quantity).variables:
            return TRUE  # a constant or a symbol is known in any case
        if isinstance(quantity, Var) and len(quantity.index) < terms.depth(quantity.name):
            extent = terms.extent(quantity.name, quantity.index)
            if not is_constant(extent):
                return call("eq", quantity, self._indexed(quantity))
            positions = map(as_term, constant(extent).each())
            return both(*(self.event(Var(quantity.name, (*quantity.index, k))) for k in positions))
        if head(ground := terms.ground(quantity)) == "list":
            return both(*map(self.event, ground.children))
        quantity = _as_total(quantity)
        if isinstance(quantity, Var) and quantity.index:
            quantity = ground if isinstance(ground, Var) else quantity
        return call("eq", quantity, self._value(quantity))

    def ties(self) -> Iterator[Assume]:
        """What is sure of one argument given others, as Y < X is if Y is Uniform(0, X)."""
        own = {v: Name(name) for name, v in self.meanings.items() if not self.lines[name].plates}
        for variable, symbol in own.items():
            if symbol.name in self.listed or not self.network.is_drawn(variable):
                continue
            assert isinstance(variable, Var)
            node, domain = self.network.node(variable), self.network.domain(variable)
            members = node.supports[0]
            is_plain = len(node.supports) == len(node.targets) == 1 and not members.has("if")
            if is_plain and members.variables and own.keys() >= set(members.variables):
                if head(members) in ("range", *INTERVALS):
                    kind = "()" if domain.is_continuous else "range"
                    ends = replace(call(kind, *members.children), dict(own))
                    inside = laws.membership(symbol, ends, is_integer=not domain.is_continuous)
                    yield Assume(inside, place=node.cases[0].place)

    def _value(self, quantity: Term) -> Term:
        domain = _domain(self.network, quantity)
        if domain.is_mixed:
            cause = f"{text(quantity)} may have both point masses and a density"
            raise Unsupported(cause, "Give it a value after the bar.")
        is_listed = _has_no_formula(self.network, self.question, quantity, domain)
        if not isinstance(quantity, Var) or len(quantity.variables) > 1:
            name = fresh("s", {*self.network.terms.lines, *self.question.names, *self.lines})
        else:
            is_row = self.network.terms.depth(quantity.name) == 1
            if quantity.names or (is_row and not is_listed):
                return call("index", self._indexed(Var(quantity.name)), *quantity.index)
            name = name_of(quantity)
            self.lent.add(quantity.name)
        self.lines[name], self.meanings[name] = Symbol(Name(name), domain.members), quantity
        if is_listed:
            self.listed[name] = domain
        return Name(name)

    def _indexed(self, variable: Var) -> Term:
        """An indexed symbol, for all the items of a variable."""
        network, name = self.network, variable.name
        if name in self.lines:
            return Name(name)
        extent = network.terms.extent(name)
        if network.terms.depth(name) != 1 or extent.variables:
            cause = f"{name} has a random number of items, or a symbolic one and several indices"
            raise Unsupported(cause, "Give its values after the bar, or give the number a value.")
        i = fresh("i", {*network.terms.lines, *extent.names})
        if is_constant(extent):
            items = (Var(name, (as_term(k),)) for k in constant(extent).each())
            domains = [_domain(network, item) for item in items]
        else:
            domains = [_domain(network.within([(i, extent)]), Var(name, (Name(i),)))]
        domain = network.values(each.members for each in domains)
        if domain.is_mixed or domain.span is None:
            cause = f"the items of {name} do not range over one run of numbers"
            raise Unsupported(cause, "Give their values after the bar.")
        item = call("index", Name(name), Name(i))
        self.lines[name] = Symbol(item, domain.members, plates=((i, extent),))
        self.meanings[name] = Var(name)
        self.lent.add(name)
        return Name(name)


def _as_total(quantity: Term) -> Term:
    """To know the mean of some items is to know their sum."""
    return call("sum", *quantity.children) if head(quantity) == "mean" else quantity


def _domain(network: CompiledModel, quantity: Term) -> Domain:
    return values_of_quantity(network, quantity, TRUE)


def _has_no_formula(network: CompiledModel, question: Term, quantity: Term, domain: Domain) -> bool:
    """Whether the answer is better given value by value than as a formula in the quantity."""
    if domain.values is None:
        return False
    is_single = isinstance(quantity, Var) and not quantity.index
    if domain.span is None or (domain.is_binary and is_single):
        return True
    named = call("list", *(v for v in question.variables if not v.names))
    if not network.propositions.settle(v for v in network.terms.variables(named) if not v.names):
        return True
    involved, own = mentioned(network, named, {}), set(network.terms.variables(quantity))
    cases = [case for v in involved if not v.names for case in network.node(v).cases]
    if any(own.intersection(part.variables) for case in cases for part in _switches(case)):
        return True
    bounds_a_sum = any(own.intersection(laws.support(case.law).variables) for case in cases)
    is_finite = bounds_a_sum or _has_finite_sum(network, quantity, involved)
    return is_finite and len(domain.values) <= MOST_CASES


def _switches(case: DrawCase) -> list[Term]:
    """The parts of a draw that choose among formulas."""
    return [case.event, *(part for part in walk(case.law) if head(part) in _SWITCHES)]


def _has_finite_sum(network: CompiledModel, quantity: Term, involved: list[Var]) -> bool:
    """Whether all the variables have few values, or else one of the quantity's causes has."""
    finite = {v for v in involved if not v.names and network.domain(v).values is not None}
    causes = set(mentioned(network, quantity, {})) - set(network.terms.variables(quantity))
    return finite == set(involved) or not finite.isdisjoint(causes)
