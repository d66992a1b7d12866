"""From a checked derivation to a page. Every formula on it is a term of the derivation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from symbayes.kernel.balls import decimal
from symbayes.kernel.derivation import Derivation, Lemma, Step, Summary
from symbayes.kernel.replay import Report
from symbayes.kernel.rules.by_cases import ByCases
from symbayes.kernel.rules.distributions import Recognise
from symbayes.kernel.rules.elimination.eliminate import Eliminate
from symbayes.kernel.rules.factorisation import Factorise
from symbayes.kernel.rules.facts.deductions import Deduction
from symbayes.kernel.rules.probability import Bayes, Definition, Improper, ProductRule
from symbayes.kernel.rules.substitution import Algebra, Tabulate
from symbayes.kernel.terms import (
    ONE,
    QUESTIONS,
    ZERO,
    Name,
    Num,
    Over,
    Table,
    Term,
    head,
    operands,
    walk,
)
from symbayes.language.compiling.compiled import CompiledModel
from symbayes.pages.narration import endings, grids, inner_pages, phrases
from symbayes.pages.narration.abbreviations import abbreviated
from symbayes.pages.narration.fact_pages import tell_deduction
from symbayes.pages.page import Block, Decimal, Equations, Inline, Line, Page, Paragraph
from symbayes.printing.text import text
from symbayes.solvers.forms.writer import length
from symbayes.tactics.probabilities.look_up import is_plain

Detail = Literal["brief", "normal", "full"]
DETAILS = ("brief", "normal", "full")
HUGE, CLUMSY = 40, 75  # lengths of a number and of a formula
MOST_CASES = 4  # of more cases, only the first two are told
MOST_LEMMAS = 8  # of more lemmas of one step, only the first few and the last are told


def narrate(
    derivation: Derivation,
    network: CompiledModel,
    report: Report,
    detail: Detail,
    decimals: Sequence[str],
    earlier: Sequence[tuple[str, Derivation]] = (),
) -> Page:
    """What an `earlier` derivation in the same model has shown is quoted, under its name."""
    narrator = Narrator(derivation, network, report, detail, tuple(map(Decimal, decimals)))
    for name, other in reversed(earlier):
        for each in (other, *(inner.derivation for inner in other.inner)):
            narrator.earlier |= {(lemma.goal, lemma.value): name for lemma in each.lemmas()}
    narrator.tell_whole()
    return abbreviated(tuple(narrator.blocks))


def is_table(term: Term) -> bool:
    """Whether a term is a look-up, which says nothing when it is printed as a formula."""
    return any(
        (isinstance(part, Table) and part.scope) or head(part) == "select" for part in walk(term)
    )


def _ingredients(term: Term) -> Counter[Term]:
    """Equal for two terms that differ only in how a product or quotient is arranged."""
    if head(term) in ("mul", "div"):
        return sum(map(_ingredients, term.children), Counter())
    return Counter([term] if term != ONE else [])


def _is_dull(line: Line, lemma: Lemma, *, is_full: bool) -> bool:
    """Whether the line is a look-up in a table, or is mostly the digits of a huge number."""
    is_case_list = line.rule in ("each-value", "substitution") and grids.has_cases(line.right)
    is_huge = length(line.right) > 3 * CLUMSY and not line.right.variables
    is_huge &= line.right != lemma.value or not endings.standing(line.right)
    is_huge |= any(isinstance(part, Num) and length(part) > HUGE for part in walk(line.right))
    return (
        is_table(line.right) or (bool(lemma.ranges) and is_case_list) or (is_huge and not is_full)
    )


def _replaces(line: Line, above: Line) -> bool:
    """Whether the line above is only a clumsier form of this one."""
    if line.rule == "expansion" or ZERO in operands(above.right, "mul"):
        return True
    if line.rule not in ("algebra", "model", "substitution") or above.right.variables:
        return False
    old, new = length(above.right), length(line.right)
    totals = [sum(isinstance(t, Over) for t in walk(each.right)) for each in (above, line)]
    is_filled_in = line.rule != "algebra" and totals[0] > totals[1]
    return (
        is_filled_in
        or (old > CLUMSY and new < old / 2)
        or _ingredients(line.right) == _ingredients(above.right)
    )


def _is_immediate(lemma: Lemma) -> bool:
    """Whether it is read straight off the model, with nothing summed or integrated."""
    return not any(step.after.has(Over) for step in lemma.steps)


class Narrator:
    def __init__(
        self,
        derivation: Derivation,
        network: CompiledModel,
        report: Report,
        detail: Detail,
        decimals: tuple[Decimal, ...],
    ) -> None:
        self.derivation, self.network, self.report = derivation, network, report
        self.detail, self.decimals = detail, decimals
        self.blocks: list[Block] = []
        self.told: set[Lemma] = set()
        self.said: set[tuple[Term, Term]] = set()  # the same, for those of another case
        self.earlier: dict[tuple[Term, Term], str] = {}
        self.is_outermost = self.is_result = True
        self.has_table = False
        steps = (step for lemma in derivation.lemmas() for step in lemma.steps)
        cells = (u for s in steps if isinstance(s.rule, Tabulate) for u in s.rule.uses)
        self.told.update(lemma for lemma in cells if detail != "full" and _is_immediate(lemma))

    def tell_whole(self) -> None:
        """The inner questions, and then the one that holds them."""
        derivation, blocks = self.derivation, self.blocks
        for inner in inner_pages.told(derivation):
            value = inner.derivation.main.value
            source = self.earlier.get((inner.derivation.main.goal, value))
            if source is None:
                self.aside(inner.derivation, inner.model).tell_whole()
            else:
                self.quote(source, inner.question, value)
        start = max(len(blocks) - 1, 0)
        self.tell(derivation.main, "")
        if derivation.inner:
            blocks[start:] = inner_pages.as_asked(blocks[start:], derivation, self.network)

    def aside(self, derivation: Derivation, network: CompiledModel) -> Narrator:
        """A narrator of a derivation that this one rests on, who writes on the same page."""
        other = Narrator(derivation, network, self.report, self.detail, ())
        other.blocks, other.said, other.earlier = self.blocks, self.said, self.earlier
        other.is_outermost = other.is_result = False
        return other

    def say(self, *parts: Inline) -> None:
        """Add a sentence, to the paragraph before it if that is still open."""
        if self.blocks and isinstance(last := self.blocks[-1], Paragraph):
            self.blocks[-1] = Paragraph((*last.parts, " ", *parts))
        elif parts:
            self.blocks.append(Paragraph(parts))

    def quote(self, source: str, goal: Term, value: Term) -> None:
        if is_table(value) or length(value) > CLUMSY / 2:
            self.say(goal, f" was found in {source}.")
        else:
            self.say(f"From {source}, ", Line(goal, value, rule="earlier"), ".")

    def line(self, step: Step, before: Term, left: Term | None) -> Line:
        rule, reason = phrases.reason(step, before)
        return Line(left, step.after, reason=reason, rule=rule)

    def is_lookup(self, lemma: Lemma) -> bool:
        """Whether it is one line of the model, perhaps once a condition that is idle is dropped."""
        steps = lemma.steps
        if steps and isinstance(steps[0].rule, Factorise) and head(steps[0].after) == "P":
            given = (set(term.children[1].variables) for term in (steps[0].after, lemma.goal))
            steps = steps[1:] if next(given) < next(given) else steps
        return head(lemma.goal) == "P" and all(
            type(s.rule) is Algebra and not s.rule.uses for s in steps
        )

    def is_worth_telling(self, lemma: Lemma) -> bool:
        if lemma in self.told or not lemma.steps or (lemma.goal, lemma.value) in self.said:
            return False
        return len(lemma.steps) > 1 or not self.is_lookup(lemma) or self.detail == "full"

    def tell_used(self, step: Step, before: Term) -> None:
        used = [lemma for lemma in step.rule.uses if self.is_worth_telling(lemma)]
        lookups = [lemma for lemma in used if self.is_lookup(lemma)]
        others = [lemma for lemma in used if lemma not in lookups]
        if lookups and self.detail != "brief":
            self.tell_lookups(lookups)

        if len(others) > MOST_LEMMAS and self.detail != "full":
            others = others[:2]
            self.told.update(used)
            self.told.difference_update(others)
        for lemma in others:
            self.tell(lemma, phrases.role(lemma, before, self.derivation))
        if len(used) > len(lookups) + len(others):
            self.say("The others follow in the same way.")

    def tell_lookups(self, lemmas: list[Lemma]) -> None:
        self.told.update(lemmas)
        if any(length(lemma.steps[0].after) > 14 for lemma in lemmas) or len(lemmas) > 4:
            chains = (
                self.kept(m, [self.line(s, b, None) for b, s in m.links()], is_closing=True)
                for m in lemmas
            )
            is_second = Paragraph(("From the model,",)) in self.blocks[-2:-1]
            opening = "Likewise," if is_second else "From the model,"
            self.show([opening], [line for lines in chains for line in lines])
            return
        is_complement = all(phrases.is_complement(lemma.steps[0].after) for lemma in lemmas)
        start = "By the sum rule, " if is_complement else "From the model, "
        is_again = (
            self.blocks and isinstance(last := self.blocks[-1], Paragraph) and start in last.parts
        )
        parts: list[Inline] = ["Likewise, " if is_again else start]
        for k, lemma in enumerate(lemmas):
            rule = "sum-rule" if is_complement else "model"
            steps = [step.after for step in lemma.steps]
            parts += [
                Line(lemma.goal, steps[0], rule=rule),
                *(p for t in steps[1:] for p in (" ", Line(None, t, rule="algebra"))),
            ]
            parts.append("." if k == len(lemmas) - 1 else " and " if k == len(lemmas) - 2 else ", ")
        self.say(*parts)

    def tell(self, lemma: Lemma, role: str) -> None:
        if lemma in self.told:
            return
        self.told.add(lemma)
        is_main = lemma is self.derivation.main
        source = None if is_main else self.earlier.get((lemma.goal, lemma.value))
        if source is not None and not self.is_lookup(lemma):
            self.quote(source, lemma.goal, lemma.value)
            return
        first = lemma.steps[0].rule if lemma.steps else None
        if isinstance(first, Improper):
            weight = Line(lemma.value, lemma.goal, rule="constant")
            self.say(
                "Write ", weight, " for the prior's total weight: a constant, which will cancel."
            )
            return
        if isinstance(first, Deduction):
            tell_deduction(self, lemma)
            return
        if isinstance(first, ByCases) and head(lemma.goal) == "Dist":
            self.tell_distributions(lemma, first)
            return
        if isinstance(first, Recognise) and first.kernel is not None:
            self.tell_kernel(lemma, lemma.steps[0], first)
            return
        if not (is_main or isinstance(first, Bayes | ProductRule | Definition)):
            for before, step in lemma.links():
                self.tell_used(step, before)
        last_block = self.blocks[-1:]
        opening: Sequence[Inline] = phrases.opening(lemma, role, self.network)
        lines: list[Line] = []
        for before, step in lemma.links():
            if any(map(self.is_worth_telling, step.rule.uses)) or grids.is_displayed(step):
                if self.show(opening, self.kept(lemma, lines, is_closing=False)):
                    opening = ["So"]
                lines = []
                count = len(self.blocks), self.blocks[-1:]
                self.tell_used(step, before)
                self.tell_aside(step, before, lemma)
                if isinstance(step.rule, Summary | ByCases):
                    opening = phrases.conclusion(step, before)
                elif count != (len(self.blocks), self.blocks[-1:]) and step is not lemma.steps[0]:
                    opening = phrases.resumption(lemma, is_main=is_main)
            lines.append(self.line(step, before, None))
        lines = self.kept(lemma, lines, is_closing=True)
        if is_main:
            self.conclude(lemma, opening, lines)
        elif len(lines) == 1 and opening == ["Hence"] and length(lines[0].right) < 12:
            self.say("Hence ", replace(lines[0], reason=""), ".")
        elif head(lemma.goal) == "Dist":
            self.show(opening, [endings.distribution_line(lines[-1], lemma)])
        else:
            self.show(opening, lines)
        if not is_main and self.detail != "full" and head(lemma.goal) in QUESTIONS:
            self.tell_size("It" if last_block != self.blocks[-1:] else lemma.goal, lemma.value)
        self.said.add((lemma.goal, lemma.value))

    def tell_size(self, subject: Inline, value: Term) -> None:
        """A number whose lines were left out for their length."""
        is_huge = any(isinstance(part, Num) and length(part) > HUGE for part in walk(value))
        if is_huge and value.kinds <= {Num, "div", "neg"}:
            about = Decimal(decimal(self.network.written.expression(value), 4))
            self.say(subject, " is worked out exactly, as a fraction that is about ", about, ".")
        elif is_huge and value.names <= set(self.network.constants.values()):
            self.say(subject, " is worked out exactly, in numbers too long to print.")

    def kept(self, lemma: Lemma, lines: list[Line], *, is_closing: bool) -> list[Line]:
        """The lines of a chain that say something new, the first of them with its left side."""
        found: list[Line] = []
        is_main, is_full = lemma is self.derivation.main, self.detail == "full"
        for line in lines:
            is_result = is_main and is_closing and line is lines[-1]
            if text(line.right) == text(found[-1].right if found else lemma.goal):
                continue
            if not is_result and _is_dull(line, lemma, is_full=is_full):
                continue
            if found and not is_full and _replaces(line, found[-1]):
                old = found.pop()
                line = replace(old, right=line.right)
            found.append(line)
        if self.detail == "brief":
            found = (
                (found[-1:] if is_closing else found[:1] * is_main)
                if not is_main or len(found) > 2
                else found
            )
        if not found:
            return []
        first = replace(found[0], left=lemma.goal, reason=found[0].reason * (len(found) > 2))
        return [first, *found[1:]]

    def show(self, opening: Sequence[Inline], lines: list[Line], punctuation: str = ".") -> bool:
        if lines:
            self.say(*opening)
            if not any(line.rule in phrases.NAMED for line in lines):
                lines = [replace(line, reason="") for line in lines]
            self.blocks.append(Equations(tuple(lines), punctuation))
        return bool(lines)

    def tell_aside(self, step: Step, before: Term, lemma: Lemma) -> None:
        """What a step sets out beside its chain: a table, the eliminations, or its cases."""
        if isinstance(step.rule, ByCases):
            cases = step.rule.cases
            told = cases[:2] if len(cases) > MOST_CASES and self.detail != "full" else cases
            for condition, derivation in told:
                self.say("Suppose that ", condition, ".")
                self.aside(derivation, self.network.meeting(condition)[0]).tell_whole()
            if len(told) < len(cases):
                self.say("The other cases follow in the same way.")
        elif isinstance(step.rule, Tabulate):
            self.say("A table does the arithmetic:")
            self.blocks.append(grids.hypotheses(step.rule, before, step.after))
            self.has_table = True
        elif isinstance(step.rule, Eliminate) and self.detail != "brief":
            for block in grids.eliminations(
                step.rule, self.network.within(lemma.ranges), is_full=self.detail == "full"
            ):
                if isinstance(block, Paragraph):
                    self.say(*block.parts)
                else:
                    self.blocks.append(block)

    def tell_distributions(self, lemma: Lemma, rule: ByCases) -> None:
        """A distribution in each case is the result: there is no one formula to end on."""
        for condition, derivation in rule.cases:
            self.say("Suppose that ", condition, ".")
            case = self.aside(derivation, self.network.meeting(condition)[0])
            case.is_result = self.is_result
            case.tell_whole()
        self.close(lemma)

    def tell_kernel(self, lemma: Lemma, step: Step, rule: Recognise) -> None:
        """Posterior is proportional to likelihood times prior."""
        function, kernel = rule.function, rule.kernel
        assert kernel is not None
        for before, inner in function.links():
            self.tell_used(inner, before)
        left = endings.posterior(lemma.goal, function)
        lines = [Line(left, function.goal, "∝", "Bayes' theorem", rule="bayes")]
        steps = self.kept(
            function,
            [self.line(s, before, None) for before, s in function.links()],
            is_closing=True,
        )
        steps = steps[:1] if head(function.goal) == "mul" and self.detail != "full" else steps
        lines += [
            replace(line, left=None, reason=line.reason or "the model" * (line is steps[0]))
            for line in steps
        ]
        if text(lines[-1].right) != text(kernel):
            lines.append(Line(None, kernel, "∝", "dropping constants", rule="kernel"))
        self.say("Dropping the factors that are free of ", Name(function.ranges[-1][0]), ",")
        self.blocks.append(Equations(tuple(lines)))
        is_result = self.is_result and lemma is self.derivation.main
        result = Line(lemma.goal, step.after, "~", boxed=is_result, rule="family")
        self.say(*endings.family_sentence(result))
        self.close(lemma)

    def close(self, lemma: Lemma) -> None:
        """What the result rests on, after a distribution."""
        if self.is_outermost and lemma is self.derivation.main:
            if words := endings.closing(lemma, self.network, self.report, has_digits=False):
                self.say(*words)

    def conclude(self, lemma: Lemma, opening: Sequence[Inline], lines: list[Line]) -> None:
        value = lemma.value
        if head(value) == "table":
            if not self.has_table or len(lemma.goal.children[0].children) > 1:
                self.say("At each value, this gives:")
                self.blocks.append(grids.distribution(lemma.goal, value))
                self.close(lemma)
                return
            opening = ["So"]
        if not lines or lines[-1].right != value:
            lines = [*lines, Line(None if lines else lemma.goal, value, rule="algebra")]
        last = replace(lines[-1], boxed=self.is_result, approximately=self.decimals)
        shown, roots = endings.with_named_roots(lemma)
        last = replace(last, right=shown)
        if head(lemma.goal) == "Dist" and not is_plain(value):
            last = endings.distribution_line(last, lemma)
        if self.is_outermost and endings.standing(value) == "integral":
            last = replace(last, check="numeric" if self.decimals else last.check)
        after = (
            endings.closing(lemma, self.network, self.report, has_digits=bool(self.decimals))
            if self.is_outermost
            else []
        )
        after = [*roots, *after]
        is_continued = bool(after) and isinstance(after[0], str) and after[0][0].islower()
        self.show(opening, [*lines[:-1], last], "," if is_continued else ".")
        self.say(*after)
