"""Questions inside questions, and under sums: which is worked out next, and what takes its place.

An inner question binds its own variables. It is answered by itself, as a function of what stands
bare after its bar and of the indices of the sums round it, and that function is put in its place.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

from symbayes.kernel.errors import InputError, SymbayesError, Unsupported
from symbayes.kernel.evaluation.arithmetic import as_term
from symbayes.kernel.inner import failure
from symbayes.kernel.model.folding import constant, is_constant
from symbayes.kernel.question import InnerQuestion
from symbayes.kernel.terms import (
    INF,
    QUESTIONS,
    TRUE,
    Name,
    Over,
    Range,
    Term,
    Var,
    both,
    call,
    conjuncts,
    fresh,
    has_question,
    head,
    plus,
    substitute,
    times,
    walk,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.language.questions.arguments import (
    Abstraction,
    abstracted,
    arguments,
    restated,
    stands_bare,
)
from symbayes.language.questions.opening import conditions
from symbayes.language.resolution.declarations import branches
from symbayes.language.resolution.rewriting import renamed_apart, rewritten
from symbayes.language.resolution.statements import (
    Assume,
    Statement,
    Symbol,
    name_and_indices,
    terms_of,
)
from symbayes.language.resolution.vocabulary import is_distribution
from symbayes.printing.text import text

MAX_WRITTEN_OUT = 500
_NO_NUMBERS = {"Dist": "a distribution", "Interval": "an interval", "HDI": "an interval"}
_SHADOWS = "The index varies the model's symbol {}. To leave that alone, rename the index."


@dataclass(frozen=True)
class Site:
    """Where an inner `question` stands.

    `indices` are those of the sums round it. `given` holds wherever its value matters, and is None
    if it is not inside a quantity or an event. `put` gives the whole with a term in its place.
    The symbols `varied` are those of the optima, roots and limits round it.
    """

    question: Term
    indices: tuple[Range, ...]
    given: Term | None
    put: Callable[[Term], Term]
    varied: frozenset[str] = frozenset()
    is_all_given: bool = False  # or else the outer question has further conditions


def written_out(network: CompiledModel, term: Term) -> Term:
    """With each short sum of questions written term by term, unless it varies the model."""
    if not term.has(Over) or not has_question(term):
        return term
    if not isinstance(term, Over):
        return term.map(lambda child: written_out(network, child))
    (name, members), rest = term.ranges[0], term.ranges[1:]
    members = written_out(network, members)
    if not has_question(members):
        members = network.terms.ground(members)
    body = Over(term.op, rest, term.body) if rest else term.body
    is_fixed = is_constant(members) and not has_question(members) and name not in network.symbols
    count = constant(members).count() if is_fixed else None
    if count is None or count > MAX_WRITTEN_OUT:
        return Over(term.op, ((name, members),), written_out(network, body))
    items = [
        written_out(network, substitute(body, {name: as_term(x)})) for x in constant(members).each()
    ]
    if term.op in ("sum", "prod"):
        return plus(*items) if term.op == "sum" else times(*items)
    return call({"all": "and", "any": "or"}.get(term.op, term.op), *items)


def next_site(network: CompiledModel, whole: Term) -> Site | None:
    """The first of the innermost questions that have to be worked out by themselves."""
    return next(_sites(network, Site(whole, (), None, lambda term: term), ()), None)


def _sites(
    network: CompiledModel, at: Site, around: tuple[Term, ...], *, is_needed: bool = False
) -> Iterator[Site]:
    """Inner ones first. A question `is_needed` where only its value can stand."""
    term = at.question
    roles = QUESTIONS.get(head(term), ())
    varied = at.varied
    if "symbol" in roles:
        varied |= term.children[1].names
        at = replace(at, indices=_outside(at.indices, term.children[1].names))
    for k, child in enumerate(term.children):
        if not has_question(child):
            continue
        here = replace(at, question=child, put=_putting(at, k), varied=varied)
        if isinstance(term, Over):
            indices = _outside(at.indices, dict(term.ranges[:k])) + term.ranges[:k]
            here, needs = replace(here, indices=indices), True
        elif "given" in roles:
            given = _surely_given(network, term, k)
            is_whole = conjuncts(given) == conjuncts(term.children[-1])
            is_all = is_whole and head(term) != "BayesFactor"
            here, needs = replace(here, given=given, is_all_given=is_all), True
        else:
            needs = roles[k] == "value" if roles else is_needed
        yield from _sites(network, here, (*around, term), is_needed=needs)
    if roles and (is_needed or _is_varied_beside(network, term, around)):
        yield at


def _outside(indices: tuple[Range, ...], hidden: Collection[str]) -> tuple[Range, ...]:
    """The indices that are still in sight, where these names are bound anew."""
    kept = tuple((name, members) for name, members in indices if name not in hidden)
    for name in dict(indices).keys() & set(hidden):
        if any(name in members.names for _, members in kept):
            raise Unsupported(f"{name} is bound twice, with a range between", "Rename one index.")
    return kept


def _putting(at: Site, k: int) -> Callable[[Term], Term]:
    def put(new: Term) -> Term:
        children = iter((*at.question.children[:k], new, *at.question.children[k + 1 :]))
        return at.put(at.question.map(lambda _: next(children)))

    return put


def _surely_given(network: CompiledModel, question: Term, position: int) -> Term:
    """What holds wherever that argument of it matters: the plain events among its conditions."""
    if head(question) == "BayesFactor":
        either = call("or", *question.children[:2])
        is_plain = not has_question(either) and either.names <= network.terms.lines.keys()
        return either if position == 2 and is_plain else TRUE
    plain = (
        part
        for part in conjuncts(question.children[-1])
        if not has_question(part) and part.names <= network.terms.lines.keys()
    )
    return both(*(part for part in plain if not stands_bare(network, part)))


def _is_varied_beside(network: CompiledModel, question: Term, around: tuple[Term, ...]) -> bool:
    """Whether it varies a symbol of few values that is free round it, as in a regret."""
    if "symbol" not in QUESTIONS[head(question)]:
        return False
    symbol = question.children[1]
    domain = network.symbols.get(symbol.name) if isinstance(symbol, Name) else None
    is_few = domain is not None and domain.values is not None
    return is_few and any(_is_free(symbol, outer) for outer in around)


def _is_free(symbol: Term, term: Term) -> bool:
    roles = QUESTIONS.get(head(term), ())
    if "symbol" in roles and term.children[1] == symbol:
        return False
    return term == symbol or "given" in roles or any(_is_free(symbol, c) for c in term.children)


def function_at(network: CompiledModel, site: Site) -> Abstraction:
    """The inner question, in a network that has a symbol for all that it is a function of."""
    if (what := _NO_NUMBERS.get(head(site.question))) is not None:
        cause = f"{text(site.question)} is {what}, where a number is needed"
        raise InputError(cause, "Ask for a mean, a probability or a Quantile instead.")
    varied = {name for name, _ in site.indices if name in network.symbols}
    if any(_varies(part, varied) for part in walk(site.question)):
        cause = f"{text(site.question)} varies a symbol that a sum round it varies too"
        raise Unsupported(cause, "Ask for it by itself, and put its value in.")
    model = network
    for name, members in site.indices:
        network = _with_index(network, name, members, site.question)
    question = renamed_apart(site.question, dict(site.indices))
    bare = arguments(network, question, is_inner=site.given is not None)
    function = abstracted(network, question, bare)
    for quantity in function.meanings.values() if varied else ():
        for item in model.terms.variables(quantity):
            if item.names or not _has_same_values(item, model, network, varied):
                cause = f"the values of {text(quantity)} depend on the index of the sum"
                raise Unsupported(cause, "Give it a value after the bar.")
    few = (name for name, _ in site.indices if name in network.choices)
    return replace(function, listed=function.listed.union(few))


def _varies(term: Term, symbols: Collection[str]) -> bool:
    is_varying = "symbol" in QUESTIONS.get(head(term), ())
    return is_varying and not term.children[1].names.isdisjoint(symbols)


def _has_same_values(
    variable: Var, model: CompiledModel, inside: CompiledModel, varied: set[str]
) -> bool:
    members = model.domain(variable).members
    return members == inside.domain(variable).members and members.names.isdisjoint(varied)


def as_a_whole(network: CompiledModel, question: Term) -> Abstraction:
    """A whole question, as a function of the variables that stand bare after its own bars."""
    question = written_out(network, question)
    function = abstracted(network, question, arguments(network, question, is_inner=False))
    for quantity in function.meanings.values():
        if not isinstance(quantity, Var) or len(quantity.variables) > 1:
            raise InputError(
                f"{text(quantity)} is not an event, and has no name to give the result in",
                "Give it a value, or name it in the model, as in s = X + Y, and write `| s`.",
            )
    return function


def _with_index(network: CompiledModel, name: str, members: Term, question: Term) -> CompiledModel:
    """An index is a new symbol, or a symbol of the model that is held to the sum's range."""
    if members.variables and head(members) == "range" and not members.children[0].variables:
        members = call("range", members.children[0], INF)
    if members.variables:
        raise Unsupported(f"{text(question)} is summed over a set that is random")
    is_new = name not in network.symbols
    lines = network.statements if is_new else _untied(network, name, members, question)
    apart = (rewritten(line, lambda term: renamed_apart(term, [name])) for line in lines)
    return restated(network, (name, members, *lines), [*apart, Symbol(Name(name), members)])


def _untied(network: CompiledModel, name: str, members: Term, question: Term) -> list[Statement]:
    """The lines less the symbol's own, once the sum's range is seen to meet all of them."""
    if name in members.names:
        raise InputError(f"{name} is both the index and in its range", _SHADOWS.format(name))
    other = fresh(name, network.terms.lines)
    inside, moved = network.within([(other, members)]), {name: Name(other)}
    draws = [line for line in network.statements if not isinstance(line, Symbol | Assume)]
    used = question.names.union(*(term.names for line in draws for term in terms_of(line)))
    kept = []
    for line in network.statements:
        names = frozenset().union(*(term.names for term in terms_of(line)))
        if not isinstance(line, Symbol | Assume) or name not in names:
            kept.append(line)
            continue
        declared = name_and_indices(line.target)[0] if isinstance(line, Symbol) else None
        if declared not in (None, name, *used):
            continue
        claim = line.relation if isinstance(line, Assume) else call("in", line.target, line.domain)
        if line.plates or not inside.is_certain(substitute(network.terms.ground(claim), moved)):
            raise InputError(
                f"{name} runs over {text(members)}, where {text(claim)} may not hold",
                _SHADOWS.format(name),
            )
        kept += [line] if declared != name else []
    return kept


def check_is_one_value(
    question: Term, value: Term, fault: type[SymbayesError] = InputError
) -> None:
    """Refuse a tie, an interval or a distribution."""
    for leaf in branches(value):
        if head(leaf) in ("set", "[]") or is_distribution(leaf):
            raise fault(f"{text(question)} may be {text(leaf)}, where one number is needed")


def value_at(site: Site, function: Abstraction, value: Term) -> Term:
    """What takes the inner question's place, if its derivation ends in this value."""
    check_is_one_value(site.question, value, Unsupported if function.meanings else InputError)
    meant = function.in_variables(value)
    if site.given is not None and _is_infinite(meant):
        raise Unsupported(f"{text(site.question)} may be infinite, and is inside another question")
    unevaluated = (part for part in walk(meant) if isinstance(part, Over) and part.variables)
    if any(
        head(part.ranges[0][1]) != "range" or part.ranges[0][1].has("inf") for part in unevaluated
    ):
        cause = f"{text(site.question)} has no closed form in the variables after its bar"
        raise Unsupported(cause, "Ask for it by itself.")
    return meant


def _is_infinite(value: Term) -> bool:
    parts = (value.body,) if isinstance(value, Over) else value.children
    return value == INF or any(map(_is_infinite, parts))


def excluded(function: Abstraction, proviso: Term) -> Term:
    """The event in which a condition on the arguments fails."""
    return function.in_variables(failure(proviso))


def innermost(network: CompiledModel, question: Term) -> InnerQuestion | Term:
    """The inner question that comes next or, if none is left, the question written out."""
    question = written_out(network, question)
    if (site := next_site(network, question)) is None:
        return question
    function, outer = function_at(network, site), site.given or TRUE

    def put(value: Term) -> tuple[Term, Term]:
        meant = value_at(site, function, value)
        return meant, site.put(meant)

    given = [part for condition in conditions(site.question) for part in conjuncts(condition)]
    is_covered = all(part in conjuncts(outer) or stands_bare(network, part) for part in given)
    return InnerQuestion(
        term=site.question,
        network=function.network,
        question=function.question,
        arguments=frozenset(function.meanings),
        indices=site.indices,
        varied=site.varied,
        given=outer,
        observed=frozenset(v.name for v in network.terms.variables(*given) if is_covered),
        in_variables=function.in_variables,
        put=put,
    )
