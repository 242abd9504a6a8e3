"""Runs pytest files under coverage.py, and writes what each covers as LCOV.

    parity_pytest.py once FOLDER RESULTS TEST  SOURCES... -- ARGUMENTS...
    parity_pytest.py serve                     SOURCES... -- ARGUMENTS...
    parity_pytest.py list FOLDER               FILES...   --

`once` uses only documented interfaces. `serve` forks for each request, before any code of the
project is loaded, and parses each source once. `try` and `serve-trials` are the same two for a
mutant: they measure nothing, and stop at the first failure.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import gc
import io
import json
import os
import sys
import tempfile
import threading
import traceback
import warnings
from collections.abc import Callable, Generator
from types import FrameType
from typing import Any, NoReturn

# As `python -m pytest` has it.
if sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
    sys.path[0] = os.getcwd()

import coverage

REPORT = "lcov.info"


def new_coverage(folder: str | None, sources: list[str]) -> coverage.Coverage:
    data_file = folder and os.path.join(folder, ".coverage")
    measurement = coverage.Coverage(data_file=data_file, source=sources or None)
    # The project's own would hide sources, or names would depend on the folder.
    measurement.set_option("report:include", None)
    measurement.set_option("run:relative_files", False)
    return measurement


def run_pytest(folder: str, results: str, test: str, arguments: list[str], *plugins: object) -> int:
    import pytest

    class OneFile:
        """Undoes what `addopts` sets up for the whole suite."""

        @pytest.hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
            early_config.known_args_namespace.cov_source = []
            yield

        @pytest.hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
            # A path in `addopts` would credit this file with the lines of others.
            config.args[:] = [test]
            if hasattr(config.option, "numprocesses"):
                vars(config.option).update(numprocesses=0, dist="no", distload=False, tx=[])
            yield

    # In the default family, `record_property` gives a warning that a project may make an error.
    options = ["-q", f"--junitxml={results}", "-o", "junit_family=xunit1"]
    options += ["-o", "cache_dir=" + os.path.join(folder, "cache")]
    sys.argv = ["pytest", test, *options, *(word for word in arguments if word != "--cov-branch")]
    return int(pytest.main(sys.argv[1:], plugins=[OneFile(), *plugins]))


def measure(folder: str, results: str, test: str, sources: list[str], arguments: list[str]) -> int:
    # Child processes that the project measures write beside it.
    os.environ["COVERAGE_FILE"] = os.path.join(folder, ".coverage")
    measurement = new_coverage(folder, sources)
    if "--cov-branch" in arguments:
        measurement.set_option("run:branch", True)
    measurement.start()
    status = run_pytest(folder, results, test, arguments)
    measurement.stop()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        measurement.save()
    return status


class Entries:
    """Notes which cases enter which functions of the project. A fixture's calls belong to no case."""

    def __init__(self, root: str) -> None:
        self.root = os.path.join(root, "")
        self.cases: list[str] = []
        self.current: int | None = None
        self.calls: set[tuple[str, int, int | None]] = set()
        self.is_whole = True
        threading.settrace(self.note)
        sys.settrace(self.note)

    def note(self, frame: FrameType, _event: str, _argument: Any) -> None:
        code = frame.f_code
        if code.co_name != "<module>":
            self.calls.add((code.co_filename, code.co_firstlineno, self.current))

    def plugin(self) -> object:
        import pytest

        entries = self

        class Cases:
            @pytest.hookimpl(hookwrapper=True)
            def pytest_runtest_call(self, item: Any) -> Generator[None, Any, None]:
                entries.current = len(entries.cases)
                entries.cases.append(item.nodeid)
                yield
                entries.current = None
                entries.is_whole &= sys.gettrace() == entries.note

        return Cases()

    def write(self, folder: str) -> None:
        sys.settrace(None)
        resolve = functools.lru_cache(None)(os.path.realpath)
        files: dict[str, dict[int, list[int | None]]] = {}
        for name, line, case in list(self.calls):
            if self.is_whole and resolve(name).startswith(self.root):
                lines = files.setdefault(resolve(name)[len(self.root) :], {})
                lines.setdefault(line, []).append(case)
        with open(os.path.join(folder, "entered.json"), "w", encoding="utf-8") as output:
            json.dump({"cases": self.cases, "files": files}, output)


class Selection:
    """Runs only some cases. Ids that differ from run to run select their whole function."""

    def __init__(self, cases: list[str]) -> None:
        self.cases = set(cases)
        self.names = {case.partition("[")[0].rpartition("::")[2] for case in cases}

    def pytest_pycollect_makeitem(self, collector: Any, name: str, obj: object) -> list[Any] | None:
        is_function = not isinstance(obj, type) and collector.istestfunction(obj, name)
        return [] if is_function and name not in self.names else None

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self.cases <= {item.nodeid for item in items}:
            items[:] = [item for item in items if item.nodeid in self.cases]


def attempt(folder: str, results: str, test: str, _: list[str], arguments: list[str]) -> int:
    with open(os.path.join(folder, "trial.json"), encoding="utf-8") as written:
        trial = json.load(written)
    if not trial["mapsCases"]:
        plugins = [Selection(trial["cases"])] if trial["cases"] else []
        return run_pytest(folder, results, test, [*arguments, "-x", "--tb=line"], *plugins)
    entries = Entries(trial["root"])
    status = run_pytest(folder, results, test, [*arguments, "-x"], entries.plugin())
    entries.write(folder)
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


def warm_up() -> None:
    """Has pytest do what it puts off until its first run, with nothing of the project's in sight."""
    import pytest

    environment, path = dict(os.environ), list(sys.path)
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with tempfile.TemporaryDirectory() as empty, contextlib.redirect_stdout(io.StringIO()):
        options = ["-c", os.devnull, "--rootdir", empty, "--noconftest", "-s"]
        pytest.main([empty, *options, "-p", "no:cacheprovider", "-p", "no:faulthandler"])
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:] = path


def loaded_source(sources: list[str]) -> str | None:
    """A module of the project's that is loaded already, as in a project that pytest itself uses."""
    folders = tuple(os.path.join(os.path.realpath(folder), "") for folder in sources)
    installed = (os.path.realpath(sys.prefix), os.path.realpath(__file__))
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


def serve(run: Callable[..., int], sources: list[str], arguments: list[str]) -> None:
    plugins = coverage.Coverage(data_file=None).get_option("run:plugins")
    if run is measure and plugins and plugins != ["covdefaults"]:
        return reply("unfit coverage.py's plugins would be loaded before the tests")
    warm_up()
    loaded = loaded_source(sources)
    if loaded:
        return reply(f"unfit pytest itself loads the project's module `{loaded}`")
    reporter = RememberingReporter()
    reply("ready")
    for line in sys.stdin.buffer:
        request = json.loads(line)
        # A child's collections then pass over all that it inherits.
        gc.freeze()
        child = os.fork()
        if child == 0:
            paths = request["coverage"], request["results"], request["test"]
            run_forked(functools.partial(run, *paths, sources, arguments))
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            reply(f"signal {os.WTERMSIG(status)}")
            continue
        if run is measure and os.WEXITSTATUS(status) == 0:
            reporter.report(request["coverage"])
        reply(f"exit {os.WEXITSTATUS(status)}")


def main(mode: str, *words: str) -> int:
    end = words.index("--")
    own, arguments = list(words[:end]), list(words[end + 1 :])
    run = measure if mode in ("once", "serve") else attempt
    if mode.startswith("serve"):
        serve(run, own, arguments)
    elif mode == "list":
        measurement = new_coverage(None, [])
        write(own[0], "".join(Reporter.record(measurement, path, own[0]) for path in own[1:]))
    else:
        status = run(own[0], own[1], own[2], own[3:], arguments)
        if run is measure and status == 0:
            Reporter().report(own[0])
        return status
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
