#!/usr/bin/env python3
"""Measure `parity mutate` on a real project, on Linux.

The project is a scratch checkout with a parity.yaml. `change` edits a source, and puts it back.
"""

import argparse
import contextlib
import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

PR_SET_CHILD_SUBREAPER = 36
PEERS = {
    "mutmut": ["mutmut", "run", "--max-children", "1"],
    "stryker": ["node_modules/.bin/stryker", "run", "--concurrency", "1", "--reporters", "json"],
}
MUTATE = ["mutate", "--jobs", "1", "--no-cache", "--format", "json"]
MISSES = {"survived", "not-covered", "caught-by-others"}


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(command: list[str], root: Path) -> tuple[float, str]:
    """CPU seconds and the output. The seconds include processes that their parent never waits for."""
    before = children_cpu()
    with tempfile.TemporaryFile("w+") as output:
        done = subprocess.run(command, cwd=root, stdout=output, stderr=subprocess.PIPE, text=True, check=False)
        output.seek(0)
        text = output.read()
    if done.returncode != 0:
        sys.exit(f"{command} exited {done.returncode}:\n{text[-2000:]}{done.stderr[-2000:]}")
    waited = children_cpu()
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    after = children_cpu()
    print(f"{Path(command[0]).name} {command[1]}: {after - before:.1f} s, {after - waited:.1f} in orphans", file=sys.stderr)
    return after - before, text


def mutants_of(output: str) -> list[dict]:
    return [{"source": file["source"], **one} for file in json.loads(output)["files"] for one in file["mutants"]]


def peer_mutants(peer: str, root: Path, files: list[str]) -> list[tuple[str, int | str, bool]]:
    """For each mutant: its source, its line or its function's name, and whether it survived."""
    if peer == "stryker":
        report = json.loads((root / "reports/mutation/mutation.json").read_text())["files"]
        return [
            (file, one["location"]["start"]["line"], one["status"] == "Survived")
            for file in files
            for one in report[file]["mutants"]
        ]
    # A key is `module.x_function__mutmut_1`, or `module.xǁClassǁmethod__mutmut_1`.
    return [
        (file, key.rsplit("__mutmut_")[0].split(".")[-1].removeprefix("x_").split("ǁ")[-1], code == 0)
        for file in files
        for key, code in json.loads((root / f"mutants/{file}.meta").read_text())["exit_code_by_key"].items()
    ]


def functions_at(places: list[tuple[str, int | str]], root: Path) -> set[tuple[str, str]]:
    """The outermost function at each line, or with each name."""
    outlines = json.loads((root / ".parity/per-test/evidence.json").read_text())["sourceOutlines"]
    found = set()
    for file, place in places:
        for function in sorted(outlines[file]["functions"], key=lambda one: one["lines"][0]):
            first, last = function["lines"]
            if place == function.get("name") or place in range(first, last + 1):
                found.add((file, function.get("name") or f"line {first}"))
                break
    return found


def whole_files(parity: str, root: Path, arguments: argparse.Namespace) -> None:
    kept = arguments.peer_project / "cpu-seconds.txt"
    if not kept.exists():
        kept.write_text(str(cost(PEERS[arguments.peer], arguments.peer_project)[0]))
    peer_cpu, theirs = float(kept.read_text()), peer_mutants(arguments.peer, arguments.peer_project, arguments.files)
    test_cpu, _ = cost([parity, "test", "--no-check", "--jobs", "1"], root)
    cpu, output = cost([parity, *MUTATE, *arguments.files], root)
    ours = mutants_of(output)
    print("| Tool | Mutants | Survivors | CPU s | For each mutant |")
    for tool, seconds, survivals in [
        (arguments.peer, peer_cpu, [survived for *_, survived in theirs]),
        ("Parity", test_cpu + cpu, [one["status"] == "survived" for one in ours]),
    ]:
        print(f"| {tool} | {len(survivals)} | {sum(survivals)} | {seconds:.1f} | {seconds / len(survivals):.2f} |")
    wanted = functions_at([(file, place) for file, place, survived in theirs if survived], root)
    for title, statuses in [("a survivor", {"survived"}), ("any miss", MISSES)]:
        flagged = functions_at([(one["source"], one["line"]) for one in ours if one["status"] in statuses], root)
        others = ", ".join(sorted(name for _, name in wanted - flagged)) or "none"
        print(f"Parity has {title} in {len(wanted & flagged)} of {len(wanted)} functions. The others: {others}")


def change(parity: str, root: Path, arguments: argparse.Namespace) -> None:
    """Adds a comment to the end of 20 lines in a row that hold code."""
    path = root / arguments.file
    original, comment = path.read_bytes(), b"#" if path.suffix == ".py" else b"//"
    lines = original.split(b"\n")
    no_code = (comment, b"/*", b"*")
    code = [at for at, line in enumerate(lines) if line.strip() and not line.strip().startswith(no_code)]
    for at in [at for at in code if at + 1 >= arguments.line][:20]:
        lines[at] += b"  " + comment + b" Edited."
    try:
        path.write_bytes(b"\n".join(lines))
        cost([parity, "test", "--no-check"], root)
        rounds = []
        for _ in range(arguments.rounds):
            suite_cpu, _ = cost(["sh", "-c", arguments.suite], root)
            cpu, output = cost([parity, *MUTATE, "--since", "HEAD"], root)
            rounds.append((suite_cpu, cpu))
    finally:
        path.write_bytes(original)
    suite_cpu, cpu = (median(column) for column in zip(*rounds))
    print("| Project | Mutants | Suite, CPU s | `mutate`, CPU s | Times the suite |")
    print(f"| {root.name} | {len(mutants_of(output))} | {suite_cpu:.1f} | {cpu:.1f} | {cpu / suite_cpu:.1f} |")


def survivors(parity: str, root: Path, arguments: argparse.Namespace) -> None:
    """Lists those that `parity mutate` shows, so none in a function that can do nothing."""
    mutants = mutants_of(cost([parity, *MUTATE, *arguments.files], root)[1])
    for one in mutants:
        if one["status"] == "survived" and not one.get("implied"):
            print(f"{one['source']}:{one['line']} {one['kind']}: {one['before']} => {one['after']}")
    print(dict(Counter(one["status"] for one in mutants)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=Path)
    parser.add_argument("project", type=Path)
    measures = parser.add_subparsers(required=True)
    measure = measures.add_parser("files", help="compare whole files with another tool")
    measure.set_defaults(run=whole_files)
    measure.add_argument("peer", choices=PEERS)
    measure.add_argument("peer_project", type=Path, help="a second checkout, with the tool set up for the same files")
    measure.add_argument("files", nargs="+")
    measure = measures.add_parser("change", help="compare a change of 20 lines with the plain suite")
    measure.set_defaults(run=change)
    measure.add_argument("suite", help="the shell command of the plain suite")
    measure.add_argument("file")
    measure.add_argument("line", type=int, help="where the change starts")
    measure.add_argument("--rounds", type=int, choices=range(1, 10), default=3)
    measure = measures.add_parser("survivors", help="list the survivors, for reading")
    measure.set_defaults(run=survivors)
    measure.add_argument("files", nargs="*")
    arguments = parser.parse_args()

    # A process whose parent has ended then becomes this script's child, so `cost` can wait for it.
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        sys.exit("cannot adopt orphaned processes, so their CPU time would be missed")
    arguments.run(str(arguments.parity.resolve()), arguments.project, arguments)


if __name__ == "__main__":
    main()
