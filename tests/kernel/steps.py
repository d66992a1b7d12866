"""Single steps, typed in the notation and put to the kernel."""

from functools import cache

from symbayes.kernel.derivation import Lemma, Step
from symbayes.kernel.replay import verdict
from symbayes.kernel.terms import Name, Over, substitute
from symbayes.language.notation.parse import Origin, parse_expression
from symbayes.language.questions.posing import READER
from tests.oracles.derivations import parse

VALUE = "_value"  # `x_value` is typed for the value of x, which the kernel calls x


class Stage:
    """A model, in whose names steps are typed. `free` declares the names that range freely."""

    def __init__(self, model, free=""):
        self.model, self._free = model, free

    @cache  # noqa: B019
    def _read(self, text):
        text = f"sum({text} {self._free})" if self._free else text
        term, network = parse(self.model).resolved(parse_expression(text, Origin("<test>")), {})
        term = _with_own_names(term)
        return (term.body, term.ranges, network) if self._free else (term, (), network)

    def __call__(self, text):
        return self._read(text)[0] if isinstance(text, str) else text

    @property
    def ranges(self):
        return self._read("0")[1]

    @property
    def network(self):
        return self._read("0")[2]

    def lemma(self, goal, *links):
        """The links are a rule and its term, in turn."""
        steps = zip(links[::2], map(self, links[1::2]), strict=True)
        return Lemma(self(goal), tuple(Step(*pair) for pair in steps), self.ranges)

    def verdict(self, before, rule, after):
        return verdict(self(before), Step(rule, self(after)), self.network, self.ranges, READER)

    def holds(self, before, rule, after):
        found = self.verdict(before, rule, after)
        assert found.holds, found.reason
        return found.provisos

    def fails(self, before, rule, after, reason):
        found = self.verdict(before, rule, after)
        assert (found.holds, found.reason) == (False, reason), found


def _with_own_names(term):
    term = term.map(_with_own_names)
    if not isinstance(term, Over):
        return term
    own = {name: Name(name.removesuffix(VALUE)) for name, _ in term.ranges}
    ranges = tuple((own[name].name, substitute(members, own)) for name, members in term.ranges)
    return Over(term.op, ranges, substitute(term.body, own))
