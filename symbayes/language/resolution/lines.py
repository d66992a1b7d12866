from symbayes.language.resolution.statements import (
    name_and_indices as split_target,  # noqa: F401  # moved
)
from symbayes.language.resolution.statements import targets_of as targets_of  # moved
from symbayes.language.resolution.statements import terms_of as terms_of  # moved
from symbayes.language.resolution.statements import value_of as value_of  # moved
