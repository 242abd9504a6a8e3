#!/usr/bin/env python3
"""Time what a gate adds to `parity check`: --since, advice on misplaced tests, and outlines."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

SOURCES, CHANGED, FUNCTIONS = 2000, 1000, 20
FUNCTION = "def f{n}(price):\n    if price < {n}:\n        return round(\n            price * 2,\n        )\n    return price\n\n"
EXECUTABLE = [7 * n + line for n in range(FUNCTIONS) for line in (1, 2, 3, 6)]


def cpu(parity: str, root: Path, *arguments: str, status: int = 0, runs: int = 5) -> float:
    """The median CPU seconds of a command, git's included."""

    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run([parity, *arguments], cwd=root, capture_output=True, text=True, check=False)
        if done.returncode != status:
            sys.exit(f"parity {' '.join(arguments)} exited {done.returncode}:\n{done.stderr[-2000:]}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return median(once() for _ in range(runs))


def configure(root: Path, coverage: str, rule: str) -> None:
    config = {
        "settings": {"source_extension": ".py", "test_pattern": "{dir}/test_{name}.py"},
        "coverage_xml": coverage,
        "test": {"command": "cp {test} {coverage}", "coverage": ".parity/tmp/{slug}.info", "jobs": 2},
        "structure": [{"paths": {"source": "src", "test": "tests"}, "rules": [{rule: 80}]}],
    }
    (root / "parity.yaml").write_text(json.dumps(config))


def create(root: Path, count: int, test_folder: str) -> None:
    """Each test file holds the LCOV that running it gives, and `all.info` holds all of those."""
    for folder in ("src", test_folder):
        (root / folder).mkdir(parents=True)
    source, lines = "".join(FUNCTION.format(n=n) for n in range(FUNCTIONS)), "".join(f"DA:{n},1\n" for n in EXECUTABLE)
    records = [f"TN:{test_folder}/test_m{n}.py\nSF:src/m{n}.py\n{lines}end_of_record\n" for n in range(count)]
    for number, record in enumerate(records):
        (root / f"src/m{number}.py").write_text(source)
        (root / f"{test_folder}/test_m{number}.py").write_text(record)
    (root / "all.info").write_text("".join(records))
    configure(root, "all.info", "matched-coverage")


def measure(parity: str, scratch: Path) -> list[tuple[str, float, float]]:
    """Each row is a title, a figure and its target."""
    root = scratch / "project"
    create(root, SOURCES, "tests")
    git = "git -c user.name=Parity -c user.email=parity@example.invalid"
    subprocess.run(f"git init -qb main && git add -A && {git} commit -qm Start", shell=True, cwd=root, check=True)
    for number in range(CHANGED):
        source = root / f"src/m{number}.py"
        source.write_text(source.read_text().replace("price * 2", "price * 3", 1))
    cpu(parity, root, "test", runs=1)

    def check(coverage: str, rule: str, *flags: str) -> float:
        configure(root, coverage, rule)
        return cpu(parity, root, "check", *flags)

    plain, parsing = (check("all.info", rule) for rule in ("matched-coverage", "matched-functions"))
    kept, from_evidence = (check(".parity/per-test", rule) for rule in ("matched-coverage", "matched-functions"))
    since = check(".parity/per-test", "matched-coverage", "--since=main")
    since_parsing = check("all.info", "matched-coverage", "--since=main")
    print(f"A plain check takes {kept:.2f} CPU seconds on a per-test folder, and {plain:.2f} on one LCOV file.\n")
    misplaced = []
    for count in (1000, 5000):
        create(scratch / str(count), count, "tests/elsewhere")
        misplaced.append(cpu(parity, scratch / str(count), "check", status=1))
    return [
        (f"`--since`, {CHANGED} changed files: times a plain check", since / kept, 3),
        ("The same on one LCOV file, so that it parses them", since_parsing / plain, 3),
        ("5,000 misplaced tests: times the CPU for 1,000", misplaced[1] / misplaced[0], 6),
        (f"Outlines of {SOURCES} sources: CPU seconds", parsing - plain, 1),
        ("`matched-functions` with outlines from the evidence: CPU seconds", from_evidence - kept, 0.05),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=Path, help="the binary, such as target/release/parity")
    with tempfile.TemporaryDirectory() as scratch:
        rows = measure(str(parser.parse_args().parity.resolve()), Path(scratch))
    print("| Measure | Result | Target |\n| --- | --: | --: |")
    for title, figure, target in rows:
        print(f"| {title} | {figure:.2f} | {target}{'' if figure <= target else ', **missed**'} |")
    return int(any(figure > target for _, figure, target in rows))


if __name__ == "__main__":
    sys.exit(main())
