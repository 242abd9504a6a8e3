"""Runs one file with unittest, for `parity_python.py`, and writes its results as JUnit."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import os
import re
import sys
import time
import traceback
import unittest
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

# A case with subtests ends several times, and the last of these outcomes that it has is kept.
OUTCOMES = ("skipped", "passed", "failure", "error")
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def warm_up() -> None:
    """Importing this module has loaded unittest."""


def run(_folder: str, results: str, test: str, arguments: list[str]) -> int:
    with recorded(results, test) as cases:
        name = cases.import_file()
        if name is None:
            return 0
        program = unittest.main(module=None, argv=["unittest", *arguments, name], exit=False)
        return int(not program.result.wasSuccessful())


def attempt(folder: str, results: str, test: str, arguments: list[str]) -> int:
    return run(folder, results, test, ["--failfast", *arguments])


@contextlib.contextmanager
def recorded(results: str, test: str) -> Generator[Cases, None, None]:
    """Records the outermost suite, whichever runner and result class the project has chosen."""
    cases, original = Cases(test), unittest.TestSuite.run

    def run_suite(suite: unittest.TestSuite, result: Any, debug: bool = False) -> Any:
        # A suite that starts inside this one may be a test's own subject.
        unittest.TestSuite.run = original  # type: ignore[method-assign]
        cases.are_running = True
        try:
            cases.listen(result)
            return original(suite, result, debug)
        except SystemExit:
            # Its status may be 0, though the cases after it never ran.
            cases.fail(None, "error", sys.exc_info())
            raise
        finally:
            cases.are_running = False
            unittest.TestSuite.run = run_suite  # type: ignore[method-assign,assignment]

    unittest.TestSuite.run = run_suite  # type: ignore[method-assign,assignment]
    try:
        yield cases
    except Exception:
        cases.fail(None, "error", sys.exc_info())
        raise
    finally:
        cases.write(results)


class Cases:
    """How the cases of one file ended."""

    def __init__(self, test: str) -> None:
        self.test, self.path = test, Path(test).resolve()
        # By id: the outcome, its message, its text and the seconds taken.
        self.ended: dict[str, tuple[str, str, str, float]] = {}
        self.started = time.perf_counter()
        self.are_running = False

    def import_file(self) -> str | None:
        """Gives the module's name, or `None` if the file skips itself."""
        name = module_name(self.path)
        try:
            module = importlib.import_module(name)
        except unittest.SkipTest as skip:
            self.end(None, "skipped", str(skip))
            return None
        loaded = module.__file__
        if loaded is None or not self.path.samefile(loaded):
            raise ImportError(f"`{name}` is {loaded}, not {self.test}: rename one of the two")
        if dropped := pytest_cases(module):
            raise RuntimeError(f"unittest would not run {', '.join(dropped)}: use a TestCase, or `runner: pytest`")
        return name

    def listen(self, result: Any) -> None:
        def start(_case: Any) -> None:
            self.started = time.perf_counter()

        def end_subtest(case: Any, _subtest: Any, error: Any) -> None:
            return self.fail(case, "failure", error) if error else self.end(case, "passed")

        def end_as_expected(case: Any, _error: Any) -> None:
            # A subtest that passed does not make it a case that passed.
            if self.ended.get(case.id(), ("",))[0] == "passed":
                del self.ended[case.id()]
            self.end(case, "skipped", "an expected failure")

        listeners: dict[str, Callable[..., None]] = {
            "startTest": start,
            "addSuccess": lambda case: self.end(case, "passed"),
            "addSkip": lambda case, reason: self.end(case, "skipped", str(reason)),
            "addFailure": lambda case, error: self.fail(case, "failure", error),
            "addError": lambda case, error: self.fail(case, "error", error),
            "addSubTest": end_subtest,
            "addExpectedFailure": end_as_expected,
            "addUnexpectedSuccess": lambda case: self.end(case, "failure", "an unexpected success"),
        }

        def both(listener: Callable[..., None], method: Callable[..., Any]) -> Callable[..., Any]:
            def call(*arguments: Any) -> Any:
                listener(*arguments)
                return method(*arguments)

            return call

        for name, listener in listeners.items():
            if hasattr(result, name):
                setattr(result, name, both(listener, getattr(result, name)))

    def fail(self, case: Any, outcome: str, error: Any) -> None:
        message = "".join(traceback.format_exception_only(*error[:2])).strip()
        self.end(case, outcome, message, "".join(traceback.format_exception(*error)))

    def end(self, case: Any, outcome: str, message: str = "", text: str = "") -> None:
        """With no `case`, the outcome is that of the whole file."""
        is_subtest = type(case).__name__ == "_SubTest"
        name = "" if case is None else (case.test_case if is_subtest else case).id()
        if name not in self.ended or OUTCOMES.index(outcome) > OUTCOMES.index(self.ended[name][0]):
            self.ended[name] = (outcome, message, text, time.perf_counter() - self.started)

    def write(self, results: str) -> None:
        suite = ElementTree.Element("testsuite", name=self.test)
        for name, (outcome, message, text, seconds) in self.ended.items():
            # A failure outside any case has an id such as `setUpClass (tests.CartTest)`.
            dotted, space, rest = name.partition(" ")
            owner, _, method = dotted.rpartition(".")
            case = ElementTree.SubElement(suite, "testcase", classname=owner, time=f"{seconds:.3f}")
            case.set("name", method + space + rest or self.test)
            if outcome != "passed":
                ElementTree.SubElement(case, outcome, message=message).text = text
        with open(results, "w", encoding="utf-8") as output:
            output.write(NOT_XML.sub("?", ElementTree.tostring(suite, encoding="unicode")))


def pytest_cases(module: Any) -> list[str]:
    """The functions and plain classes of a module that only pytest would run."""

    def is_case(name: str, value: Any) -> bool:
        if inspect.isfunction(value):
            # A view or a helper may have such a name, and takes arguments. `test_suite` gives a suite.
            takes_none = not inspect.signature(value).parameters
            return name.startswith("test") and name != "test_suite" and (takes_none or asserts(value))
        if not inspect.isclass(value) or issubclass(value, unittest.TestCase) or re.search("Mixin|Base", name):
            return False
        methods = [one for key, one in vars(value).items() if key.startswith("test") and inspect.isfunction(one)]
        # A mixin for another file's TestCase calls methods that it lacks.
        lacks = any(word.startswith("assert") for one in methods for word in one.__code__.co_names)
        return name.startswith("Test") and bool(methods) and not lacks

    def asserts(function: Any) -> bool:
        return re.search(r"^\s*assert\b|: assert\b", inspect.getsource(function), re.MULTILINE) is not None

    # One that the file names again is called, subclassed or put in a suite there.
    words = re.findall(r"\w+", Path(module.__file__).read_text(encoding="utf-8", errors="replace"))
    return [
        name
        for name, value in list(vars(module).items())
        if name.lower().startswith("test")
        and words.count(name) == 1
        # `type` does not wake one of Django's lazy objects.
        and issubclass(type(value), (type, type(is_case)))
        and value.__module__ == module.__name__
        and getattr(value, "__test__", True)
        and is_case(name, value)
    ]


def module_name(path: Path) -> str:
    """The name under which to import a file. Its top folder is added to `sys.path` if need be."""

    def beneath(folder: Path) -> str:
        return ".".join(path.relative_to(folder).with_suffix("").parts)

    # A Django app keeps the name that the settings gave it, or else its models would load twice.
    for folder in path.parents:
        for name, module in list(sys.modules.items()):
            if name.rpartition(".")[2] == folder.name and any(
                Path(place).resolve() == folder for place in getattr(module, "__path__", ())
            ):
                return f"{name}.{beneath(folder)}"
    top, here = path.parent, Path.cwd()
    is_package = re.search(rb"^from \.", path.read_bytes(), re.MULTILINE) is not None
    while top not in (here, top.parent) and (is_package or (top / "__init__.py").exists()):
        top, is_package = top.parent, False
    if str(top) not in map(os.path.realpath, sys.path):
        sys.path.insert(0, str(top))
    return beneath(top)
