"""Resolving the names in one term, and refusing a term that stands where it cannot."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from symbayes.kernel.errors import InputError, Place, Unsupported
from symbayes.kernel.operators.structure import SETS, STRUCTURE
from symbayes.kernel.terms import (
    BLANK,
    EVENTS,
    FALSE,
    QUESTIONS,
    TRUE,
    Apply,
    Label,
    Name,
    Num,
    Over,
    Range,
    Term,
    Var,
    call,
    has_question,
    head,
    times,
    walk,
)
from symbayes.language.resolution import undeclared
from symbayes.language.resolution.declarations import TRUTH_WORDS, Declarations, branches
from symbayes.language.resolution.vocabulary import (
    FAMILIES,
    OF_LISTS,
    as_distribution,
    check_arity,
    is_distribution,
    is_function,
    split_target,
    unknown_family,
)
from symbayes.runtime.failures import did_you_mean

Labels = Collection[str]  # labels that are expected here, and so win over a name spelt alike

_FORMULA = "Draw a variable from it, then define another from that: y = 2 x + 1."
_MIXTURE = "For a mixture, draw the component, z ~ {a: 0.5, b: 0.5}, and then x | z = a ~ …."


@dataclass(frozen=True)
class Resolver:
    """Each public method resolves a term that stands in one kind of position."""

    known: Declarations
    place: Place | None = None  # of the whole statement or question
    inside: str = ""  # what the term is part of, where that may hold no questions
    bound: frozenset[str] = frozenset()
    introduced: Mapping[str, int] = field(default_factory=dict)  # propositions, with their ranks
    is_asked: bool = False  # in a model or an identity, a bare list stands for all its values
    is_in_question: bool = False

    def over(self, ranges: Iterable[Range]) -> tuple[tuple[Range, ...], Resolver]:
        """The resolved ranges, and the resolver for what they govern."""
        done: list[Range] = []
        inner = self
        for name, domain in ranges:
            if name in dict(done):
                raise self.fault(domain, f"{name} is the index of two `for` clauses", "Rename one.")
            done.append((name, inner.set(domain)))
            inner = replace(inner, bound=inner.bound | {name})
        return tuple(done), inner

    def anything(self, term: Term) -> Term:
        labels = {text for text in self.known.labels if not self.known.is_fixed(text)}
        if is_distribution(term := as_distribution(term, self._has_name)):
            return self.distribution(term, labels)
        return self.set(term, labels) if head(term) in SETS else self.value(term, labels)

    def number(self, term: Term) -> Term:
        resolved = self.value(term)
        self._refuse_labels(term, resolved, "a number")
        if self._depth(term):
            parts = split_target(term)
            what = parts[0].name if parts else "this"
            mend = f"Pick one entry, as in {what}[i]." if parts else "Group with round brackets."
            raise self.fault(term, f"{what} is a list, where a number is needed", mend)
        return resolved

    def event(self, term: Term) -> Term:
        if head(term) == "()" and not any(isinstance(arg, Num) for arg in term.children):
            return Apply("and", tuple(map(self.event, term.children)))
        resolved = self.value(term)
        self._refuse_labels(term, resolved, "an event")
        if self.is_asked and self._depth(term):
            name = parts[0].name if (parts := split_target(term)) else "x"
            mend = f"Give its values, as in {name} = [1, 0, 1], or pick one entry, {name}[1]."
            raise self.fault(term, "a list stands where an event is needed", mend)
        return resolved

    def value(self, term: Term, labels: Labels = ()) -> Term:
        """A number, an event, a label or a list."""
        if isinstance(term, Name):
            return self._name(term, labels)
        if isinstance(term, Apply):
            return self._apply(term, labels)
        if isinstance(term, Label) and term.text not in self.known.labels:
            mend = did_you_mean(term.text, self.known.labels)
            mend = mend or "A label is declared among the values of a distribution or a symbol."
            raise self.fault(term, f'the label "{term.text}" is not declared', mend)
        if isinstance(term, Over):
            ranges, inner = self.over(term.ranges)
            body = inner.event if term.op in ("all", "any") else inner.number
            self._refuse_idle_index(term)
            return Over(term.op, ranges, body(term.body))
        return term

    def set(self, term: Term, labels: Labels = ()) -> Term:
        kind = head(term)
        if kind == "set":
            labels = self._beside(term.children, labels)
            return term.map(lambda member: self.value(member, labels))
        if kind == "setminus":
            return term.map(lambda part: self.set(part, labels))
        if kind in SETS:
            return term.map(self.number)
        if kind == "if":
            event, *choices = term.children
            return call("if", self.event(event), *(self.set(part, labels) for part in choices))
        self.value(term)
        mend = "Write members in braces, {1, 2, 5} or {1..n}, or an interval such as (0, 1)."
        raise self.fault(term, "a set is needed here", mend)

    def distribution(self, term: Term, labels: Labels = ()) -> Term:
        kind, args = head(term), term.children
        if kind == "table":
            pairs = (pair.children for pair in args)
            return call(
                kind, *(call("pair", self.value(k, labels), self.number(p)) for k, p in pairs)
            )
        if kind == "within":
            return call(kind, self.distribution(args[0], labels), self.set(args[1], labels))
        if kind == "Uniform" and len(args) == 1 and head(args[0]) != "keyword":
            return call(kind, self.set(args[0], labels))
        if kind == "Proportional" and len(args) == 2:
            is_event = head(args[1]) in EVENTS or isinstance(args[1], Name | Over)
            region = self.event(args[1]) if is_event else self.set(args[1], labels)
            return call(kind, self.number(args[0]), region)
        if kind == "Exactly":
            return term.map(lambda arg: self.value(arg, labels))
        if kind in ("Categorical", "Dirichlet") and len(args) > 1:
            raise self.fault(term, f"{kind} takes one list", f"Write {kind}([a, b, c]).")
        if kind == "Gamma" or is_distribution(term):
            return term.map(lambda arg: self._parameter(arg, kind))
        raise self._no_distribution(term)

    def _no_distribution(self, term: Term) -> InputError:
        kind = head(term)
        if (parts := split_target(term)) and (name := parts[0].name) not in self.known.names:
            if name not in FAMILIES:
                return unknown_family(name, parts[0].place or self.place)
            return self.fault(term, f"{name} needs its parameters, in round brackets")
        if kind != "if" and any(map(is_distribution, walk(term))):
            is_mixture = sum(map(is_distribution, walk(term))) > 1
            mend = _MIXTURE if is_mixture else _FORMULA
            return self.fault(term, "a distribution cannot be part of a formula", mend)
        mend = {
            "set": "For equal chances write Uniform({…}); for others, {a: 0.3, b: 0.7}.",
            "if": "Draw by cases, a line for each: X | event ~ …, then X | otherwise ~ ….",
        }.get("set" if kind in SETS else kind, "To name a value or a formula, write = for ~.")
        return self.fault(term, "a draw needs a distribution after its ~", mend)

    def fault(self, term: Term, cause: str, mend: str = "") -> InputError:
        """An error at the term's first name, or as near as is known."""
        places = (node.place for node in walk(term) if isinstance(node, Name) and node.place)
        place = next(places, self.place)
        if place and isinstance(term, Label):
            quoted = re.compile(f"[\"“'‘]{re.escape(term.text)}").search(place.text, place.column)
            place = replace(place, column=quoted.start() + 1) if quoted else place
        return InputError(cause, mend, place)

    def _parameter(self, term: Term, family: str) -> Term:
        if head(term) == "keyword":
            return call("keyword", term.children[0], self._parameter(term.children[1], family))
        if family not in ("Categorical", "Multinomial", "Dirichlet"):
            return self.number(term)
        return self.value(term)

    def _apply(self, term: Apply, labels: Labels) -> Term:
        kind, args = term.head, term.args
        if kind in ("eq", "ne", "in") and self.known.labels:
            self._refuse_numerals(*args)
            self._refuse_numerals(*reversed(args))
        if kind in ("eq", "ne"):
            return call(kind, *self._sides(*args))
        if kind in ("and", "or", "not", "holds"):
            return term.map(self.event)
        if kind == "in":
            return call(kind, self.value(args[0]), self.set(args[1], self._labels_of(args[0])))
        if kind == "index":
            return self._index(term)
        if kind == "if":
            labels = self._beside(list(branches(term)), labels)
            return call(kind, self.event(args[0]), *(self.value(arg, labels) for arg in args[1:]))
        if kind == "list":
            labels = self._beside(args, labels)
            return term.map(lambda entry: entry if entry == BLANK else self.value(entry, labels))
        if kind == "each":
            raise self.fault(term, "`each` stands only after the bar of a question")
        if kind == "blank":
            raise self.fault(term, "_ stands only in a list, for an entry that is not observed")
        if kind == "pi" and "pi" in self.bound:
            return self._name(Name("pi"), labels)
        if kind in QUESTIONS:
            return self._question(term)
        return self._function(term)

    def _function(self, term: Apply) -> Term:
        """An operator or a function of numbers, or of one list."""
        kind, args = term.head, term.args
        if kind in SETS:
            mend = "A set has no name: write it where it is used. A list goes in square brackets."
            raise self.fault(term, "a set or an interval stands where a value is needed", mend)
        if is_distribution(as_distribution(term, self._has_name)) or kind == "keyword":
            mend = "Draw a variable from it on a line of its own, with ~, and use that variable."
            raise self.fault(term, "a distribution stands where a value is needed", mend)
        if kind in OF_LISTS or (kind not in STRUCTURE and is_function(kind)):
            check_arity(kind, len(args), self.fault(term, "").place)
        if kind in OF_LISTS and len(args) == 1:
            resolved = call(kind, self.value(args[0]))
            if not self._depth(args[0]):
                mend = (
                    f"Give it a list or an indexed variable, or write {kind}(… for i in {{1..n}})."
                )
                raise self.fault(term, f"{kind} needs a list", mend)
            return resolved
        return term.map(self.number)

    def _refuse_numerals(self, subject: Term, value: Term) -> None:
        """The number 1 is never equal to the label "1", so to compare them is a slip."""
        for number in value.children if head(value) in ("list", "set") else (value,):
            text = (number.text or str(number.value)) if isinstance(number, Num) else None
            if text in self.known.labels and text in self.known.labels_of(subject):
                mend = f'Write "{text}" here too, or give the values as numbers.'
                raise self.fault(subject, f'the number {text} is not the label "{text}"', mend)

    def _sides(self, left: Term, right: Term) -> tuple[Term, Term]:
        second = self.value(right, self._labels_of(left)) if self._is_declared(left) else None
        if isinstance(second, Label):
            return self.value(left), second
        first = self.value(left, self._labels_of(right))
        return first, second or self.value(right, self._labels_of(left))

    def _question(self, term: Apply) -> Term:
        if self.inside:
            mend = "Questions belong in `ask`, or in a fact such as P(A | B) = 0.3."
            raise self.fault(term, f"{term.head}(…) cannot stand inside {self.inside}", mend)
        roles = QUESTIONS[term.head]
        if len(roles) != len(term.args):
            raise self.fault(term, f"{term.head} takes {', '.join(roles)}")
        if self.is_in_question and not self.is_asked:
            cause = f"{term.head}(…) stands inside another question, in a fact or an identity"
            raise Unsupported(cause, "That can be done only in `ask`.", self.fault(term, "").place)
        if "given" in roles and not self.is_in_question:
            return replace(self, is_in_question=True)._arguments(term)
        return self._arguments(term)

    def _arguments(self, term: Apply) -> Term:
        roles = QUESTIONS[term.head]
        by_role = {"event": self._subject, "given": self._given, "relation": self.event}
        by_role |= {"level": self.number, "symbol": self._symbol, "quantity": self._quantity}
        pairs = zip(roles, term.args, strict=True)
        return call(term.head, *(by_role.get(role, self.value)(arg) for role, arg in pairs))

    def _given(self, term: Term) -> Term:
        """Events, and quantities that stand for their values."""
        if not self.is_asked:
            return self.event(term)
        if head(term) == "and":
            return term.map(self._given)
        if head(term) == "mul" and term.children[0] == Name("each") and not self._has_name("each"):
            term = call("each", times(*term.children[1:]))
        if head(term) == "each":
            return self._at_index(term.children[0]) or call(
                "each", self._quantity(term.children[0])
            )
        return self._at_index(term) or (self.value(term) if self._depth(term) else self.event(term))

    def _subject(self, term: Term) -> Term:
        if head(term) == "and":
            return term.map(self._subject)
        return self._at_index(term) or self.event(term)

    def _at_index(self, term: Term) -> Term | None:
        """In a sum over H, a bare H says that the variable has that value: P(D | H) P(H)."""
        if not isinstance(term, Name) or term.name not in self.bound:
            return None
        declared = self.known.names.get(term.name)
        if declared is None or declared.depth or self.known.is_fixed(term.name):
            return None
        return call("eq", Var(term.name), term)

    def _refuse_idle_index(self, term: Over) -> None:
        """An index that is spelt as a constant or a variable does not vary it."""
        for name, _ in term.ranges if has_question(term.body) else ():
            declared = self.known.names.get(name)
            is_used = any(name in part.names for part in term.children[1:])
            if declared is not None and declared.kind != "symbol" and not is_used:
                raise self.fault(
                    term,
                    f"{name} is not a symbol, so it cannot be varied",
                    f"Declare it with `symbol {name} in …`, or give the index another name.",
                )

    def _quantity(self, term: Term) -> Term:
        resolved = self.value(term)
        if isinstance(resolved, Label):
            self._refuse_labels(term, resolved, "a variable")
        return resolved

    def _symbol(self, term: Term) -> Term:
        resolved = self.value(term)
        if split_target(resolved) is None:
            mend = "Declare it with a range and no prior, as in symbol q in (0, 1)."
            what = resolved.name if isinstance(resolved, Var) else "this"
            raise self.fault(term, f"{what} is not a symbol, so it cannot be varied", mend)
        return resolved

    def _name(self, term: Name, labels: Labels) -> Term:
        name = term.name
        if name in self.bound:
            return term
        if name in labels:
            return Label(name)
        if (declared := self.known.names.get(name)) is not None:
            return term if declared.kind == "symbol" else Var(name)
        if name in self.introduced:
            return Var(name)
        if name in self.known.labels:
            return Label(name)
        if name in TRUTH_WORDS:
            return TRUE if name.lower() == "true" else FALSE
        others = [*sorted(self.bound), *self.introduced]
        mend = undeclared.mend(term, self.known, others, may_be_label=bool(self.inside))
        if name == "each":
            mend = "After a bar, write `each Y`, or with a formula, `each (X + Y)`."
        raise self.fault(term, f"{name} is not declared", mend)

    def _index(self, term: Apply) -> Term:
        base, *rest = term.args
        resolved, most = self.value(base), self._depth(base)
        if len(rest) > most:
            name = base.name if isinstance(base, Name) else "this"
            takes = f"{most} {'index' if most == 1 else 'indices'}" if most else "no index"
            mend = "" if most else f"Declare {name}[i] … for i in {{1..n}}, or multiply with ( )."
            raise self.fault(base, f"{name} takes {takes}", mend)
        indices = tuple(self.value(index) for index in rest)
        if isinstance(resolved, Var):
            return Var(resolved.name, (*resolved.index, *indices))
        return call("index", resolved, *indices)

    def _depth(self, term: Term) -> int:
        if parts := split_target(term):
            if parts[0].name in self.bound:
                return 0
            if parts[0].name in self.introduced:
                return self.introduced[parts[0].name] - len(parts[1])
        if head(term) == "if":
            return max(map(self._depth, term.children[1:]))
        return self.known.depth(term)

    def _has_name(self, name: str) -> bool:
        return name in self.known.names or name in self.bound or name in self.introduced

    def _is_declared(self, term: Term) -> bool:
        parts = split_target(term)
        return parts is not None and parts[0].name in self.known.names

    def _labels_of(self, term: Term) -> Labels:
        return self.known.labels_of(term) if self.known.ambiguous else ()

    def _beside(self, values: Collection[Term], labels: Labels) -> Labels:
        """Among plain labels, the other labels of the same variables are expected too."""
        if not self.known.ambiguous:
            return labels
        plain = {v.name for v in values if isinstance(v, Name)} - self.known.names.keys()
        groups = (group for group in self.known.own_labels.values() if group & plain)
        return frozenset(labels).union(*groups)

    def _refuse_labels(self, term: Term, resolved: Term, wanted: str) -> None:
        for leaf in branches(resolved):
            if isinstance(leaf, Label):
                owners = (n for n, own in self.known.own_labels.items() if leaf.text in own)
                mend = f"Compare a variable with it, as in {next(owners, 'X')} = {leaf.text}."
                raise self.fault(term, f"{leaf.text} is a label, where {wanted} is needed", mend)
