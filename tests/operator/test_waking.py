import os
import subprocess
import sys

from arena_operator.local.waking import without_interrupting


def policy_of_a_new_program():
    return int(subprocess.check_output([sys.executable, "-c", "import os; print(os.sched_getscheduler(0))"]))


def test_programs_that_start_in_the_block_wait_for_a_free_core_and_later_ones_do_not():
    with without_interrupting():
        assert os.sched_getscheduler(0) == policy_of_a_new_program() == os.SCHED_BATCH
    assert os.sched_getscheduler(0) == policy_of_a_new_program() == os.SCHED_OTHER
