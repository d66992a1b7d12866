"""The named distributions. Each is one `Family` in `discrete` or `continuous`, and nowhere else."""

from __future__ import annotations

from collections.abc import Mapping

from symbayes.kernel.errors import InputError, did_you_mean
from symbayes.kernel.families import continuous, discrete
from symbayes.kernel.families.record import Family, Parameter, count, positive, probability
from symbayes.kernel.families.vectors import dirichlet, multinomial
from symbayes.kernel.terms import Label, Term, head

__all__ = [
    "FAMILIES",
    "Family",
    "arguments",
    "count",
    "dirichlet",
    "multinomial",
    "positive",
    "probability",
    "standard",
]

FAMILIES: Mapping[str, Family] = {
    name: record
    for module in (discrete, continuous)
    for name, record in vars(module).items()
    if isinstance(record, Family)
}


def arguments(law: Term) -> list[tuple[Parameter, str, Term]]:
    """Each parameter of a named family, with its keyword and its term as they were typed."""
    parameters = FAMILIES[head(law)].parameters
    usage = f"Write {head(law)}({', '.join(p.name for p in parameters)})."
    if len(law.children) != len(parameters):
        raise InputError(
            f"{head(law)} takes {len(parameters)}, not {len(law.children)}, values", usage
        )
    keywords = {word: p for p in parameters for word in (p.name, *p.alternatives)}
    found: dict[str, tuple[Parameter, str, Term]] = {}
    for parameter, arg in zip(parameters, law.children, strict=True):
        word = parameter.name
        if head(arg) == "keyword":
            label, arg = arg.children
            word = label.text if isinstance(label, Label) else ""
            if word not in keywords:
                mend = did_you_mean(word, keywords) or f"It has {', '.join(keywords)}."
                raise InputError(f"{head(law)} has no parameter called {word}", mend)
            parameter = keywords[word]
        if parameter.name in found:
            raise InputError(f"the {parameter.meaning} of {head(law)} is given twice", usage)
        found[parameter.name] = (parameter, word, arg)
    return [found[parameter.name] for parameter in parameters]


def standard(law: Term) -> list[Term]:
    """The parameters in their standard order and meaning: a variance as its square root."""
    return [
        arg if word == parameter.name else parameter.alternatives[word].to_standard(arg)
        for parameter, word, arg in arguments(law)
    ]
