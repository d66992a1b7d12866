from symbayes.kernel.balls.signs import sign as sign  # moved
from symbayes.solvers.quadrature.digits import NearZero as NearZero  # moved
from symbayes.solvers.quadrature.digits import compare as compare  # moved
from symbayes.solvers.quadrature.digits import decimal as decimal  # moved
from symbayes.solvers.quadrature.digits import evalf as evalf  # moved
