#!/usr/bin/env python3
"""Measure `parity trace` on 10,000 requirements and 100,000 results, against converting those results.

Exit status 1 means that a trace took three times the CPU of the conversion, or more.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from peers import PARITY, run

REQUIREMENTS, RESULTS, TARGET = 10_000, 100_000, 3
TEXT = "The system shall close the brake within 100 ms of a loss of power, at any load."


def write_inputs(data: Path) -> None:
    ids = [f"REQ-{number}" for number in range(REQUIREMENTS)]
    rows = [(one, f"Title of {one}", ids[index // 10] if index else "") for index, one in enumerate(ids)]
    forms = {
        "r.csv": ["ID,Title,Parent,Text,ASIL\n", *(f'{one},{title},{parent},"{TEXT}",B\n' for one, title, parent in rows)],
        "r.md": [f"## {one}: {title}\n\n{TEXT}\n\nParent: {parent}\nASIL: B\n\n" for one, title, parent in rows],
        "r.yaml": [
            f"- external_id: {one}\n  title: {title}\n  text: {TEXT}\n  parent_external_id: {parent}\n  asil: B\n"
            for one, title, parent in rows
        ],
    }
    for name, lines in forms.items():
        (data / name).write_text("".join(lines))
    cases = (
        f'<testcase classname="tests.test_{number // 50}" name="test_{number}" time="0.012"><properties>'
        f'<property name="roboticks.confirms" value="{ids[number * 7 % REQUIREMENTS]}"/></properties></testcase>\n'
        for number in range(RESULTS)
    )
    (data / "junit.xml").write_text(f'<testsuite name="all" roboticks_schema_version="1">\n{"".join(cases)}</testsuite>\n')


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=Path, nargs="?", default=Path(PARITY), help="the binary (default: the release build)")
    parser.add_argument("--runs", type=int, default=9, help="how many runs each median is of (default: 9)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        write_inputs(data)

        def cpu(*words: str) -> float:
            return median(run([str(arguments.parity.resolve()), *words], data, 0).cpu for _ in range(arguments.runs))

        conversion = cpu("convert", "junit.xml", "--to", "results", "-o", "out")
        print(f"The conversion takes {conversion:.2f} s.\n\n| Requirements | `table` | `json` | `csv` |\n| --- | --: | --: | --: |")
        worst = 0.0
        for name in ("r.csv", "r.md", "r.yaml"):
            trace = ["trace", "junit.xml", "--requirements", name, "--format"]
            ratios = [cpu(*trace, shown) / conversion for shown in ("table", "json", "csv")]
            print(f"| {name} |", " | ".join(f"{ratio:.1f}" for ratio in ratios), "|", flush=True)
            worst = max(worst, *ratios)
    return 1 if worst >= TARGET else 0


if __name__ == "__main__":
    sys.exit(main())
