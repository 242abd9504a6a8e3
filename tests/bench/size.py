#!/usr/bin/env python3
"""Measure memory where each of 5,000 tests covers a fifth of 5,000 sources, and how soon SIGTERM stops it."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COUNT, LINES, TARGET_MB = 5000, 10, 200
CONFIG = """\
settings: {source_extension: .sh, test_suffix: _test}
structure: [{name: App, paths: {source: src, test: test}, rules: [{matched-coverage: 50}]}]
test: {command: '. ./{test} > {coverage}', coverage: '.parity/tmp/{slug}.info', jobs: auto}
"""


def generate(root: Path) -> None:
    for folder in ("src", "test"):
        (root / folder).mkdir()
    (root / "parity.yaml").write_text(CONFIG)
    for number in range(COUNT):
        (root / f"src/s{number}.sh").write_text("true\n" * LINES)
        (root / f"test/s{number}_test.sh").write_text(f"cat fifth{number % 5}\n")
    lines = "".join(f"DA:{line},{int(line % 2)}\n" for line in range(1, LINES + 1))
    for fifth in range(5):
        records = (f"SF:src/s{number}.sh\n{lines}end_of_record\n" for number in range(fifth, COUNT, 5))
        (root / f"fifth{fifth}").write_text("".join(records))


def start(root: Path, arguments: list[str]) -> subprocess.Popen:
    command = [os.path.abspath(sys.argv[1]), *arguments]
    return subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def main() -> int:
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        generate(root)
        print("| Command | CPU s | MB |\n| --- | --: | --: |")
        for name, words in [("cold", "test --cache"), ("warm", "test --cache"), ("", "check")]:
            _, status, usage = os.wait4(start(root, words.split()).pid, 0)
            if status != 0:
                sys.exit(f"parity {words} failed")
            megabytes = usage.ru_maxrss / 1024
            missed |= megabytes >= TARGET_MB
            print(f"| `{words}` {name} | {usage.ru_utime + usage.ru_stime:.1f} | {megabytes:.0f} |", flush=True)
        for delay in (0.5, 4):
            running = start(root, ["test", "--cache"])
            time.sleep(delay)
            running.terminate()
            asked = time.monotonic()
            running.wait()
            seconds = time.monotonic() - asked
            missed |= seconds >= 3
            print(f"SIGTERM after {delay} s stops a cached run in {seconds:.1f} s.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
