#!/usr/bin/env python3
"""Print the CPU time and peak memory of a release build on the generated inputs."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

RUNS = 3
COBERTURA_LIMIT_MB = 150
# The input, and the command that is run on it.
JOBS = {
    "cobertura.xml": "convert cobertura.xml --to lcov -o out",
    "clover.xml": "convert clover.xml --to lcov -o out",
    "lcov.info": "convert lcov.info --to lcov -o out",
    "shards": "convert shards --to lcov -o out",
    "coverage.out": "convert coverage.out --to lcov -o out",
    "project/.parity/per-test": "validate project/.parity/per-test",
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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=Path, help="the binary, such as target/release/parity")
    parity = str(parser.parse_args().parity.resolve())
    peaks: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        subprocess.run([sys.executable, Path(__file__).with_name("generate.py"), data], check=True)
        (data / "go.mod").write_text("module example.com/app\n")
        print("| Command | Input MB | CPU s | Peak MB |\n| --- | --: | --: | --: |")
        for name, arguments in JOBS.items():
            seconds, memory = zip(*(measure([parity, *arguments.split()], data) for _ in range(RUNS)))
            peaks[name] = median(memory)
            print(f"| `{arguments}` | {megabytes(data / name):.1f} | {median(seconds):.2f} | {peaks[name]:.0f} |")
    if peaks["cobertura.xml"] > COBERTURA_LIMIT_MB:
        print(f"Cobertura is over its target of {COBERTURA_LIMIT_MB} MB", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
