#!/usr/bin/env python3
"""Measure `parity go` beside gotestsum on a million generated events, and check its counts and memory."""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path
from statistics import median

from generate import write_go_events
from measure import RUNS, measure

PACKAGES = 1000
REPORT_LIMIT_MB = 300
EVENT_LIMIT_MB = (16 << 20) / 1e6
# What two runs of one command may differ by.
NOISE_MB = 2
PEER = "gotestsum --raw-command --junitfile peer.xml -- cat test_output.jsonl"
CONVERT = "parity convert test_output.jsonl --to junit -o ours.xml"
RUN = "parity go --go ./replay --no-coverage"
REPORT = "parity go report --no-coverage"
SHORT_LINE = "parity go report short.jsonl -o lines"
LONG_LINE = "parity go report long.jsonl -o lines"
# Each command, and the exit status that it must give.
JOBS = {PEER: 0, CONVERT: 0, RUN: 1, REPORT: 1, SHORT_LINE: 2, LONG_LINE: 2}


def write_inputs(data: Path) -> dict[str, int]:
    """Writes the streams, and a Go that replays the large one. Gives that one's true counts."""
    (data / "replay").write_text("#!/bin/sh\ncat test_output.jsonl\nexit 1\n")
    (data / "replay").chmod(0o700)
    for name, megabytes in (("short.jsonl", 0), ("long.jsonl", 100)):
        with (data / name).open("w") as out:
            out.write('{"Action":"output","Package":"p","Output":"')
            out.writelines("x" * 10**6 for _ in range(megabytes))
            out.write('"}\n{"Action":"pass","Package":"p"}\n')
    return write_go_events(data, PACKAGES)


def count_misses(data: Path, truth: dict[str, int]) -> list[str]:
    counts = json.loads((data / ".coverage/summary.json").read_bytes())["counts"]
    tests, packages = counts["tests"], counts["packages"]
    found = {"tests": tests["total"], "pass": tests["passed"], "fail": tests["failed"], "skip": tests["skipped"]}
    found |= {"packages": packages["total"], "packages_failed": packages["failed"]}
    return [f"{name} is {count}, not {truth[name]}" for name, count in found.items() if count != truth[name]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=Path, help="the binary, such as target/release/parity")
    parity = shlex.quote(str(parser.parse_args().parity.resolve()))
    seconds: dict[str, float] = {}
    peaks: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        truth = write_inputs(data)
        print(f"{truth['events']} events, {truth['tests']} tests\n")
        print("| Command | CPU s | Peak MB | Times as fast as gotestsum |\n| --- | --: | --: | --: |")
        for line, status in JOBS.items():
            command = ["sh", "-c", f"{line.replace('parity', parity, 1)} 2>/dev/null; [ $? = {status} ]"]
            times, memory = zip(*(measure(command, data) for _ in range(RUNS)))
            seconds[line], peaks[line] = median(times), median(memory)
            speed = f"{seconds[PEER] / seconds[line]:.1f}" if line in (CONVERT, RUN, REPORT) else ""
            print(f"| `{line}` | {seconds[line]:.2f} | {peaks[line]:.0f} | {speed} |", flush=True)
        misses = count_misses(data, truth)
    misses += [f"`{line}` is over {REPORT_LIMIT_MB} MB" for line in (RUN, REPORT) if peaks[line] > REPORT_LIMIT_MB]
    if peaks[LONG_LINE] - peaks[SHORT_LINE] > EVENT_LIMIT_MB + NOISE_MB:
        misses.append("a line of 100 MB costs more than the event limit")
    print(*misses, sep="\n", file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
