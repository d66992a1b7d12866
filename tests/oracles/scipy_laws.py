"""The notation's named distributions as SciPy has them, and random parameters for each."""

import math
from fractions import Fraction

from scipy import stats

SCIPY = {
    "Bernoulli": stats.bernoulli,
    "Binomial": stats.binom,
    "Poisson": stats.poisson,
    "Geometric": stats.geom,
    "NegativeBinomial": stats.nbinom,
    "Hypergeometric": stats.hypergeom,
    "BetaBinomial": stats.betabinom,
    "Uniform": lambda a, b: stats.uniform(a, b - a),
    "Beta": stats.beta,
    "Gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    "Exponential": lambda rate: stats.expon(scale=1 / rate),
    "Normal": stats.norm,
    "InverseGamma": lambda shape, scale: stats.invgamma(shape, scale=scale),
    "Pareto": lambda minimum, shape: stats.pareto(shape, scale=minimum),
    "StudentT": stats.t,
    "Cauchy": stats.cauchy,
    "Laplace": stats.laplace,
    "LogNormal": lambda mu, sigma: stats.lognorm(sigma, scale=math.exp(mu)),
    "ScaledInverseChiSquared": lambda df, s2: stats.invgamma(df / 2, scale=df * s2 / 2),
    "ChiSquared": stats.chi2,
    "Lomax": lambda shape, scale: stats.lomax(shape, scale=scale),
    "BetaPrime": stats.betaprime,
    "Rayleigh": lambda scale: stats.rayleigh(scale=scale),
    "Weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
}


def parameters(family, random, scale=1):
    """Exact numbers, with 0, 1 and 2 often among them. `scale` makes the counts larger."""
    p, n = Fraction(random.randint(1, 9), 10), random.randint(1, 8) * scale
    a, b = (random.choice([1, 2, Fraction(random.randint(5, 40), 10)]) for _ in "ab")
    centre = random.choice([0, Fraction(random.randint(-30, 30), 10)])
    return {
        **dict.fromkeys(["Bernoulli", "Geometric"], (p,)),
        **dict.fromkeys(["Poisson", "Exponential"], (a * scale,)),
        **dict.fromkeys(["Beta", "Gamma", "InverseGamma", "Pareto"], (a, b)),
        **dict.fromkeys(["Normal", "Cauchy", "Laplace", "LogNormal"], (centre, b)),
        "Binomial": (n, p),
        "NegativeBinomial": (a * scale, p),
        "Hypergeometric": (10 * scale, random.randint(1, 9) * scale, n),
        "BetaBinomial": (n, a, b),
        "Uniform": (centre, centre + b),
        "StudentT": (a, centre, b),
        **dict.fromkeys(["ScaledInverseChiSquared", "Lomax", "BetaPrime", "Weibull"], (a, b)),
        **dict.fromkeys(["ChiSquared", "Rayleigh"], (a,)),
    }[family]
