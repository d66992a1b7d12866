from symbayes.tactics.costs import FEW_CASES as FEW_CASES  # moved
from symbayes.tactics.tactic import Chain as Chain  # moved
from symbayes.tactics.tactic import within as within  # moved
