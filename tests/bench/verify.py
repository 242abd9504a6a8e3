#!/usr/bin/env python3
"""Count what an output of Parity holds, and fail unless that is what truth.json says of its input."""

import json
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

Totals = dict[str, int]


def lcov(output: Path) -> Totals:
    totals: Counter[str] = Counter()
    kinds = {"DA": ("lines", -1), "BRDA": ("branches", -1), "FNDA": ("functions", 0)}
    with output.open() as records:
        for record in records:
            tag, _, fields = record.rstrip().partition(":")
            totals["files"] += tag == "SF"
            if tag in kinds:
                kind, position = kinds[tag]
                hits = int(fields.split(",")[position].replace("-", "0"))
                totals[kind] += 1
                totals[f"{kind}_covered"] += hits > 0
                totals["line_hits_sum"] += hits * (tag == "DA")
    return totals


def go_profile_lines(profile: Path) -> Totals:
    """truth.json counts a profile's blocks, and LCOV holds lines. No two generated blocks share one."""
    totals: Counter[str] = Counter()
    with profile.open() as blocks:
        next(blocks)
        for block in blocks:
            span, _, hits = block.rpartition(":")[2].split()
            first, last = (int(end.partition(".")[0]) for end in span.split(","))
            totals["lines"] += last - first + 1
            totals["lines_covered"] += (last - first + 1) * (hits != "0")
    return totals


def results(output: Path) -> Totals:
    names = {"passed": "pass", "failed": "fail", "skipped": "skip", "error": "error"}
    counts = Counter(names[case["result"]] for case in json.loads(output.read_bytes()))
    return {**counts, "tests": counts.total()}


def junit(output: Path) -> Totals:
    counts: Counter[str] = Counter()
    for _, element in ElementTree.iterparse(output):
        if element.tag == "testcase":
            tags = {child.tag for child in element}
            counts["fail" if tags & {"failure", "error"} else "skip" if "skipped" in tags else "pass"] += 1
            element.clear()
    return {**counts, "tests": counts.total()}


def verdict(output: Path) -> Totals:
    files = json.loads(output.read_bytes())["structures"][0]["files"]
    totals = {"files": len(files), "files_failed": sum(not file["passed"] for file in files)}
    for rule in ("minimum", "matched"):
        totals[f"{rule}_coverage_failed"] = sum(not file["rules"][f"{rule}-coverage"]["passed"] for file in files)
    return totals


COUNTERS: dict[str, Callable[[Path], Totals]] = {"junit.xml": results, "test_output.jsonl": junit, "project": verdict}


def main(source: Path, output: Path) -> None:
    truth = json.loads(source.with_name("truth.json").read_text())[source.name]
    found = COUNTERS.get(source.name, lcov)(output)
    if source.name == "coverage.out":
        truth = {"files": truth["files"], **go_profile_lines(source)}
        found = {name: found[name] for name in truth}
    wrong = {name: (count, truth.get(name)) for name, count in found.items() if count != truth.get(name)}
    if wrong or not any(found.values()):
        sys.exit(f"{source.name}: found and true totals differ: {wrong or found}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
