"""Random models with continuous and unbounded variables, and random questions about them.

They come with no answers: `invariance` asks each in two ways.
"""

from fractions import Fraction
from random import Random

KINDS = {  # what a variable's values are, and the laws that give such values
    "unit": ["Beta({shape}, {shape})", "Uniform(0, 1)", "Uniform(0, {unit})"],
    "positive": ["Gamma({shape}, {positive})", "Exponential({positive})", "Uniform(0, {positive})"],
    "real": ["Normal({real}, {shape})", "Uniform(-1, {shape})", "Normal({real}, 1)"],
    "count": ["Poisson({positive})", "Binomial({count}, {unit})", "Geometric({unit})"],
    "truth": ["Bernoulli({unit})"],
}
CONSTANTS = {
    "unit": ["1/2", "0.3", "3/4"],
    "positive": ["1", "2", "1/2"],
    "shape": ["1", "2", "3"],
    "real": ["0", "1", "-2"],
    "count": ["2", "3", "4"],
    "truth": ["0", "1"],
}
SYMBOLS = {
    "unit": ("(0, 1)", Fraction(2, 5)),
    "positive": ("(0, inf)", Fraction(3, 2)),
    "shape": ("(0, inf)", Fraction(2)),
    "real": ("(-inf, inf)", Fraction(-1, 2)),
    "count": ("{1..inf}", Fraction(3)),
}


class Story:
    """`values` has a value for the model's symbol, if it has one."""

    def __init__(self, seed):
        self.random = random = Random(f"story{seed}")
        self.lines, self.kinds, self.values = [], {}, {}
        for name in "abc"[: random.choice([1, 2, 2, 2, 3])]:
            kind = random.choice(["unit", "unit", "positive", "real", "count", "count", "truth"])
            law = random.choice(KINDS[kind]).format_map(self)
            if self.kinds and random.random() < 0.2:
                self.lines.append(f"{name}[i] ~ {law} for i in {{1..2}}")
                self.kinds |= dict.fromkeys([f"{name}[1]", f"{name}[2]"], kind)
                self.kinds[f"sum({name})"] = "count" if kind in ("count", "truth") else "real"
                break
            self.lines.append(f"{name} ~ {law}")
            self.kinds[name] = kind
        self.text = "\n".join(self.lines)

    def __getitem__(self, kind):
        """A parameter: an earlier variable, the symbol or a constant."""
        earlier = [name for name in self.kinds if self.kinds[name] == kind]
        if earlier and self.random.random() < 0.85:
            return self.random.choice(earlier)
        if not self.values and self.random.random() < 0.2:
            members, self.values["w"] = SYMBOLS[kind]
            self.lines.append(f"symbol w in {members}")
            return "w"
        return self.random.choice(CONSTANTS[kind])

    def variable(self):
        return self.random.choice(list(self.kinds))

    def quantity(self, depth):
        forms = ["{x}"] * 5 + ["{x}^2", "{x} + {y}", "2 {x} - 1", "{x} * {y}", "abs({x} - {c})"]
        forms += ["min({x}, {c})", "max({x}, {c})", "({x} if {y} > {c} else 0)", "exp(-abs({x}))"]
        if depth:
            forms += ["{q}", "{q}", "({x} - {q})", "({x} - {q})^2", "{x} * {q}"]
        form, x = self.random.choice(forms), self.variable()
        inner = self.asked(depth - 1, is_inner=True) if "{q}" in form else ""
        return form.format(x=x, y=self.variable(), c=self.constant(x), q=inner)

    def constant(self, variable):
        return self.random.choice(CONSTANTS[self.kinds[variable]])

    def event(self, depth):
        x, sign = self.variable(), self.random.choice(["<", ">", "<=", ">="])
        forms = [f"{x} {sign} {self.constant(x)}"] * 3 + [f"{x} {sign} {self.variable()}"]
        forms.append(f"{self.quantity(depth)} {sign} {self.constant(x)}")
        if self.kinds[x] in ("count", "truth"):
            forms += [f"{x} = {self.constant(x)}"] * 3
        if depth:
            forms.append(f"{x} {sign} {self.asked(depth - 1, is_inner=True)}")
        return self.random.choice(forms)

    def parts(self, depth, *, is_inner=False):
        """The kind of a question, its subject, and what follows the bar."""
        kind = self.random.choice(["P", "P", "P", "E", "E", "E", "E", "Var", "Var", "Median"])
        subject = self.event(depth) if kind == "P" else self.quantity(depth * (kind != "Median"))
        x = self.variable()
        conditions = ["", "", self.event(0), f"{x} = {self.constant(x)}"]
        return kind, subject, self.random.choice(conditions + [f"each {x}"] * 3 * is_inner)

    def asked(self, depth, *, is_inner=False):
        return question(*self.parts(depth, is_inner=is_inner))


def question(kind, subject, given):
    return f"{kind}({subject}{' | ' * bool(given)}{given})"
