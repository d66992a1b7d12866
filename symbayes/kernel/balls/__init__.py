"""Ball arithmetic: the value of a closed expression with a bound on its error, and so its sign."""

# fmt: off
# ruff: noqa: E501, I001
from symbayes.kernel.balls.signs import ball as ball  # moved
from symbayes.kernel.balls.signs import sign as sign  # moved
from symbayes.runtime.timing import progress as progress  # moved
from symbayes.runtime.timing import time_limit as time_limit  # moved
from symbayes.solvers.quadrature import digits as digits  # moved
from symbayes.solvers.quadrature.digits import NearZero as NearZero  # moved
from symbayes.solvers.quadrature.digits import compare as compare  # moved
from symbayes.solvers.quadrature.digits import decimal as decimal  # moved
from symbayes.solvers.quadrature.digits import evalf as evalf  # moved
from symbayes.solvers.quadrature.integrals import MAX_INTEGRAL_DIGITS as MAX_INTEGRAL_DIGITS  # moved
