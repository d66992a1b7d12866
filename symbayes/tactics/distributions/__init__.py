"""Tactics for a whole distribution: a table, a family or a density."""

from symbayes.tactics.distributions.masses import MAX_TABLE as MAX_TABLE  # moved
from symbayes.tactics.distributions.masses import masses as masses  # moved
from symbayes.tactics.distributions.masses import narrowest_range as narrowest_range  # moved
