"""Runs one file with pytest, for `parity_python.py`."""

from __future__ import annotations

import contextlib
import functools
import io
import json
import os
import sys
import tempfile
import threading
from collections.abc import Generator
from types import FrameType
from typing import Any

import parity_django


def run(folder: str, results: str, test: str, arguments: list[str], *plugins: object) -> int:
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

        def pytest_collection_finish(self) -> None:
            # pytest-django has set Django up by now, and creates the databases later.
            if "django.db" in sys.modules:
                parity_django.separate_databases()

    # In the default family, `record_property` gives a warning that a project may make an error.
    options = ["-q", f"--junitxml={results}", "-o", "junit_family=xunit1"]
    options += ["-o", "cache_dir=" + os.path.join(folder, "cache")]
    sys.argv = ["pytest", test, *options, *arguments]
    return int(pytest.main(sys.argv[1:], plugins=[OneFile(), *plugins]))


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


def attempt(folder: str, results: str, test: str, arguments: list[str]) -> int:
    with open(os.path.join(folder, "trial.json"), encoding="utf-8") as written:
        trial = json.load(written)
    if not trial["mapsCases"]:
        plugins = [Selection(trial["cases"])] if trial["cases"] else []
        return run(folder, results, test, [*arguments, "-x", "--tb=line"], *plugins)
    entries = Entries(trial["root"])
    status = run(folder, results, test, [*arguments, "-x"], entries.plugin())
    entries.write(folder)
    return status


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
