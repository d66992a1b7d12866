"""Whatever may stand to the right of `~`, as something to draw from and to weigh a value by."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate, product
from random import Random
from typing import Any

from symbayes.kernel import families
from symbayes.kernel.errors import Unsupported
from symbayes.kernel.families import FAMILIES
from symbayes.kernel.families.record import count
from symbayes.kernel.model import laws
from symbayes.kernel.model.names import name_of
from symbayes.kernel.terms import TRUE, Term, Var, head
from symbayes.runtime import limits
from symbayes.simulation.floats import log
from symbayes.simulation.formulas import Compiler, Formula, World, applied
from symbayes.simulation.samplers import Sampler, sampler_of

DRAWS_PER_TRIAL = 15  # times the limit on trials, this is the limit on draws
MAX_ATTEMPTS = 100_000  # to land one draw inside its `within`


@dataclass(frozen=True)
class Law:
    draw: Formula
    weigh: Callable[[World, Any], float]  # the log of the value's mass or density


class Laws:
    """Compiles distributions that draw from one generator, and counts the work that they do."""

    def __init__(self, compiler: Compiler, random: Random) -> None:
        self._compiler, self._random = compiler, random
        self._spent, self._most = 0, int(DRAWS_PER_TRIAL * limits.current().trials)

    def afford(self, draws: int) -> None:
        if self._spent + draws > self._most:
            cause = f"the simulation would take more than {self._most:,} draws"
            raise limits.past("trials", cause, "Ask for fewer trials.")

    def spend(self, draws: int) -> None:
        self.afford(draws)
        self._spent += draws

    def compile(self, law: Term, targets: Sequence[Var]) -> Law:
        kind, args = head(law), law.children
        number, value = self._compiler.number, self._compiler.value
        if laws.is_named(law):
            pairs = zip(FAMILIES[kind].parameters, families.standard(law), strict=True)
            parts = [value(x) if p.requirement is count else number(x) for p, x in pairs]
            return self._sampled(sampler_of(kind), parts)
        if kind in laws.VECTORS:
            return self._sampled(sampler_of(kind), [*map(value, args[:-1]), number(args[-1])])
        if kind == "table":
            return self._table([pair.children for pair in args])
        if kind == "within":
            return self._within(self.compile(args[0], targets), args[1], targets[0])
        if kind == "Proportional":
            return self._proportional(law, targets)
        first, random = value(args[0]), self._random
        if kind == "Exactly":
            return Law(first, lambda w, x: 0.0 if x == first(w) else -math.inf)
        return Law(
            lambda w: first(w).pick(random),
            lambda w, x: -math.log(members.size()) if x in (members := first(w)) else -math.inf,
        )

    def _sampled(self, sampler: Sampler, parts: Sequence[Formula]) -> Law:
        draw = applied(partial(sampler.draw, self._random), parts)

        def weigh(w: World, x: Any) -> float:
            return sampler.log_density(x, *[part(w) for part in parts])

        if sampler.cost is None:
            return Law(draw, weigh)
        cost = applied(sampler.cost, parts)

        def counted(w: World) -> Any:
            self.spend(cost(w))
            return draw(w)

        return Law(counted, weigh)

    def _table(self, pairs: Sequence[tuple[Term, ...]]) -> Law:
        compiler, uniform = self._compiler, self._random.random
        rows = [(compiler.value(x), compiler.number(p), compiler.logarithm(p)) for x, p in pairs]

        def draw(w: World) -> Any:
            while True:  # again, should rounding leave the chances short of 1
                left = start = uniform()
                for value, chance, _ in rows:
                    if (left := left - chance(w)) < 0:
                        return value(w)
                if not start - left > 0.5:
                    raise ValueError("the table does not sum to 1")

        def weigh(w: World, x: Any) -> float:
            found = [(chance, size) for value, chance, size in rows if value(w) == x]
            return found[0][1](w) if len(found) == 1 else log(sum(p(w) for p, _ in found))

        return Law(draw, weigh)

    def _within(self, law: Law, region: Term, target: Var) -> Law:
        """The number of attempts has the mean 1 / P(region), so it normalises without bias."""
        members_of = self._compiler.value(region)

        def attempts(w: World) -> tuple[int, Any]:
            members = members_of(w)
            for tries in range(1, MAX_ATTEMPTS + 1):
                if (x := law.draw(w)) in members:
                    self.spend(tries - 1)
                    return tries, x
            raise Unsupported(f"too few draws of {name_of(target)} fall inside its `within`")

        def weigh(w: World, x: Any) -> float:
            return law.weigh(w, x) + log(attempts(w)[0]) if x in members_of(w) else -math.inf

        return Law(lambda w: attempts(w)[1], weigh)

    def _proportional(self, law: Term, targets: Sequence[Var]) -> Law:
        compiler, (weight, region) = self._compiler, law.children
        sets = [laws.support(law, target) for target in targets]
        if any(laws.is_continuous(law, t) for t in targets) or any(s.has("inf") for s in sets):
            cause = f"{name_of(targets[0])} cannot be drawn in a simulation"
            raise Unsupported(f"{cause}: its Proportional is over infinitely many values")
        size, members = compiler.logarithm(weight), list(map(compiler.value, sets))
        is_inside = compiler.value(region if len(targets) > 1 else TRUE)
        own = list(map(compiler.slot, targets))
        parents = [compiler.slot(v) for v in law.variables if v not in targets]

        @lru_cache(maxsize=256)
        def table(*given: Any) -> tuple[list[Any], list[float], dict[Any, float]]:
            w = dict(zip(parents, given, strict=True))
            sizes = {}
            for values in product(*(each(w).each() for each in members)):
                self.spend(1)
                if is_inside(there := w | dict(zip(own, values, strict=True))):
                    sizes[values if len(own) > 1 else values[0]] = size(there)
            top = max(sizes.values())
            running = list(accumulate(math.exp(s - top) for s in sizes.values()))
            total = top + math.log(running[-1])
            return list(sizes), running, {x: s - total for x, s in sizes.items()}

        def draw(w: World) -> Any:
            values, running, _ = table(*[w[slot] for slot in parents])
            return self._random.choices(values, cum_weights=running)[0]

        def weigh(w: World, x: Any) -> float:
            masses = table(*[w[slot] for slot in parents])[2]
            return masses.get(tuple(x) if len(own) > 1 else x, -math.inf)

        return Law(draw, weigh)
