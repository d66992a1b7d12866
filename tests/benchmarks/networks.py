"""A network file's tables and queries, read without symbayes, for pyAgrum and for scaling up."""

import re
import tomllib


def _pairs(text, separator):
    parts = (part.split(separator, 1) for part in text.split(", ") if part.strip())
    return {name.strip(): value.strip() for name, value in parts}


def read(path):
    """The rows as (variable, parents' values, masses), and the queries as (event, evidence)."""
    file = tomllib.loads(path.read_text(encoding="utf-8"))
    rows = []
    for line in file["model"].splitlines():
        left, masses = line.split(" ~ ")
        variable, _, case = left.partition(" | ")
        rows.append((variable, _pairs(case, " = "), _pairs(masses.strip("{}"), ": ")))
    sides = (re.fullmatch(r"P\((.*) \| (.*)\)", part["ask"]).groups() for part in file["part"])
    return rows, [(_pairs(event, " = "), _pairs(given, " = ")) for event, given in sides]


def copied(rows, queries, copies):
    """So many copies side by side. A query has its evidence in each, and so keeps its answer."""

    def named(values, k):
        return {f"{name}_c{k}" if k else name: value for name, value in values.items()}

    every = range(copies)
    rows = [(*named({v: 0}, k), named(case, k), masses) for k in every for v, case, masses in rows]
    return rows, [
        (event, {name: x for k in every for name, x in named(given, k).items()})
        for event, given in queries
    ]


def _written(values, separator):
    return ", ".join(f"{name}{separator}{value}" for name, value in values.items())


def as_model(rows):
    return "\n".join(
        f"{variable}{' | ' * bool(case)}{_written(case, ' = ')} ~ {{{_written(masses, ': ')}}}"
        for variable, case, masses in rows
    )


def as_question(event, given):
    return f"P({_written(event, ' = ')} | {_written(given, ' = ')})"


def in_pyagrum(rows):
    """A function from a query to its floating-point answer."""
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    network, first = pyagrum.BayesNet(), {}
    for variable, case, masses in rows:
        if first.setdefault(variable, case) is case:
            network.add(pyagrum.LabelizedVariable(variable, variable, list(masses)))
    for variable, case in first.items():
        for parent in case:
            network.addArc(parent, variable)
    for variable, case, masses in rows:
        network.cpt(variable)[case] = [float(mass) for mass in masses.values()]

    def answer(event, given):
        (target,) = event
        inference = pyagrum.VariableElimination(network)
        inference.setEvidence(given)
        inference.addTarget(target)
        inference.makeInference()
        return inference.posterior(target)[event]

    return answer
