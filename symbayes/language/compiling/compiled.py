"""A network together with the lines that it was compiled from."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, Self

from symbayes.kernel.caching import remembered
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.model.laws import VECTORS
from symbayes.kernel.model.network import Network
from symbayes.kernel.terms import COMPARISONS, TRUE, Num, Term, Var, walk
from symbayes.language.compiling.reader import ModelReader
from symbayes.language.resolution.statements import Draw, Implied, Statement
from symbayes.printing.text import text
from symbayes.solvers.forms.writer import Style

STYLED_LINES = 200  # the author's habits are judged by the first lines of a long model


class CompiledModel(Network):
    """What all but the kernel and the solvers know of a model."""

    terms: ModelReader
    outer: Self | None  # type: ignore[assignment]

    @classmethod
    def of(cls, statements: Sequence[Statement]) -> Self:
        """The model that some resolved statements mean."""
        reader = ModelReader(statements)
        return cls(reader, reader.assumptions())

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.terms.statements

    @property
    def settings(self) -> Mapping[str, Term]:
        """The values that `setting` has put in."""
        return self.terms.settings

    @property
    def constants(self) -> Mapping[Draw, str]:
        """The name for the total weight of each Proportional line."""
        return self.terms.constants

    def __str__(self) -> str:
        """The graph: each symbol, and each draw with its plates, domain, parents and cases."""
        rows = [f"symbol {name} in {text(d.members)}" for name, d in self.symbols.items()]
        rows += [f"assume {text(relation)}" for relation in self.terms.relations]
        draws = (line for line in self.statements if isinstance(line, Draw))
        for target, plates in dict.fromkeys(
            (t, line.plates) for line in draws for t in line.targets
        ):
            typical = self.within((i, self.terms.ground(members)) for i, members in plates)
            each = "".join(f" for {i} in {text(members)}" for i, members in plates)
            try:
                rows += [
                    row for v in typical.terms.variables(target) for row in typical._draw(v, each)
                ]
            except Unsupported as error:
                rows.append(f"{text(target)}{each}: read item by item, since {error.cause}")
        return "\n".join(rows)

    def _draw(self, item: Var, plates: str) -> Iterator[str]:
        node = self.node(item)
        parents = ", ".join(map(text, (node.step or node).parents)) or "nothing"
        yield f"{text(item)} in {text(self.domain(item).members)}{plates}, given {parents}"
        for case in node.cases:
            bar = "" if case.event == TRUE else f"| {text(case.event)} "
            yield f"    {'| otherwise ' if case.is_otherwise else bar}~ {text(case.law)}"

    @remembered
    def notes(self) -> dict[Hashable, Any]:
        """Where a reader of questions or of faults may remember what it found of this view."""
        return {}

    @remembered
    def sound(self) -> set[Hashable]:
        """The kinds of draw in which no fault can arise."""
        return set()

    @remembered
    def deferred(self) -> list[tuple[str, Callable[[], None]]]:
        """The checks that were too long to make in advance, under the names that they concern."""
        return self.outer.deferred if self.outer else []

    def setting(self, values: Mapping[str, Term]) -> Self:
        """The model in which some symbols or constants have these values."""
        return self.over(self.terms.setting(values)) if values else self

    def restated(self, statements: Sequence[Statement]) -> Self:
        """The same model in other lines: it keeps its settings, and the checks that it is owed."""
        return self._owed(self.over(ModelReader(statements, self.settings)))

    def adding(self, implied: Sequence[Implied]) -> Self:
        """The same model, in which what its facts imply is known."""
        return self.restated([*self.statements, *implied]) if implied else self

    def meeting(self, condition: Term) -> tuple[Self, dict[str, Term]]:
        model, known = super().meeting(condition)
        return self._owed(model), known

    def for_kernel(self) -> Self:
        view = super().for_kernel()
        vars(view)["deferred"] = self.deferred if view is self else list(self.deferred)
        return view

    def _owed(self, model: Self) -> Self:
        vars(model)["deferred"] = self.deferred
        return model

    @remembered
    def style(self) -> Style:
        if self.outer:
            return self.outer.style
        fields = (x for line in self.statements[:STYLED_LINES] for x in vars(line).values())
        parts = (part for x in fields if isinstance(x, Term) for part in walk(x))
        numerals = (part.text for part in parts if isinstance(part, Num))
        return Style(list(self.terms.lines), any("." in x or "%" in x for x in numerals))

    @remembered
    def has_joint_draws(self) -> bool:
        if self.outer:
            return self.outer.has_joint_draws
        draws = (line for line in self.statements if isinstance(line, Draw))
        return any(len(line.targets) > 1 or line.distribution.head in VECTORS for line in draws)

    @remembered
    def has_thresholds(self) -> bool:
        """Whether the case of some draw is a comparison."""
        draws = (line for line in self.statements if isinstance(line, Draw))
        return any(line.case.has(*COMPARISONS, "in") for line in draws)
