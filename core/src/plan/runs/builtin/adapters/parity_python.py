"""Runs Python test files under coverage.py, and writes what each covers as LCOV.

    parity_python.py RUNNER JOB once FOLDER RESULTS TEST  SOURCES... -- ARGUMENTS...
    parity_python.py RUNNER JOB serve                     SOURCES... -- ARGUMENTS...
    parity_python.py RUNNER JOB list FOLDER               FILES...   --

`once` uses only documented interfaces of coverage.py. `serve` forks for each request, before any
code of the project is loaded, and parses each source once. `try` and `serve-trials` are the same two
for a mutant: they measure nothing, and stop at the first failure.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import gc
import importlib
import io
import json
import os
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from typing import Any, NoReturn, Protocol

ADAPTERS = os.path.dirname(os.path.realpath(__file__))

# As `python -m` has it.
if sys.path[0] == ADAPTERS:
    sys.path[0] = os.getcwd()

import coverage

REPORT = "lcov.info"


class Runner(Protocol):
    """The module `parity_RUNNER.py`."""

    def warm_up(self) -> None:
        """Loads what all files share, and nothing of the project's."""

    def run(self, folder: str, results: str, test: str, arguments: list[str]) -> int:
        """Runs all cases of the file, writes JUnit to `results`, and gives the exit status."""

    def attempt(self, folder: str, results: str, test: str, arguments: list[str]) -> int:
        """The same for a mutant."""


def load_runner(name: str, job: str) -> Any:
    sys.path.insert(0, ADAPTERS)
    try:
        vars(importlib.import_module("parity_django"))["job"] = int(job)
        return importlib.import_module(f"parity_{name}")
    finally:
        sys.path.remove(ADAPTERS)


def new_coverage(folder: str | None, sources: list[str]) -> coverage.Coverage:
    data_file = folder and os.path.join(folder, ".coverage")
    measurement = coverage.Coverage(data_file=data_file, source=sources or None)
    # The project's own would hide sources, or names would depend on the folder.
    measurement.set_option("report:include", None)
    measurement.set_option("run:relative_files", False)
    return measurement


def run_file(
    runner: Runner, sources: list[str] | None, arguments: list[str], folder: str, results: str, test: str
) -> int:
    """With no `sources` to measure, the run is a mutant's."""
    own = [word for word in arguments if word != "--cov-branch"]
    if sources is None:
        return runner.attempt(folder, results, test, own)
    # Child processes that the project measures write beside it.
    os.environ["COVERAGE_FILE"] = os.path.join(folder, ".coverage")
    measurement = new_coverage(folder, sources)
    if "--cov-branch" in arguments:
        measurement.set_option("run:branch", True)
    measurement.start()
    status = runner.run(folder, results, test, own)
    measurement.stop()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        measurement.save()
    return status


class Reporter:
    """Turns what ran into LCOV. A file that ran as it did before is not looked at again."""

    def __init__(self) -> None:
        self.records: dict[tuple[str, frozenset[Any]], str] = {}
        self.parsed: dict[str, Any] = {}

    def report(self, folder: str) -> None:
        measurement = new_coverage(folder, [])
        measurement.set_option("run:parallel", False)
        measurement.load()
        if any(name.startswith(".coverage.") for name in os.listdir(folder)):
            with contextlib.redirect_stdout(io.StringIO()):
                measurement.combine([folder])
        data = measurement.get_data()
        ran = data.arcs if data.has_arcs() else data.lines
        keys = [(path, frozenset(ran(path) or ())) for path in sorted(data.measured_files())]
        self.remember_parsing(measurement)
        for key in keys:
            if key[1] and key not in self.records:
                self.records[key] = self.record(measurement, key[0], folder)
        write(folder, "".join(self.records[key] for key in keys if key[1]))

    def remember_parsing(self, measurement: Any) -> None:
        """`once` has no need of it."""

    @staticmethod
    def record(measurement: coverage.Coverage, path: str, folder: str) -> str:
        output = os.path.join(folder, REPORT)
        try:
            # Code that is compiled under a made-up name has no source to report on.
            with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                measurement.lcov_report([path], outfile=output, ignore_errors=True)
        except coverage.exceptions.NoDataError:
            return ""
        with open(output, encoding="utf-8") as written:
            return written.read()


class RememberingReporter(Reporter):
    def remember_parsing(self, measurement: Any) -> None:
        parse = getattr(measurement, "_get_file_reporter", None)
        if parse is None:
            return

        def parse_once(path: Any) -> Any:
            if path not in self.parsed:
                parsed = self.parsed[path] = parse(path)
                if hasattr(parsed, "code_regions"):
                    regions = parsed.code_regions
                    parsed.code_regions = functools.lru_cache(None)(lambda: list(regions()))
            return self.parsed[path]

        measurement._get_file_reporter = parse_once


def write(folder: str, text: str) -> None:
    with open(os.path.join(folder, REPORT), "w", encoding="utf-8") as report:
        report.write(text)


def reply(text: str) -> None:
    sys.stdout.flush()
    os.write(1, f"\x1eparity-reply {text}\n".encode())


def loaded_source(sources: list[str]) -> str | None:
    """A module of the project's that is loaded already, as in a project that pytest itself uses."""
    folders = tuple(os.path.join(os.path.realpath(folder), "") for folder in sources)
    installed = (os.path.realpath(sys.prefix), ADAPTERS)
    for name, module in list(sys.modules.items()):
        path = os.path.realpath(getattr(module, "__file__", None) or os.devnull)
        is_installed = path.startswith(installed) and not folders[0].startswith(installed)
        if path.startswith(folders) and not is_installed and "site-packages" not in path:
            return name
    return None


def run_forked(run: Callable[[], int]) -> NoReturn:
    status = 1
    try:
        reply(f"group {os.getpid()}")
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        status = run()
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
    finally:
        try:
            # The end of a process, less the freeing of every object.
            threading._shutdown()  # type: ignore[attr-defined]
            atexit._run_exitfuncs()
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(status)


def serve(name: str, runner: Runner, sources: list[str], arguments: list[str], measures: bool) -> None:
    plugins = coverage.Coverage(data_file=None).get_option("run:plugins")
    if measures and plugins and plugins != ["covdefaults"]:
        return reply("unfit coverage.py's plugins would be loaded before the tests")
    runner.warm_up()
    loaded = loaded_source(sources)
    if loaded:
        return reply(f"unfit {name} itself loads the project's module `{loaded}`")
    reporter = RememberingReporter()
    reply("ready")
    for line in sys.stdin.buffer:
        request = json.loads(line)
        # A child's collections then pass over all that it inherits.
        gc.freeze()
        child = os.fork()
        if child == 0:
            paths = request["coverage"], request["results"], request["test"]
            run_forked(functools.partial(run_file, runner, sources if measures else None, arguments, *paths))
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            reply(f"signal {os.WTERMSIG(status)}")
            continue
        if measures and os.WEXITSTATUS(status) == 0:
            reporter.report(request["coverage"])
        reply(f"exit {os.WEXITSTATUS(status)}")


def main(name: str, job: str, mode: str, *words: str) -> int:
    end = words.index("--")
    own, arguments = list(words[:end]), list(words[end + 1 :])
    runner, measures = load_runner(name, job), mode in ("once", "serve")
    if mode.startswith("serve"):
        serve(name, runner, own, arguments, measures)
    elif mode == "list":
        measurement = new_coverage(None, [])
        write(own[0], "".join(Reporter.record(measurement, path, own[0]) for path in own[1:]))
    else:
        status = run_file(runner, own[3:] if measures else None, arguments, *own[:3])
        if measures and status == 0:
            Reporter().report(own[0])
        return status
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
