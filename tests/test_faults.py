"""A faulty kernel gets a report and an error code, and the process lives on."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("runtime") / "faults.cu"
RECOVERED = "after a reset: cudaSuccess 16256\n"


def line_of(name):
    lines = SOURCE.read_text(encoding="utf-8").splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {name}"))


@pytest.fixture(params=["auto", "threads"])
def provoke(request, run_cuda):
    """Runs one fault, checks its error code and the recovery, and returns stderr."""

    def run(fault, error, printed=""):
        # One working directory for all, so that they share one build.
        result = run_cuda(SOURCE, "--executor", request.param, "--", fault, cwd=SOURCE.parent)
        assert result.stdout == f"{printed}{error}\n{RECOVERED}", result.stderr
        assert result.returncode == 0
        return result.stderr

    return run


def test_null_store_names_the_kernel_block_and_address(provoke):
    assert provoke("null", "cudaErrorIllegalAddress") == (
        "anywarp: error: illegal memory access at address 0x10 "
        "in kernel `wild<float>`, block (0,2,0)\n"
    )


@pytest.mark.parametrize("fault", ["far", "past-large", "freed"])
def test_wild_access_faults(provoke, fault):
    assert "in kernel `wild<int>`, block (0,2,0)" in provoke(fault, "cudaErrorIllegalAddress")


@pytest.mark.parametrize("fault", ["just-before", "shared"])
def test_small_overrun_harms_nothing(provoke, fault):
    assert provoke(fault, "cudaSuccess") == ""


def test_endless_recursion_is_a_stack_overflow(provoke):
    stderr = provoke("recursion", "cudaErrorIllegalAddress")
    assert "stack overflow in kernel `recurse`, block (0,0,0)" in stderr
    assert "cudaLimitStackSize" in stderr


def test_stack_limit_makes_room_for_deep_recursion(provoke):
    assert provoke("deep", "cudaSuccess") == ""


def test_each_failing_thread_prints_the_assertion_as_cuda_does(provoke):
    assert provoke("assert", "cudaErrorAssert").splitlines() == [
        f"{SOURCE}:{line_of('assertion')}: void check(int): block: [0,0,0], "
        f"thread: [{thread},0,0] Assertion `threadIdx.x < limit` failed."
        for thread in (6, 7)
    ]


def test_trap_names_its_line_and_keeps_earlier_output(provoke):
    stderr = provoke("trap", "cudaErrorLaunchFailure", printed="last words\n")
    assert re.search(rf"faults\.cu:{line_of('trap')}:\d+: error: trap in kernel `printThen", stderr)


def test_double_free_on_the_device_is_reported(provoke):
    assert "not a live allocation" in provoke("free", "cudaErrorLaunchFailure")


def test_wild_string_in_printf_is_the_kernels_fault(provoke):
    assert "in kernel `printWild`" in provoke("print", "cudaErrorIllegalAddress")


@pytest.mark.parametrize("provoke", ["auto", "threads"], indirect=True)
def test_deadlock_names_both_lines(provoke):
    stderr = provoke("deadlock", "cudaErrorLaunchFailure")
    assert re.search(rf"faults\.cu:{line_of('shuffle')}:\d+: error: a warp operation waits", stderr)
    assert "__shfl_sync(-1, threadIdx.x, 0);" in stderr
    assert "(kernel `splitWarp`, block (0,0,0), warp size 32)" in stderr
    assert re.search(rf"faults\.cu:{line_of('barrier')}:\d+: note: the other", stderr)


def test_deadlock_counts_the_waiting_threads(run_cuda):
    stderr = run_cuda(SOURCE, "--executor", "threads", "--", "deadlock", cwd=SOURCE.parent).stderr
    assert "^ 8 of 64 threads wait here" in stderr
    assert "the other 56 wait here, starting with thread (0,0,0)" in stderr


def test_block_that_waits_for_a_failed_one_is_stopped(provoke):
    assert "block (1,0,0)" in provoke("waiting", "cudaErrorIllegalAddress")


@pytest.fixture
def program(run_cuda, tmp_path):
    result = run_cuda(SOURCE, "-o", tmp_path / "faults", "--", "none", cwd=SOURCE.parent)
    assert result.returncode == 0, result.stderr
    return tmp_path / "faults"


def finish(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def test_host_fault_is_still_a_segfault(program):
    result = finish(program, "host")
    assert (result.returncode, result.stderr) == (-signal.SIGSEGV, "")


def test_host_fault_reaches_the_programs_handler(program):
    result = finish(program, "host-handled")
    assert (result.returncode, result.stdout) == (42, "the program's own handler\n")


def test_endless_kernel_does_not_hold_up_exit(program):
    assert finish(program, "exit").returncode == 3


def test_interrupt_stops_an_endless_kernel(program):
    # A shell that runs the tests in the background has them ignore SIGINT.
    command = ["env", "--default-signal=INT", program, "interrupt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "running\n"
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=120) == -signal.SIGINT
        finally:
            process.kill()
