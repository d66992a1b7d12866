"""The limits that listen to the kernel's clock."""

import pytest

import symbayes
from symbayes.kernel.clock import listeners, most_cells, tick
from symbayes.kernel.errors import OutOfTime, Unsupported
from symbayes.runtime.timing import step_limit, time_limit

NO_TIME = 1e-9  # seconds: over by the first look at the clock


@pytest.mark.parametrize(("outer", "inner"), [(NO_TIME, None), (NO_TIME, 600), (None, NO_TIME)])
def test_the_shorter_of_two_limits_holds(outer, inner):
    with pytest.raises(OutOfTime, match="while adding"), time_limit(outer), time_limit(inner):
        tick("adding")
    assert listeners.get() == ()


def test_a_running_limit_is_not_cut_down_to_the_users():
    with symbayes.limits(seconds=NO_TIME), time_limit(600), time_limit():
        tick("adding")
        assert len(listeners.get()) == 1


def test_only_the_engines_steps_are_counted():
    with step_limit(2) as count:
        for activity in ("deriving", "checking", "deriving"):
            tick(activity)
        assert count.taken == 2
        with pytest.raises(Unsupported, match="more than 2 steps"):
            tick("deriving")


def test_the_kernel_sees_the_limit_on_cells():
    before = most_cells.get()
    with symbayes.limits(cells=7):
        assert most_cells.get() == 7
    assert most_cells.get() == before
