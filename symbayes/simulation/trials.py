"""Playing the game: each trial draws the variables in order, and is kept, weighed or thrown out."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any

from symbayes.kernel.errors import Unsupported
from symbayes.kernel.model import laws
from symbayes.kernel.model.densities import is_observation
from symbayes.kernel.model.names import name_of
from symbayes.kernel.model.network import Network
from symbayes.kernel.model.nodes import DrawCase, Node, as_assignment
from symbayes.kernel.terms import TRUE, Over, Term, Var, call, conjuncts, head
from symbayes.printing.text import text
from symbayes.simulation.draws import Law, Laws
from symbayes.simulation.formulas import Compiler, Formula, World, scheduled

PILOT_SHARE = 20  # a pilot of one trial in so many shows whether rejection alone keeps enough
PILOT_KEPT = 15
MIN_HITS = 10  # the fewest trials that stand for a rare value, event or tail

Action = Callable[["Trial"], bool]  # False if the trial is thrown out


class Trial(World):
    """A variable that no schedule foresaw, in a sum of random length, is drawn when it is read."""

    __slots__ = ("densities", "game", "log_weight")
    game: Game
    log_weight: float
    densities: int  # how many of the factors of the weight are densities rather than masses

    def __missing__(self, slot: int) -> Any:
        self.game.late(slot)(self)
        return self[slot]


@dataclass
class Sample:
    """The trials that were kept. Each true weight is the one listed times exp(`log_scale`)."""

    trials: int
    is_weighted: bool
    is_rejecting: bool
    densities: int = 0
    log_scale: float = 0.0
    numbers: list[int] = field(default_factory=list)  # which trial each was
    weights: list[float] = field(default_factory=list)
    columns: list[list[float]] = field(default_factory=list)  # one for each quantity

    @cached_property
    def effective(self) -> float:
        return effective_size(self.weights)


def effective_size(weights: Sequence[float]) -> float:
    """Kish's number of equal trials that these are worth."""
    squares = sum(w * w for w in weights)
    return sum(weights) ** 2 / squares if squares else 0.0


def _is_vector(node: Node) -> bool:
    """Whether the draw is a list, if only of one entry."""
    return len(node.targets) > 1 or any(case.law.head in laws.VECTORS for case in node.cases)


class Game:
    def __init__(self, network: Network, random: Random) -> None:
        self._network, self._compiler = network, Compiler(network)
        self._laws = Laws(self._compiler, random)
        self._late: dict[int, Action] = {}

    def has_density(self, event: Term) -> bool:
        return any(map(self._is_density, conjuncts(self._network.terms.ground(event))))

    def has_values(self, event: Term) -> bool:
        """Whether the event gives a value to some draw, so that it can be weighed."""
        return bool(self._observed(self._network.terms.ground(event))[0])

    def play(self, evidence: Term, quantities: Sequence[Term], trials: int) -> Sample:
        """By rejection if that keeps some hundreds of trials; otherwise values are weighed."""
        ground = self._network.terms.ground
        evidence, quantities = ground(evidence), [ground(quantity) for quantity in quantities]
        self._settle(scheduled(call("list", evidence, *quantities)))
        observed, events = self._observed(evidence)
        try:
            if observed and not self.has_density(evidence):
                pilot = self._run({}, conjuncts(evidence), (), trials // PILOT_SHARE)
                if len(pilot.weights) >= PILOT_KEPT:
                    observed, events = {}, list(conjuncts(evidence))
            self._refuse_rare_causes(observed, trials)
            return self._run(observed, events, quantities, trials)
        except (ArithmeticError, ValueError, IndexError, TypeError) as error:
            cause = "in some trial a value is not defined, or is past what a float can hold"
            raise Unsupported(cause) from error
        except RecursionError:
            raise Unsupported("the model is nested too deeply to simulate") from None

    def late(self, slot: int) -> Action:
        if slot not in self._late:
            variable = list(self._compiler.slots)[slot]
            self._settle([variable])
            if any(map(self._network.propositions.is_free, self._network.ancestors([variable]))):
                raise Unsupported("a random number of items that rest on facts is not simulated")
            self._late[slot] = self._drawing(self._network.node(variable))
        return self._late[slot]

    def _refuse_rare_causes(self, observed: dict[Term, Term], trials: int) -> None:
        """A cause that is hardly ever drawn may hold most of the weight, and no error shows it."""
        for variable in self._network.ancestors(v for v in observed if isinstance(v, Var)):
            cases = self._network.node(variable).under(observed).cases
            for case in () if variable in observed else cases:
                kind, args = head(case.law), case.law.children
                args = tuple(a.children[1] if head(a) == "keyword" else a for a in args)
                chances = [pair.children[1] for pair in args] if kind == "table" else []
                chances += [args[0], 1 - args[0]] if kind == "Bernoulli" else []
                known = (self._compiler.value(p)({}) for p in chances if not p.variables)
                if any(0 < p * trials < MIN_HITS for p in known):
                    cause = f"a value of {name_of(variable)} is too rare to be drawn and weighed"
                    raise Unsupported(cause, "Ask for more trials.")

    def _settle(self, variables: Sequence[Var]) -> None:
        if not self._network.propositions.settle(v for v in variables if not v.names):
            raise Unsupported("the facts do not say how to draw each variable in turn")

    def _is_density(self, part: Term) -> bool:
        if head(part) != "eq" or not part.has(Over):
            return is_observation(self._network, part)
        terms = self._network.terms
        drawn = (law for v in part.variables for law in terms.laws_of(v.name))
        return any(laws.is_continuous(terms.ground(law)) for law in drawn)

    def _observed(self, evidence: Term) -> tuple[dict[Term, Term], list[Term]]:
        """The draws whose whole value is given, and the rest of the evidence."""
        parts = list(dict.fromkeys(conjuncts(evidence)))
        pairs = {part: pair for part in parts if (pair := as_assignment(part))}
        given = dict(pairs.values())
        observed: dict[Term, Term] = {
            v: x
            for v, x in given.items()
            if isinstance(v, Var) and all(t in given for t in self._network.node(v).targets)
        }
        events = [p for p in parts if p not in pairs or pairs[p][1] != observed.get(pairs[p][0])]
        for event in events:
            if self._is_density(event) and not (event in pairs and pairs[event][0] in observed):
                cause = f"no trial would meet {text(event)} exactly, and it is not one whole draw"
                raise Unsupported(cause, "Condition on a narrow interval to simulate it.")
        return observed, events

    def _cases(self, node: Node) -> Callable[[World], tuple[Law, DrawCase]]:
        compiled = [
            (self._compiler.value(case.event), (self._laws.compile(case.law, node.targets), case))
            for case in node.cases
        ]

        def chosen(w: World) -> tuple[Law, DrawCase]:
            for test, found in compiled:
                if test(w):
                    return found
            raise ValueError("no case holds")

        return chosen

    def _drawing(self, node: Node) -> Action:
        slots = [self._compiler.slot(target) for target in node.targets]
        slot = slots[0]
        if len(node.cases) == 1 and node.cases[0].event == TRUE:
            draw: Formula = self._laws.compile(node.cases[0].law, node.targets).draw
        else:
            chosen = self._cases(node)

            def draw(w: World) -> Any:
                return chosen(w)[0].draw(w)

        def one(trial: Trial) -> bool:
            if slot not in trial:  # a sum of random length may have drawn it already
                trial[slot] = draw(trial)
            return True

        def several(trial: Trial) -> bool:
            if slot not in trial:
                trial.update(zip(slots, draw(trial), strict=True))
            return True

        return several if _is_vector(node) else one

    def _weighing(self, node: Node, observed: dict[Term, Term], unmet: dict[int, Var]) -> Action:
        """Each case that may put a point mass on the value is in `unmet` until a trial takes it."""
        compiler, target = self._compiler, node.targets[0]
        domain, node = self._network.domain(target), node.under(observed)
        read = compiler.number if domain.is_continuous and not domain.is_mixed else compiler.value
        values = {compiler.slot(t): read(observed[t])({}) for t in node.targets}
        is_vector = _is_vector(node)
        exact: Any = list(values.values()) if is_vector else values[compiler.slot(target)]
        rounded = float(exact) if domain.is_mixed and not is_vector else exact
        is_density = {id(case): laws.is_continuous(case.law, target) for case in node.cases}
        for case in node.cases:
            if domain.is_continuous and not is_density[id(case)]:
                support = laws.support(case.law)
                if self._is_density(call("eq", call("list", support), observed[target])):
                    cause = (
                        f"{name_of(target)} copies a continuous value, which no trial would meet"
                    )
                    raise Unsupported(cause, "Condition on a narrow interval to simulate it.")
                if support.variables or exact in compiler.value(support)({}):
                    unmet[id(case)] = target
        chosen = self._cases(node)

        def weigh(trial: Trial) -> bool:
            law, case = chosen(trial)
            if is_density[id(case)]:
                trial.densities += 1
                size = law.weigh(trial, rounded)
            else:
                size = law.weigh(trial, exact)
                if unmet:
                    unmet.pop(id(case), None)
            trial.log_weight += size
            trial.update(values)
            return size != -math.inf

        return weigh

    def _run(
        self,
        observed: dict[Term, Term],
        events: Sequence[Term],
        quantities: Sequence[Term],
        trials: int,
    ) -> Sample:
        actions: list[Action] = []
        done: set[Var] = set()
        unmet: dict[int, Var] = {}
        for term in (call("list", *observed), *events, *quantities):
            for variable in self._network.ancestors(scheduled(term)):
                if variable not in done:
                    done.update((node := self._network.node(variable)).targets)
                    is_given = variable in observed
                    actions.append(
                        self._weighing(node, observed, unmet) if is_given else self._drawing(node)
                    )
            if term in events:
                actions.append(self._compiler.value(term))
        readers = [self._compiler.number(quantity) for quantity in quantities]
        self._laws.afford(trials * len(done))
        sample = Sample(trials, bool(observed), bool(events), columns=[[] for _ in readers])
        self._fill(sample, actions, readers)
        if unmet and sample.densities:
            name = name_of(next(iter(unmet.values())))
            cause = f"a point mass of {name} would outweigh its density, but no trial reached it"
            raise Unsupported(cause, "Ask for more trials.")
        return sample

    def _fill(self, sample: Sample, actions: Sequence[Action], readers: Sequence[Formula]) -> None:
        """Only the trials with the fewest densities count: a mass outweighs any density."""
        sizes: list[float] = []
        fewest, draws = math.inf, 0
        columns = list(zip(sample.columns, readers, strict=True))
        for number in range(sample.trials):
            trial = Trial()
            trial.game, trial.log_weight, trial.densities = self, 0.0, 0
            for action in actions:
                if not action(trial):
                    break
            else:
                if trial.densities < fewest:
                    fewest = sample.densities = trial.densities
                    sample.numbers.clear()
                    for kept in (sizes, *sample.columns):
                        kept.clear()
                if trial.densities == fewest:
                    sizes.append(trial.log_weight)
                    sample.numbers.append(number)
                    for column, read in columns:
                        column.append(float(read(trial)))
            draws += len(trial)
            if draws > 10_000:
                self._laws.spend(draws)
                draws = 0
        sample.log_scale = max(sizes, default=0.0)
        sample.weights = [math.exp(size - sample.log_scale) for size in sizes]
        if not all(math.isfinite(sum(each)) for each in (sample.weights, *sample.columns)):
            raise ValueError("a weight or a value is not finite")
