"""One record in the kernel makes a family."""

import subprocess
import sys

import pytest

from symbayes.kernel import families
from symbayes.kernel.errors import InputError
from symbayes.kernel.terms import ONE, Label, call

SCRIPT = """
from symbayes.kernel.families import FAMILIES, Family
from symbayes.kernel.families.record import Parameter, positive
from symbayes.kernel.terms import ZERO, call

FAMILIES["Ramp"] = Family(
    [Parameter("top", "upper end", positive)],
    support=lambda top: call("[]", ZERO, top),
    density=lambda x, top: x * 2 / top**2,
)
import sympy, symbayes as sb

model = sb.Model.parse("x ~ Ramp(top = 3)")
print(model.ask("E(x)").exact, "Ramp" in model.ask("E(x)").text() + str(model.ask("E(x)").network))
x = sympy.Symbol("x")
print(sb.Model(sb.draw(x, sb.Ramp(6))).ask(sb.E(x)).exact)
print(*(sb.check(answer, model.ask("Dist(x)")).verdict for answer in ("Ramp(3)", "ramp(2)")))
simulate = lambda: model.ask("E(x)").simulate(1000)
for attempt in (lambda: sb.Model.parse("x ~ Ramp(-1)").ask("E(x)"), simulate):
    try:
        attempt()
    except (sb.InputError, sb.Unsupported) as error:
        print(error.cause)
"""


def test_one_record_serves_the_notation_python_and_typed_answers():
    shown = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True, timeout=120)
    assert shown.splitlines() == [
        "2 True",
        "4",
        "exact wrong",
        "the upper end of x (-1) is negative or zero, and must be positive",
        "a Ramp distribution cannot be drawn in a simulation",
    ]


def keyword(word):
    return call("keyword", Label(word), ONE)


@pytest.mark.parametrize(
    "args",
    [
        (ONE,),
        (ONE, ONE, ONE),
        (ONE, keyword("mean")),
        (keyword("rate"), ONE),
        (keyword("rate"), keyword("scale")),
    ],
)
def test_the_kernel_takes_each_parameter_just_once(args):
    with pytest.raises(InputError, match="once each"):
        families.standard(call("Gamma", *args))
