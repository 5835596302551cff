"""Writes host/hot-code.txt: the functions that a working server runs, for the linker to put side by side.

The argument is a binary with symbols, which `./dev hot-code` builds.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tracing

LIST = Path(__file__).resolve().parents[2] / "host/hot-code.txt"
CALLS: list[tuple[str, object]] = [
    ("list_recent_shots", {}),
    *(("analyze_shot", {"shot_id": str(shot)}) for shot in range(1, 200)),
    ("analyze_shot", {"shot_id": "3", "detail": "per_phase"}),
    ("manage_shot_notes", {"shot_id": "3", "rating": 3, "balance_taste": "sour"}),
    ("suggest_next_shot", {"shot_id": "3", "draft": False}),
    ("manage_profile", {"action": "list"}),
    ("start_roast_session", {}),
    ("set_heat", {"heat_level_percent": 60}),
    ("mark_beans_added", {}),
    ("wait_for_roast_event", {"timeout_s": 3}),
    ("get_roast_state", {}),
    ("drop_beans", {}),
]


def converse(server: subprocess.Popen[str]) -> None:
    """One client's whole stay."""
    assert server.stdin and server.stdout
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "hot-code", "version": "1"}}
    calls = [("tools/call", {"name": name, "arguments": arguments}) for name, arguments in CALLS]
    with server.stdin as requests:
        for number, (method, params) in enumerate([("initialize", hello), ("tools/list", {}), *calls]):
            print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=requests)
            result = json.loads(server.stdout.readline())["result"]
            assert not result.get("isError"), result
            if method == "initialize":
                print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=requests)


def functions_run(binary: str, home: str) -> set[str]:
    settings = {"DEMITASSE_HOME": home, "COFFEE_ROASTER_DRIVER": "mock", "COFFEE_ROASTER_SIMULATION_SPEED": "100"}
    simulate, pipe = [binary, "simulate", "gaggimate", "--count=200"], subprocess.PIPE
    with subprocess.Popen(simulate, env=settings, stdin=pipe, stdout=pipe, text=True) as simulator:
        assert simulator.stdout
        try:
            server = tracing.start([binary, "serve"], settings | {"GAGGIMATE_HOST": simulator.stdout.readline()})
            with ThreadPoolExecutor() as threads:
                conversation = threads.submit(converse, server)
                functions = tracing.functions_run(server.pid)
                conversation.result()
            return functions
        finally:
            simulator.kill()


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.chdir(home)
        functions = sorted(functions_run(binary, home))
    LIST.write_text("\n".join(["# Written by `./dev hot-code`. Going stale costs memory only.", *functions, ""]))


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
