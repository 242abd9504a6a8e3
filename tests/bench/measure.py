#!/usr/bin/env python3
"""Print the CPU time and peak memory of a release build on the generated inputs."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

RUNS = 3
# Each command, whose second word is its input, and the megabytes that it may take.
JOBS: dict[str, int | None] = {
    "convert cobertura.xml --to lcov -o out": 150,
    "convert clover.xml --to lcov -o out": None,
    "convert lcov.info --to lcov -o out": None,
    "convert shards --to lcov -o out": None,
    "convert coverage.out --to lcov -o out": None,
    "validate project/.parity/per-test": None,
    "validate junit.xml": 250,
    "convert junit.xml --to junit -o again.xml": 250,
    "convert again.xml --to results -o results.json": 250,
    "convert results.json --to junit -o out": 250,
}


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one run, which must succeed."""
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{' '.join(command)} exited {child.returncode}")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def junit_misses(data: Path) -> list[str]:
    """The totals of `results.json`, which has been through our JUnit too, that are not the generator's."""
    truth, found = json.loads((data / "truth.json").read_text())["junit.xml"], Counter[str]()
    names = {"passed": "pass", "failed": "fail", "error": "error", "skipped": "skip"}
    for test in json.loads((data / "results.json").read_bytes()):
        suites = test.get("opens_suites", [])
        found.update({names[test["result"]]: 1}, tests=1, suites=len(suites), time_ms=test["duration_ms"])
        found.update(case_properties=len(test.get("properties", [])))
        found.update(suite_properties=sum(len(suite["properties"]) for suite in suites))
    return [f"JUnit {name} is {found[name]}, not {total}" for name, total in truth.items() if found[name] != total]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=Path, help="the binary, such as target/release/parity")
    parity = str(parser.parse_args().parity.resolve())
    misses: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        subprocess.run([sys.executable, Path(__file__).with_name("generate.py"), data], check=True)
        (data / "go.mod").write_text("module example.com/app\n")
        print("| Command | Input MB | CPU s | Peak MB |\n| --- | --: | --: | --: |")
        for command, limit in JOBS.items():
            seconds, memory = zip(*(measure([parity, *command.split()], data) for _ in range(RUNS)))
            size, peak = megabytes(data / command.split()[1]), median(memory)
            print(f"| `{command}` | {size:.1f} | {median(seconds):.2f} | {peak:.0f} |")
            if limit and peak > limit:
                misses.append(f"`{command}` is over its target of {limit} MB")
        misses += junit_misses(data)
    for miss in misses:
        print(miss, file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
