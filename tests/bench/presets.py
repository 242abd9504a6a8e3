#!/usr/bin/env python3
"""Print the CPU time of one test file's run under each preset, in a project of 200 sources.

`parity init` stops listing unloaded sources in a large project, so each runner is measured with the
config that it writes for a small project and with the one for a large project.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from peers import REPOSITORY, run

RUNS = 5
SOURCES = 200
FUNCTIONS = 15
JAVASCRIPT = "function f%d(a) {\n  if (a) {\n    return 1;\n  }\n  return 2;\n}\n"
# The test that runs, then the path, the first lines and one function of a source that it never loads.
PROJECTS = {
    "node": ("test/cart.test.js", "src/m%d.js", "", JAVASCRIPT),
    "jest": ("src/cart.test.js", "src/m%d.js", "", JAVASCRIPT),
    "vitest": ("test/cart.spec.ts", "src/m%d.ts", "", "export " + JAVASCRIPT),
    "mocha": ("test/cart.js", "lib/m%d.js", "", JAVASCRIPT),
    "pytest": ("tests/test_cart.py", "src/shop/m%d.py", "", "def f%d(a):\n    if a:\n        return 1\n    return 2\n"),
    "phpunit": ("tests/Unit/CartTest.php", "classes/M%d.php", "<?php\n", JAVASCRIPT.replace("(a)", "($a)")),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parity", type=Path, help="the binary, such as target/release/parity")
    parity = str(parser.parse_args().parity.resolve())
    print("| Preset | 2 sources | 200, all listed | 200, as `init` writes it |\n| --- | --: | --: | --: |")
    for preset, (test, source, head, function) in PROJECTS.items():
        with tempfile.TemporaryDirectory() as scratch:
            project = Path(shutil.copytree(REPOSITORY / "fixtures/runners" / preset, Path(scratch, "project")))
            Path(scratch, "node_modules").symlink_to(REPOSITORY / "tests/node_modules")

            def init() -> None:
                (project / "parity.yaml").unlink(missing_ok=True)
                subprocess.run([parity, "init"], cwd=project, check=True, stdout=subprocess.DEVNULL)

            def seconds() -> str:
                # The first run fills the runner's caches.
                command = [parity, "test", "--config", "project/parity.yaml", f"project/{test}"]
                runs = [run(command, Path(scratch)).cpu for _ in range(RUNS + 1)]
                return f"{median(runs[1:]):.2f}"

            init()
            small = seconds()
            for number in range(SOURCES):
                (project / (source % number)).write_text(head + "".join(function % n for n in range(FUNCTIONS)))
            listed = seconds()
            init()
            print(f"| {preset} | {small} | {listed} | {seconds()} |", flush=True)


if __name__ == "__main__":
    main()
