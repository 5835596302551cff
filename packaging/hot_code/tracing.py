"""Finds which functions a program runs, by a breakpoint on each that is removed when hit. Linux on x86-64 only."""

import ctypes
import os
import signal
import subprocess
from pathlib import Path

TRACE_ME, PEEK_REGISTER, POKE_REGISTER, CONTINUE, SET_OPTIONS = 0, 3, 6, 7, 0x4200
FOLLOW_THREADS, ANY_THREAD, INSTRUCTION_POINTER, BREAKPOINT = 8, 0x40000000, 128, b"\xcc"

ptrace = ctypes.CDLL(None).ptrace
ptrace.argtypes, ptrace.restype = [ctypes.c_long] * 4, ctypes.c_long


def start(command: list[str], environment: dict[str, str]) -> subprocess.Popen[str]:
    """Halted, until `functions_run` is called."""
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command,
        env=environment,
        stdin=pipe,
        stdout=pipe,
        text=True,
        bufsize=1,
        preexec_fn=lambda: ptrace(TRACE_ME, 0, 0, 0),  # noqa: PLW1509
    )


def functions_run(pid: int) -> set[str]:
    """Lets the process run to its end."""
    os.waitpid(pid, 0)
    base = int(Path(f"/proc/{pid}/maps").read_text().split("-")[0], 16)
    table = subprocess.run(["readelf", "-sW", f"/proc/{pid}/exe"], check=True, capture_output=True, text=True)
    rows = [line.split() for line in table.stdout.splitlines() if " FUNC " in line and " UND " not in line]
    names = {base + int(row[1], 16): row[-1] for row in rows}
    memory = os.open(f"/proc/{pid}/mem", os.O_RDWR)
    first_bytes = {address: os.pread(memory, 1, address) for address in names}
    for address in names:
        os.pwrite(memory, BREAKPOINT, address)
    ptrace(SET_OPTIONS, pid, 0, FOLLOW_THREADS)

    run, thread, passed_on = set[str](), pid, 0
    while True:
        ptrace(CONTINUE, thread, 0, passed_on)
        thread, status = os.waitpid(-1, ANY_THREAD)
        if thread == pid and not os.WIFSTOPPED(status):
            return run
        cause = os.WSTOPSIG(status)
        passed_on = 0 if cause in (signal.SIGTRAP, signal.SIGSTOP) else cause
        address = ptrace(PEEK_REGISTER, thread, INSTRUCTION_POINTER, 0) - len(BREAKPOINT)
        if cause == signal.SIGTRAP and address in names:
            os.pwrite(memory, first_bytes[address], address)
            ptrace(POKE_REGISTER, thread, INSTRUCTION_POINTER, address)
            run.add(names[address])
