"""A launch lives in the interpreter's process, and must leave it well."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from anywarp import KernelError

PRELUDE = """
import faulthandler, gc, os, signal, sys, threading
import numpy as np
import anywarp

load = lambda: anywarp.Module(sys.argv[1], device="cpu32")
module = load()

def works(module=module):
    module["fill"][64, 64](values := np.zeros(4096, np.float32), 1, 4096)
    assert values.all()

def faults():
    try:
        module["fail"][8, 32](0, None)
    except anywarp.KernelError:
        return works()
    raise AssertionError
"""


@pytest.fixture
def script(module, kernels_path):
    def run(body):
        command = [sys.executable, "-c", PRELUDE + body, kernels_path]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_printf_goes_to_pythons_stdout(module, capsys):
    print("before")
    module["greet"][1, 2](7)
    assert capsys.readouterr().out == "before\nhello 7\nhello 7\n"


@pytest.mark.parametrize(
    ("kernel", "arguments", "message"),
    [
        ("fail", (0, None), "illegal memory access at address 0x0 in kernel `fail`"),
        ("fail", (1, None), r"kernels.cu:\d+:\d+: error: trap in kernel `fail`"),
        ("fail", (2, None), "(?s)Assertion `how != 2` failed.*more lines"),
        ("deadlock", (), "waits for lanes that never reach it"),
    ],
)
def test_a_fault_ends_only_its_launch(module, kernel, arguments, message):
    for _ in range(2):
        with pytest.raises(KernelError, match=message):
            module[kernel][4, 64](*arguments)
        module["fill"][4, 64](values := np.zeros(256, np.float32), 1, 256)
        assert values.all()


def test_python_runs_while_a_kernel_does(module):
    flags = np.zeros(2, np.int32)
    launch = threading.Thread(target=module["handshake"][1, 1], args=[flags], daemon=True)
    launch.start()
    while launch.is_alive() and not flags[0]:
        os.sched_yield()
    flags[1] = 1
    launch.join()
    assert flags[0]


def test_threads_get_their_own_results_and_faults(module):
    def work(number):
        values = np.zeros(512, np.float32)
        for _ in range(50):
            if number % 2:
                with pytest.raises(KernelError):
                    module["fail"][2, 32](1, None)
            module["fill"][8, 64](values, values[0] + number, 512)
        return set(values.tolist())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [{0}, {50}, {100}, {150}]


def test_forks_interrupts_and_other_handlers(script):
    printed = script("""
faulthandler.enable(); faults()
faulthandler.disable(); faults()
faulthandler.enable(); faults()

if (child := os.fork()) == 0:
    faults(); works(load()); os._exit(7)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

flags = np.zeros(2, np.int32)
def interrupt():
    while not flags[0]: os.sched_yield()
    os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt).start()
try:
    module["handshake"][100, 32](flags)
except KeyboardInterrupt:
    works()
    print("interrupted")
""")
    assert printed.split() == ["7", "interrupted"]


@pytest.mark.parametrize(
    ("launches", "modules"), [(5000, 10), pytest.param(100_000, 200, marks=pytest.mark.sweep)]
)
def test_memory_stays_flat(script, launches, modules):
    printed = script(f"""
def held():
    gc.collect()
    resident = int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
    return np.array([resident, len(os.listdir("/proc/self/fd")), len([*open("/proc/self/maps")])])

def work(launches, modules):
    values = np.zeros(32, np.float32)
    for _ in range(launches): module["fill"][1, 32](values, 1, 32)
    for _ in range(modules): works(load())

work(1000, 10)
before = held()
work({launches}, {modules})
print(*held() - before)
""")
    resident, descriptors, mappings = map(int, printed.split())
    assert resident < 2 << 20
    assert descriptors == 0
    assert mappings < 16  # a worker may map its stacks late
