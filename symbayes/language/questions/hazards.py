from symbayes.language.questions.definedness import may_be_swallowed as may_be_swallowed  # moved
from symbayes.language.questions.definedness import undefined_parts as hazards  # moved  # noqa: F401
