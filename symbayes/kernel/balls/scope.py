from symbayes.solvers.quadrature.shapes import parts as parts  # moved
