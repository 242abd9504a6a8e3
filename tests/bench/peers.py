#!/usr/bin/env python3
"""Run Parity and each installed peer side by side on generated inputs, and print CPU time, memory and ratios.

Every answer of Parity's is checked against truth.json. Exit status 1 means that a target was missed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
PARITY = str(REPOSITORY / "target/release/parity")
FLOOR = str(REPOSITORY / "target/release/examples/bare_reports")
GROWTH_LIMIT = 1.2


class Peer(NamedTuple):
    name: str
    command: list[str]
    probe: list[str]


class Job(NamedTuple):
    name: str
    source: str
    command: list[str]
    peer: Peer
    times_faster: float
    # A floor keeps nothing, so only a real peer's memory is a target.
    less_memory: bool = True
    megabyte_limit: float = float("inf")
    status: int = 0


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def convert(source: str, to: str) -> list[str]:
    return [PARITY, "convert", source, "--root", "empty", "--to", to, "-o", "out"]


def package(source: str) -> list[str]:
    entry = json.dumps((REPOSITORY / "npm/src/node.js").as_uri())
    code = f"""import {{ writeFileSync }} from "node:fs"; import {{ convert, readArtifact }} from {entry};
        writeFileSync("out", convert(readArtifact("{source}"), {{ to: "lcov" }}));"""
    return ["node", "--input-type=module", "--eval", code]


def grcov(*arguments: str) -> Peer:
    return Peer("grcov", ["grcov", *arguments, "-t", "lcov", "-o", "peer.out"], ["grcov", "--version"])


def lxml(source: str) -> Peer:
    code = f"import os; from lxml import etree; tree = etree.parse('{source}'); os._exit(0)"
    return Peer("lxml, parse only", [sys.executable, "-c", code], [sys.executable, "-c", "import lxml"])


def node_peer(name: str, code: str) -> Peer:
    start = f"const peer = require('{name}'), fs = require('fs');"
    save = "const save = (value) => fs.writeFileSync('peer.out', JSON.stringify(value));"
    return Peer(name, ["node", "--max-old-space-size=8192", "--eval", start + save + code], ["node", "--eval", start])


def fast_xml_parser(source: str) -> Peer:
    parse = f"new peer.XMLParser({{ignoreAttributes: false}}).parse(fs.readFileSync('{source}', 'utf8'))"
    return node_peer("fast-xml-parser", f"save({parse})")


EVENTS = "test_output.jsonl"
GOTESTSUM = ["gotestsum", "--raw-command", "--junitfile", "peer.out", "--", "cat", EVENTS]
LCOV_PARSE = node_peer("lcov-parse", "peer('lcov.info', (error, data) => save(data))")
BARE_PASS = Peer("bare serde_json", [FLOOR, "project/.parity/per-test/reports"], [FLOOR, "empty/none"])
CHECK = [PARITY, "check", "--config", "project/parity.yaml", "--format", "json"]
JOBS = [
    Job("LCOV → LCOV", "lcov.info", convert("lcov.info", "lcov"), grcov("lcov.info", "--branch"), 3),
    Job("Merge 200 shards", "shards", convert("shards", "lcov"), grcov("shards", "--branch"), 4),
    Job("Go profile → LCOV", "coverage.out", convert("coverage.out", "lcov"), grcov("coverage.out"), 3),
    Job("Cobertura → LCOV", "cobertura.xml", convert("cobertura.xml", "lcov"), lxml("cobertura.xml"), 3, megabyte_limit=150),
    Job("Clover → LCOV", "clover.xml", convert("clover.xml", "lcov"), lxml("clover.xml"), 3),
    Job("Go events → JUnit", EVENTS, convert(EVENTS, "junit"), Peer("gotestsum", GOTESTSUM, ["gotestsum", "--version"]), 6),
    Job("JUnit → results JSON", "junit.xml", convert("junit.xml", "results"), fast_xml_parser("junit.xml"), 10, megabyte_limit=250),
    Job("npm: LCOV → LCOV", "lcov.info", package("lcov.info"), LCOV_PARSE, 5),
    Job("npm: Cobertura → LCOV", "cobertura.xml", package("cobertura.xml"), fast_xml_parser("cobertura.xml"), 5),
    Job("`check`, 2,000 reports", "project", CHECK, BARE_PASS, 1 / 3, less_memory=False, status=1),
]


def run(command: list[str], data: Path, status: int = 0) -> Cost:
    """The cost of one whole process, with its threads and children."""
    for name in ("out", "peer.out"):
        (data / name).unlink(missing_ok=True)
    with (data / "stdout").open("wb") as stdout, (data / "stderr").open("wb") as stderr:
        started = time.monotonic()
        child = subprocess.Popen(command, cwd=data, stdout=stdout, stderr=stderr)
        _, ending, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - started
    child.returncode = os.waitstatus_to_exitcode(ending)
    if child.returncode != status:
        sys.exit(f"{command} exited {child.returncode}: {(data / 'stderr').read_text()[-2000:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * unit / 1e6)


def is_installed(peer: Peer, data: Path) -> bool:
    return bool(shutil.which(peer.probe[0])) and subprocess.run(peer.probe, cwd=data, capture_output=True, check=False).returncode == 0


def measure(job: Job, data: Path, runs: int, peer: Peer | None) -> list[Cost]:
    """Medians for Parity and then the peer. They take turns, so that noise falls on both."""
    rounds = []
    for _ in range(runs):
        theirs = [run(peer.command, data)] if peer else []
        rounds.append([run(job.command, data, job.status), *theirs])
    # In a process of its own, since a child's peak memory starts from its parent's.
    output = data / ("out" if (data / "out").exists() else "stdout")
    subprocess.run([sys.executable, HERE / "verify.py", data / job.source, output], check=True)
    return [Cost(*map(median, zip(*costs))) for costs in zip(*rounds)]


def generate(data: Path, scale: float) -> Path:
    subprocess.run([sys.executable, HERE / "generate.py", data, f"--scale={scale}"], check=True)
    (data / "empty/none").mkdir(parents=True)
    (data / "empty/go.mod").write_text("module example.com/app\n")
    return data


def row(*cells: str, missed: list[str]) -> bool:
    print("|", " | ".join([*cells, f"missed: {', '.join(missed)}" if missed else "met"]), "|", flush=True)
    return not missed


def race(job: Job, data: Path, runs: int) -> bool:
    ours, *peer = measure(job, data, runs, job.peer if is_installed(job.peer, data) else None)
    cells = [job.name, f"{ours.cpu:.2f}", f"{ours.wall:.2f}", f"{ours.megabytes:.0f}", job.peer.name]
    missed = [f"{job.megabyte_limit} MB"] * (ours.megabytes > job.megabyte_limit)
    if not peer:
        return row(*cells, "-", "-", "-", f"{job.times_faster:.2g}", missed=[*missed, "the peer is not installed"])
    ratio = peer[0].cpu / ours.cpu
    missed += ["speed"] * (ratio < job.times_faster) + ["memory"] * (job.less_memory and ours.megabytes >= peer[0].megabytes)
    return row(*cells, f"{peer[0].cpu:.2f}", f"{peer[0].megabytes:.0f}", f"{ratio:.2f}", f"{job.times_faster:.2g}", missed=missed)


def grow(job: Job, small: Path, large: Path, runs: int, scale: float) -> bool:
    [before], [after] = measure(job, small, runs, None), measure(job, large, runs, None)
    growth = {"time": after.cpu / before.cpu, "memory": after.megabytes / before.megabytes}
    missed = [name for name, factor in growth.items() if factor > GROWTH_LIMIT * scale]
    return row(job.name, *(f"{factor:.1f}" for factor in growth.values()), missed=missed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, help="in place of the race, show how cost grows on inputs this many times as large")
    parser.add_argument("--runs", type=int, default=5, help="how many runs each median is of (default: 5)")
    parser.add_argument("--only", default="", help="run only the jobs whose name holds this text")
    arguments = parser.parse_args()
    jobs = [job for job in JOBS if arguments.only in job.name]
    subprocess.run(["cargo", "build", "--release", "--locked", "--bins", "--examples"], cwd=REPOSITORY, check=True)
    if any(job.command[0] == "node" for job in jobs):
        subprocess.run(["npm", "run", "build"], cwd=REPOSITORY / "npm", stdout=sys.stderr, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        data = generate(Path(scratch, "small"), 1)
        if arguments.scale:
            large = generate(Path(scratch, "large"), arguments.scale)
            print("| Job | Times the CPU | Times the memory | Target |\n| --- | --: | --: | --- |")
            met = [grow(job, data, large, arguments.runs, arguments.scale) for job in jobs]
        else:
            print("| Job | CPU s | Wall s | MB | Peer | CPU s | MB | Times faster | Wanted | Target |")
            print("| --- | --: | --: | --: | --- | --: | --: | --: | --: | --- |")
            met = [race(job, data, arguments.runs) for job in jobs]
    return 0 if met and all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
