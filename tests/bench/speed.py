#!/usr/bin/env python3
"""Time `parity test` against a shell loop over the same pytest commands, and on trivial tests.

Needs Linux, two idle cores, and pytest with pytest-cov on PATH (`source tests/environment`).
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

MODULES = 40
COMMAND = "pytest -q -p pytest_cov {test} --cov=src --cov-report=xml:{coverage}"
ENVIRONMENT = {"PYTHONPATH": "src", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
# The flags of each case, and its highest ratio to the loop. Each finds what the one before left.
CASES = {
    "cold, one job": ("--jobs 1", 1.03),
    "cold, two jobs": ("--jobs 2 --cache", 0.6),
    "nothing changed": ("--cache", 0.02),
    "one leaf source edited": ("--cache", 0.1),
}
FEW, MANY = 500, 5000
CPU_LIMIT_MS = 3
# Parity keeps a path and digests for each test, and never its report or output.
GROWTH_LIMIT_KB = 10


@dataclass
class Cost:
    seconds: float
    own_cpu_seconds: float
    peak_mb: float


def measure(command: list[str], folder: Path) -> Cost:
    """One run, which must succeed. Its own CPU time and memory leave out those of its children."""
    with tempfile.TemporaryFile() as output:
        started, peaks = time.monotonic(), [0]
        child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, env=os.environ | ENVIRONMENT)
        watcher = threading.Thread(target=watch_memory, args=(child.pid, peaks))
        watcher.start()
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        seconds = time.monotonic() - started
        watcher.join()
        user, system = Path(f"/proc/{child.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
        if child.wait():
            output.seek(0)
            sys.exit(f"{' '.join(command)} exited {child.returncode}:\n{output.read().decode()[-2000:]}")
    return Cost(seconds, (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"), peaks[-1] / 1000)


def watch_memory(process: int, peaks: list[int]) -> None:
    """Follows the high-water mark until the process ends. That of `wait4` is never under this script's own."""
    while found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text()):
        peaks.append(int(found[1]))
        time.sleep(0.01)


def create(root: Path, extension: str, test: dict[str, object], pairs: list[tuple[str, str]]) -> None:
    """A project with a source and a test for each pair of texts."""
    for folder in ("src", "tests"):
        (root / folder).mkdir(parents=True)
    config = {
        "settings": {"source_extension": extension, "test_pattern": f"test_{{name}}{extension}"},
        "structure": [{"paths": {"source": "src", "test": "tests"}, "rules": [{"matched-coverage": 50}]}],
        "test": test,
    }
    (root / "parity.yaml").write_text(json.dumps(config))
    for number, (source, check) in enumerate(pairs):
        (root / f"src/m{number}{extension}").write_text(source)
        (root / f"tests/test_m{number}{extension}").write_text(check)


def python_pair(number: int) -> tuple[str, str]:
    """Ten functions and their tests. Every module but the first uses the first."""
    imports, base = ("import m0\n", "m0.f0(x)") if number else ("", "x")
    functions = (f"def f{n}(x):\n    if x < 0:\n        return 0\n    return {base} + {n}\n" for n in range(10))
    tests = (f"def test_f{n}():\n    assert m{number}.f{n}(1) == {n + 1}\n" for n in range(10))
    return imports + "".join(functions), f"import m{number}\n" + "".join(tests)


def against_the_loop(parity: str, root: Path, rounds: int) -> bool:
    test = {"command": COMMAND, "coverage": ".parity/{slug}.xml", "env": {"COVERAGE_FILE": ".parity/{job}.data"}}
    create(root, ".py", test, [python_pair(number) for number in range(MODULES)])
    one = COMMAND.format(test='"$test"', coverage=".parity/loop.xml")
    measure(["sh", "-c", f"test=tests; {one}"], root)  # Compiles every file, so that no case pays for that.
    seconds: dict[str, list[float]] = {name: [] for name in ("loop", *CASES)}
    for _ in range(rounds):
        loop = f"for test in tests/test_*.py; do {one} || exit; done"
        seconds["loop"].append(measure(["sh", "-c", loop], root).seconds)
        for name, (flags, _) in CASES.items():
            if name.startswith("cold"):
                shutil.rmtree(root / ".parity")
            if name.endswith("edited"):
                leaf = root / "src/m7.py"
                leaf.write_text(leaf.read_text() + "unused = 1\n")
            seconds[name].append(measure([parity, "test", *flags.split()], root).seconds)
    print(f"{MODULES} pytest files; median of {rounds}. The loop takes {median(seconds['loop']):.2f} s.\n")
    print("| Case | Seconds | Ratio | Target |\n| --- | --: | --: | --: |")
    ratios = {name: median(a / b for a, b in zip(seconds[name], seconds["loop"])) for name in CASES}
    for name, (_, target) in CASES.items():
        print(f"| {name} | {median(seconds[name]):.2f} | {ratios[name]:.3f} | {target} |")
    return all(ratios[name] <= target for name, (_, target) in CASES.items())


def on_trivial_tests(parity: str, scratch: Path) -> bool:
    test = {"command": ". ./{test} > {coverage}", "coverage": ".parity/tmp/{slug}.info"}
    for count in (FEW, MANY):
        reports = (f"printf 'SF:src/m{number}.sh\\nDA:1,1\\nend_of_record\\n'\n" for number in range(count))
        create(scratch / str(count), ".sh", test, [("true\n", report) for report in reports])
    print(f"\n| {MANY} trivial tests | Own CPU ms each | Peak MB | Peak MB for {FEW} | KB for each further test |")
    print("| --- | --: | --: | --: | --: |")
    is_met = True
    for name, flag in (("no cache", "--no-cache"), ("cold cache", "--cache"), ("warm cache", "--cache")):
        few, many = (measure([parity, "test", flag], scratch / str(count)) for count in (FEW, MANY))
        each, growth = many.own_cpu_seconds * 1000 / MANY, (many.peak_mb - few.peak_mb) * 1000 / (MANY - FEW)
        is_met &= each < CPU_LIMIT_MS and growth < GROWTH_LIMIT_KB
        print(f"| {name} | {each:.2f} | {many.peak_mb:.0f} | {few.peak_mb:.0f} | {growth:.1f} |")
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=Path, help="the binary, such as target/release/parity")
    parser.add_argument("--rounds", type=int, default=3, help="of the pytest cases; 0 leaves them out")
    arguments = parser.parse_args()
    parity = str(arguments.parity.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        is_met = not arguments.rounds or against_the_loop(parity, Path(scratch) / "pytest", arguments.rounds)
        is_met &= on_trivial_tests(parity, Path(scratch))
    if not is_met:
        print("A target was missed", file=sys.stderr)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
