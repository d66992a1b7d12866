"""A checked proof or counter-example, as a page."""

from __future__ import annotations

from dataclasses import replace

from symbayes.kernel.derivation import Lemma
from symbayes.kernel.facts.sample_space import probabilities
from symbayes.kernel.rules.facts.witnesses import CounterExample, Rewrite
from symbayes.kernel.terms import TRUE, Name, Over, Term, both, call, head, walk
from symbayes.pages.narration.narrate import Detail
from symbayes.pages.page import Block, Equations, Grid, Inline, Line, Page, Paragraph


def _rules(lemma: Lemma) -> list[Rewrite]:
    return [step.rule for step in lemma.steps if isinstance(step.rule, Rewrite)]


def _chain(lemma: Lemma) -> Equations:
    lines = [
        Line(None, step.after, reason=rule.phrases()[1], rule=rule.phrases()[0])
        for step, rule in zip(lemma.steps, _rules(lemma), strict=True)
    ]
    return Equations((replace(lines[0], left=lemma.goal), *lines[1:]))


def proof_page(claim: Term, lemma: Lemma, detail: Detail) -> Page:
    rules = _rules(lemma)
    derived = list({(x.goal, x.value): x for rule in rules for x in rule.lemmas}.values())
    blocks: list[Block] = []
    if not any(rule.changes for rule in rules):
        is_alike = set(probabilities(lemma.goal)) == set(probabilities(lemma.value))
        words = (
            "By algebra alone," if is_alike else "Equivalent events have equal probabilities, so"
        )
        chain = _chain(lemma).lines if rules else ()
        lines = tuple(replace(x, reason="", rule=x.rule if is_alike else "logic") for x in chain)
        blocks += [Paragraph((words,)), Equations(lines)] if lines else []
    elif len(rules) == 1 and len(derived) == 1 and {lemma.goal, lemma.value} >= {derived[0].goal}:
        blocks += [Paragraph(("By the product rule and then the sum rule,",)), _chain(derived[0])]
    else:
        shown = derived if detail == "full" else derived[: detail == "normal"]
        for k, each in enumerate(shown):
            words = "Likewise," if k else "Marginalisation follows from the product and sum rules:"
            blocks += [Paragraph((words,)), _chain(each)]
        words = "The same argument holds for any event. So" if derived != shown else "So"
        blocks += [Paragraph((words if shown else "One rule at a time,",)), _chain(lemma)]
    if head(claim) == "eq":
        is_shown = len(blocks) > 1 and blocks[-1] != _chain(derived[0]) if derived else bool(blocks)
        result = (
            ["the identity"]
            if is_shown
            else ["that ", Line(claim.children[0], claim.children[1], rule="identity")]
        )
        closing: list[Inline] = ["This proves ", *result]
    else:
        closing = ["No probability is negative, so ", claim]
    terms = [claim, *(t for x in (lemma, *derived) for step in x.steps for t in (step.after,))]
    has_condition = any(p.children[1] != TRUE for t in terms for p in probabilities(t))
    has_divisor = any(head(p) == "div" and probabilities(p.children[1]) for p in walk(claim))
    closing.append(".")
    if has_condition or has_divisor:
        closing.append(
            " Each condition is taken to have positive probability"
            + (" or density" if _has_integral(claim) else "")
            + (", and each divisor not to be zero." if has_divisor else ".")
        )
    return (*blocks, Paragraph(tuple(closing)))


def _has_integral(claim: Term) -> bool:
    sums = (part for part in walk(claim) if isinstance(part, Over))
    return any(head(members) not in ("range", "set") for s in sums for _, members in s.ranges)


def refutation_page(claim: Term, example: CounterExample, *, has_model: bool) -> Page:
    opening: list[Inline] = ["The claim is false. Take "]
    if example.settings:
        opening += [both(*(call("eq", Name(name), x) for name, x in example.settings)), " and "]
    opening.append(
        "this joint distribution" + (", which satisfies the model:" if has_model else ":")
    )
    header = (("outcome",), ("probability",))
    rows = [((event,), (x,)) for event, x in example.cells]
    left, right = claim.children
    sides: list[Inline] = ["Then ", Line(left, example.left, rule="counter-example"), ", but "]
    sides += [Line(right, example.right, rule="counter-example"), "."]
    if not probabilities(right):
        sides = ["Then ", Line(left, example.left, rule="counter-example"), "."]
    grid = Grid(header, tuple(rows), rule="counter-example")
    return Paragraph(tuple(opening)), grid, Paragraph(tuple(sides))
