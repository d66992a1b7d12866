"""How a deduction from facts is set on the page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace as changed
from typing import TYPE_CHECKING

import sympy

from symbayes.facts.propagation import put_in
from symbayes.kernel.derivation import Lemma, Step
from symbayes.kernel.facts.knowledge import Knowledge, knowledge_of
from symbayes.kernel.facts.priors import free_causes, with_priors
from symbayes.kernel.facts.roots import roots
from symbayes.kernel.facts.sample_space import probabilities
from symbayes.kernel.functions import Expr
from symbayes.kernel.rules.facts.witnesses import (
    WORDS,
    AsDraws,
    Combination,
    Deduction,
    Premise,
    Put,
    Rearranged,
    Root,
)
from symbayes.kernel.terms import (
    ONE,
    TRUE,
    Name,
    Term,
    both,
    call,
    conjuncts,
    fresh,
    head,
    plus,
    prob,
    replace,
    times,
)
from symbayes.pages.page import Block, Cell, Equations, Grid, Inline, Line, Paragraph
from symbayes.printing.text import text
from symbayes.solvers.forms.tidy import tidy
from symbayes.solvers.forms.writer import length

if TYPE_CHECKING:
    from symbayes.pages.narration.narrate import Narrator

MOST_ROWS = 16
SHORT = 34  # a chain of up to this length is set in the running text


def tell_deduction(narrator: Narrator, lemma: Lemma) -> None:
    _Teller(narrator, {}).tell(lemma)


def _is_stated(lemma: Lemma) -> bool:
    rule = lemma.steps[0].rule
    return (
        isinstance(rule, Rearranged) and not rule.uses and not probabilities(lemma.steps[0].after)
    )


class _Teller:
    """`letters` holds the letter that stands for an unknown probability."""

    def __init__(self, narrator: Narrator, letters: dict[Term, Term]) -> None:
        self.narrator, self.letters = narrator, letters

    def first(self, lemmas: tuple[Lemma, ...]) -> None:
        """Tell what a step rests on. The facts themselves are only put in."""
        narrator = self.narrator
        for lemma in lemmas:
            if lemma in narrator.told or (lemma.goal, lemma.value) in narrator.said:
                continue
            if _is_stated(lemma) and narrator.detail != "full":
                continue
            if self.letters and any(probabilities(step.after) for step in lemma.steps[-1:]):
                narrator.told.add(lemma)
                self.tell(lemma)
            else:
                narrator.tell(lemma, "")

    def lettered(self, term: Term) -> Term:
        return replace(term, self.letters)

    def tell(self, lemma: Lemma) -> None:
        rule, last = lemma.steps[0].rule, lemma.steps[-1].rule
        assert isinstance(rule, Deduction)
        opening: list[Inline] = [rule.phrases()[2]]
        lines = [self.line(step) for step in lemma.steps]
        if isinstance(last, Root):
            opening, lines = self.root(lemma, last)
        elif isinstance(rule, AsDraws):
            self.as_draws(lemma, rule)
            return
        elif not self.letters and (left := [p for x in rule.uses for p in probabilities(x.value)]):
            self.introduce(left[0], rule.uses).tell(lemma)
            return
        else:
            self.first(rule.uses)
        if isinstance(rule, Combination):
            opening = self.combination(lemma, rule)
        elif isinstance(rule, Put) and len(lines) == 1 and not rule.uses:
            opening = ["By logic alone,"]
        elif _is_stated(lemma):
            opening = ["We are given that"]
        self.close(lemma, opening, lines)

    def line(self, step: Step) -> Line:
        assert isinstance(step.rule, Deduction)
        is_formula = isinstance(step.rule, Rearranged)
        term = step.after if is_formula else self.lettered(step.after)
        return Line(None, term, rule=step.rule.phrases()[0])

    def close(self, lemma: Lemma, opening: list[Inline], lines: list[Line]) -> None:
        narrator, is_main = self.narrator, lemma is self.narrator.derivation.main
        shown = [text(line.right) for line in lines]
        lines = [line for k, line in enumerate(lines) if shown[k] not in shown[k + 1 : k + 2]]
        if narrator.detail == "brief":
            lines = [*lines[: min(is_main, len(lines) - 1)], lines[-1]]
        lines[0] = changed(lines[0], left=lemma.goal)
        if opening == [_last_opening(narrator.blocks)] and not is_main:
            opening = ["Likewise,"]
        if is_main:
            is_again = opening == [_last_opening(narrator.blocks)]
            narrator.conclude(lemma, ["And so"] if is_again else opening, lines)
        elif length(lemma.goal) + sum(length(line.right) for line in lines) <= SHORT:
            narrator.say(*opening, *(part for line in lines for part in (" ", line)), ".")
        else:
            narrator.show(opening, lines)
        narrator.said.add((lemma.goal, lemma.value))

    def introduce(self, unknown: Term, lemmas: tuple[Lemma, ...], *others: Term) -> _Teller:
        """Give a letter to the unknown in these lemmas, once all that is free of it is told."""
        network = self.narrator.network
        space = knowledge_of(network, unknown, *others).space
        taken = [*network.terms.lines, *(v.name for a in space.axes for v in a.variables)]
        x = Name(next((name for name in "xyzuvw" if name not in taken), fresh("x", taken)))
        own = probabilities(call("list", unknown, *others))
        letters: dict[Term, Term] = {t: x for t in own if space.symbol(t) == space.symbol(unknown)}
        self.first(tuple(_numerical(lemmas)))
        self.narrator.say("Write ", Line(x, unknown), ".")
        return _Teller(self.narrator, letters)

    def root(self, lemma: Lemma, rule: Root) -> tuple[list[Inline], list[Line]]:
        narrator = self.narrator
        knowledge = knowledge_of(narrator.network, rule.unknown, rule.instance.relation)
        earlier = rule.uses + lemma.steps[0].rule.uses
        inner = self.introduce(rule.unknown, earlier, rule.instance.relation)
        space, x = knowledge.space, inner.letters[rule.unknown]
        inner.first(rule.lemmas)
        values = {space.symbol(used.goal): used.value for used in rule.lemmas}
        relation = rule.instance.relation
        numbers = put_in(
            relation, {p: values.get(space.symbol(p), p) for p in probabilities(relation)}
        )
        words = "We are given that" if rule.instance.kind == "fact" else rule.phrases()[2]
        name = WORDS[rule.instance.kind][0]
        equation = Line(relation.children[0], relation.children[1], rule=name)
        if length(relation) <= SHORT / 2:
            narrator.say(words, " ", equation, ", that is,")
        else:
            narrator.say(words)
            narrator.blocks += [Equations((equation,), ","), Paragraph(("that is,",))]
        left, right = inner.lettered(numbers).children
        narrator.blocks.append(Equations((Line(left, right, rule="substitution"),)))
        found = roots(
            sympy.cancel(space.read(numbers.children[0] - numbers.children[1])),
            space.symbol(rule.unknown),
        )
        opening: list[Inline] = ["Solving this,"]
        if found is not None and len(found[0]) > 1:
            each = [Line(x, _written(knowledge, root), rule="solve") for root in found[0]]
            narrator.say("Its roots are ", *[p for line in each for p in (" and ", line)][1:], ".")
            inner.first(rule.guards)
            opening = ["Either way,"]
            if rule.limits or rule.guards or any(_is_outside(knowledge, r) for r in found[0]):
                opening = ["As no probability lies outside ", call("[]", ONE - 1, ONE), ","]
            if rule.limits:
                opening = ["As ", both(*dict.fromkeys(rule.limits)), ","]
        inner.first(lemma.steps[0].rule.uses)
        return opening, [inner.line(step) for step in lemma.steps]

    def combination(self, lemma: Lemma, rule: Combination) -> list[Inline]:
        narrator = self.narrator
        relations = [p.instance.relation for p in rule.premises if p.instance]
        knowledge = knowledge_of(narrator.network, lemma.goal, *relations)
        columns = [rule.multipliers, *([rule.opposite] if rule.opposite is not None else [])]
        rows: list[tuple[Cell, ...] | None] = [
            (
                (_linear(knowledge, premise),),
                (_source(premise),),
                *((_written(knowledge, column[k]),) for column in columns),
            )
            for k, premise in enumerate(rule.premises)
        ]
        if len(rows) > MOST_ROWS and narrator.detail != "full":
            rows = [*rows[: MOST_ROWS - 2], None, rows[-1]]
        if narrator.detail == "brief" or not rows:
            return ["Combining the facts,"]
        if len(rows) == 1 and rule.opposite is None:
            start = "We are given that " if _source(rule.premises[0]) == "given" else "We have "
            return [start, _linear(knowledge, rule.premises[0]), ", so"]
        titles = ["multiplier"] if len(columns) == 1 else ["from below", "from above"]
        narrator.say("These relations are linear in the joint probabilities:")
        header = tuple((title,) for title in ("relation", "source", *titles))
        narrator.blocks.append(Grid(header, tuple(rows), rule="linear-combination"))
        if rule.opposite is None:
            return ["Adding them with these multipliers, and using the sum rule,"]
        return [
            "No probability is negative, so adding them with these multipliers gives a bound from"
            " each side. The two bounds meet:"
        ]

    def as_draws(self, lemma: Lemma, rule: AsDraws) -> None:
        narrator, network = self.narrator, self.narrator.network
        values = {used.goal: used.value for used in rule.lemmas}
        self.first(tuple(used for used in rule.lemmas if head(used.goal.children[0]) != "not"))
        inner = with_priors(network, free_causes(network, lemma.goal) or [], values)
        teller = type(narrator)(
            rule.derivation, inner, narrator.report, narrator.detail, narrator.decimals
        )
        teller.blocks, teller.said = narrator.blocks, narrator.said
        teller.is_outermost = narrator.is_outermost and lemma is narrator.derivation.main
        teller.decimals = narrator.decimals if teller.is_outermost else ()
        teller.tell(rule.derivation.main, "")


def _last_opening(blocks: Sequence[Block]) -> Inline:
    """The words that began the last sentence but for any "Likewise"."""
    paragraphs = (block for block in reversed(blocks) if isinstance(block, Paragraph))
    parts = (part for block in paragraphs for part in reversed(block.parts))
    words = (part for part in parts if isinstance(part, str) and part[:1].isupper())
    return next((part for part in words if part != "Likewise,"), "")


def _numerical(lemmas: tuple[Lemma, ...]) -> list[Lemma]:
    """What these lemmas rest on that is free of the unknown."""
    found = []
    for lemma in lemmas:
        found += _numerical(lemma.steps[0].rule.uses) if probabilities(lemma.value) else [lemma]
    return found


def _written(knowledge: Knowledge, value: Expr) -> Term:
    network = knowledge.space.network
    return tidy(value, network.assumed, network.style)


def _is_outside(knowledge: Knowledge, value: Expr) -> bool:
    return knowledge.space.network.assumed.signs(value * (1 - value)) == {-1}


def _source(premise: Premise) -> str:
    if premise.instance is None:
        return "above"
    return "given" if premise.instance.kind == "fact" else "independence"


def _linear(knowledge: Knowledge, premise: Premise) -> Term:
    """The premise with its condition multiplied out. The larger side of an inequality is first."""
    space = knowledge.space
    if premise.instance is None:
        relation: Term = call("eq", premise.lemmas[0].goal, premise.lemmas[0].value)
    else:
        values = {space.quantity(used.goal): used.value for used in premise.lemmas}
        relation = premise.instance.relation
        known = {p: values.get(space.quantity(p), p) for p in probabilities(relation)}
        relation = put_in(relation, known)
    kind, (left, right) = head(relation), relation.children
    if kind in ("le", "lt"):
        kind, left, right = {"le": "ge", "lt": "gt"}[kind], right, left
    atoms = probabilities(relation)
    if len(atoms) == 1 and atoms[0] in (left, right) and (given := atoms[0].children[1]) != TRUE:
        joint = prob(both(*dict.fromkeys(conjuncts(both(*atoms[0].children)))))
        left, right = (joint if s == atoms[0] else times(s, prob(given)) for s in (left, right))
        return call(kind, left, right)
    if all(atom.children[1] == TRUE for atom in atoms) and knowledge.polynomial(
        call(kind, left, right)
    ) == space.read(left - right):
        return call(kind, left, right)
    assert premise.instance is not None
    numbers = {space.quantity(used.goal): space.read(used.value) for used in premise.lemmas}
    form = knowledge.linear(knowledge.polynomial(premise.instance.relation), numbers) or {}
    sides: tuple[list[Term], list[Term]] = ([], [])
    for mask, factor in form.items():
        is_right = factor.could_extract_minus_sign()
        size = _written(knowledge, -factor if is_right else factor)
        sides[is_right].append(size if mask == space.all else times(size, prob(space.spelt(mask))))
    return call(kind, plus(*sides[0]), plus(*sides[1]))
