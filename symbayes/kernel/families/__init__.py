"""The named distributions. Each is one `Family` in `catalogue`."""

from __future__ import annotations

from collections.abc import Mapping

from symbayes.kernel.errors import InputError
from symbayes.kernel.families import catalogue
from symbayes.kernel.families.record import Family as Family
from symbayes.kernel.families.record import Parameter
from symbayes.kernel.terms import Label, Term

FAMILIES: Mapping[str, Family] = {
    name: record for name, record in vars(catalogue).items() if isinstance(record, Family)
}


def arguments(law: Term) -> list[tuple[Parameter, str, Term]]:
    """Each parameter of a named family, with its keyword and its term as they were typed."""
    parameters, typed = FAMILIES[law.head].parameters, {}
    for parameter, arg in zip(parameters, law.children, strict=False):
        if arg.head == "keyword" and isinstance(label := arg.children[0], Label):
            typed[label.text] = arg.children[1]
        else:
            typed[parameter.name] = arg
    found = [(p, w, typed[w]) for p in parameters for w in (p.name, *p.alternatives) if w in typed]
    if len(law.children) != len(parameters) or [p for p, _, _ in found] != list(parameters):
        raise InputError(f"{law.head} takes {', '.join(p.name for p in parameters)}, once each")
    return found


def standard(law: Term) -> list[Term]:
    """The parameters in their standard order and meaning: a variance as its square root."""
    return [
        arg if word == parameter.name else parameter.alternatives[word].to_standard(arg)
        for parameter, word, arg in arguments(law)
    ]


def requirements(law: Term) -> list[Term]:
    """The events that must hold for a member of a named family to be a distribution."""
    events = [parameter.requirement(arg) for parameter, _, arg in arguments(law)]
    relation = FAMILIES[law.head].relation
    return [*events, relation(*standard(law))] if relation else events
