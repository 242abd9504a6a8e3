#!/usr/bin/env python3
"""Compare `parity test` on a real project with its plain suite under coverage.

The project is a scratch checkout with a parity.yaml. Its sources are edited, and put back.
"""

import argparse
import json
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median


def cost(command: list[str], root: Path) -> tuple[float, float]:
    """CPU seconds and wall seconds."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command} exited {done.returncode}:\n{done.stdout[-1000:]}{done.stderr[-2000:]}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return cpu, time.monotonic() - started


def places(evidence: dict) -> list[tuple[str, int]]:
    """For each function whose body has lines of its own, the start of a statement in it."""
    found = []
    for path, outline in evidence["sourceOutlines"].items():
        executable = evidence["files"].get(path, {}).get("executableLines", [])
        continued = [range(first, last + 1) for _, first, last in (outline or {}).get("continuations", [])]
        starts = [line for line in executable if not any(line in lines for lines in continued)]
        for function in (outline or {}).get("functions", []):
            first, last = function.get("body", (0, 0))
            inside = [line for line in starts if max(first, function["lines"][0] + 1) <= line <= last]
            found += [(path, line) for line in inside[:1]]
    return found


def after_edits(test: list[str], root: Path, count: int) -> float | None:
    """The median CPU seconds of a cached run after a comment is put into one function."""
    evidence, chooser, costs = root / ".parity/per-test/evidence.json", random.Random(1), []
    originals: dict[Path, bytes] = {}
    try:
        cost([*test, "--cache"], root)
        for _ in range(count):
            choices = places(json.loads(evidence.read_text()))
            if not choices:
                return None
            name, line = chooser.choice(choices)
            lines = (root / name).read_bytes().splitlines(keepends=True)
            originals.setdefault(root / name, b"".join(lines))
            lines.insert(line - 1, b"    # Edited.\n" if name.endswith(".py") else b"// Edited.\n")
            (root / name).write_bytes(b"".join(lines))
            costs.append(cost([*test, "--cache"], root)[0])
    finally:
        for path, text in originals.items():
            path.write_bytes(text)
        shutil.rmtree(root / ".parity/cache")
    return median(costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("suite", help="the shell command of the plain suite, with coverage")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--edits", type=int, default=20)
    arguments = parser.parse_args()
    root, test = arguments.project, [str(arguments.parity.resolve()), "test", "--no-check"]

    # The first round fills the runner's own caches, for both alike.
    rounds = []
    for _ in range(arguments.rounds + 1):
        # cargo-llvm-cov compiles the project's own crates each time, so Parity must too.
        for source in root.glob("src/**/*.rs"):
            source.touch()
        rounds.append((*cost(["sh", "-c", arguments.suite], root), *cost(test, root)))
    suite_cpu, suite_wall, cpu, wall = (median(column) for column in zip(*rounds[1:]))
    files = len(json.loads((root / ".parity/per-test/index.json").read_text())["reports"])
    edited = after_edits(test, root, arguments.edits) if arguments.edits else None
    share = "-" if edited is None else f"{edited / suite_cpu:.2f}"
    print("| Project | Test files | Suite, CPU s | Cold CPU | Cold wall time | CPU after an edit |")
    print(f"| {root.name} | {files} | {suite_cpu:.1f} | {cpu / suite_cpu:.2f} | {wall / suite_wall:.2f} | {share} |")


if __name__ == "__main__":
    main()
