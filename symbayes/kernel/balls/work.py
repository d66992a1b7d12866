from symbayes.kernel.balls.arithmetic import precision as precision  # moved
from symbayes.kernel.clock import tick as tick  # moved
from symbayes.runtime.timing import step_limit as step_limit  # moved
from symbayes.runtime.timing import time_limit as time_limit  # moved
