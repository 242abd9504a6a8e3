#!/usr/bin/env python3
"""Measure `parity go` on a million generated events and on a line of 100 MB, and check its counts and memory.

peers.py races the conversion to JUnit against gotestsum. Exit status 1 means that a target was missed.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from peers import EVENTS, PARITY, Cost, generate, run

REPORT_LIMIT_MB = 300
EVENT_LIMIT_MB = (16 << 20) / 1e6
# What two runs of one command may differ by.
NOISE_MB = 2
# Each log, the exit status of the Go that replays it, and Parity's.
LOGS = {"short.jsonl": (0, 0), "long.jsonl": (0, 2), EVENTS: (1, 1)}


def write_inputs(data: Path) -> None:
    generate(data, 1)
    # Parity gives `test -json`, and then the words that follow its own options.
    (data / "replay").write_text('#!/bin/sh\ncat "$3"\nexit "$4"\n')
    (data / "replay").chmod(0o700)
    for name, megabytes in (("short.jsonl", 0), ("long.jsonl", 100)):
        with (data / name).open("w") as out:
            out.write('{"Action":"output","Package":"p","Output":"')
            out.writelines("x" * 10**6 for _ in range(megabytes))
            out.write('"}\n{"Action":"pass","Package":"p"}\n')


def count_misses(data: Path) -> list[str]:
    truth = json.loads((data / "truth.json").read_bytes())[EVENTS]
    counts = json.loads((data / ".coverage/summary.json").read_bytes())["counts"]
    tests, packages = counts["tests"], counts["packages"]
    found = {"tests": tests["total"], "pass": tests["passed"], "fail": tests["failed"], "skip": tests["skipped"]}
    found |= {"packages": packages["total"], "packages_failed": packages["failed"]}
    return [f"{name} is {count}, not {truth[name]}" for name, count in found.items() if count != truth[name]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=Path, nargs="?", default=Path(PARITY), help="the binary (default: the release build)")
    parser.add_argument("--runs", type=int, default=5, help="how many runs each median is of (default: 5)")
    arguments = parser.parse_args()
    peaks: dict[tuple[str, str], float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        write_inputs(data)
        print("| Log | Command | CPU s | Wall s | MB |\n| --- | --- | --: | --: | --: |")
        for log, (exit_of_go, status) in LOGS.items():
            for name, rest in (("run", ["--go", "./replay", log, str(exit_of_go)]), ("report", [])):
                command = [str(arguments.parity.resolve()), "go", name, "--no-coverage", *rest]
                cost = Cost(*map(median, zip(*(run(command, data, status) for _ in range(arguments.runs)))))
                peaks[log, name] = cost.megabytes
                print(f"| {log} | `parity go {name}` | {cost.cpu:.2f} | {cost.wall:.2f} | {cost.megabytes:.0f} |", flush=True)
        misses = count_misses(data)
    for name in ("run", "report"):
        if peaks[EVENTS, name] > REPORT_LIMIT_MB:
            misses.append(f"`{name}` takes over {REPORT_LIMIT_MB} MB for a million events")
        if peaks["long.jsonl", name] - peaks["short.jsonl", name] > EVENT_LIMIT_MB + NOISE_MB:
            misses.append(f"a line of 100 MB costs `{name}` more than the event limit")
    print(*misses, sep="\n", file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
