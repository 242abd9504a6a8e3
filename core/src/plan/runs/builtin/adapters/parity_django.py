"""Runs one file with Django's test runner, for `parity_python.py`.

The project's own script starts, since it knows the settings. Whatever tests it asks for, Django is
given only this file.
"""

from __future__ import annotations

import importlib
import os
import runpy
import sys
from typing import Any

import parity_unittest

# The number of this job, which `parity_python.py` sets.
job = FIRST_JOB = 1
# PostgreSQL cuts a name off after 63 bytes, which would drop the job's number.
NAME_LIMIT = 52


def warm_up() -> None:
    for module in ("django.test.runner", "django.db.migrations.executor"):
        importlib.import_module(module)


def run(_folder: str, results: str, test: str, arguments: list[str], failfast: bool = False) -> int:
    with parity_unittest.recorded(results, test) as cases:
        runner = importlib.import_module("django.test.runner").DiscoverRunner
        build_suite, has_built = runner.build_suite, False

        def build_one_file(self: Any, *labels: Any, **options: Any) -> Any:
            nonlocal has_built
            # A runner that a case starts is that case's subject.
            if cases.are_running:
                return build_suite(self, *labels, **options)
            has_built = True
            # Other processes would run unmeasured.
            self.parallel = min(self.parallel, 1)
            self.failfast = self.failfast or failfast
            # A run that was ended leaves its test database, and nobody can answer whether to replace it.
            self.interactive = self.interactive and any(map(is_real_database, connections()))
            name = cases.import_file()
            return build_suite(self, [name]) if name else self.test_suite()

        runner.build_suite = build_one_file
        separate_databases()
        status = start_script(arguments)
        if status == 0 and not has_built:
            raise RuntimeError(f"{sys.argv[0]} did not start Django's DiscoverRunner, so {test} did not run")
        return status


def attempt(folder: str, results: str, test: str, arguments: list[str]) -> int:
    return run(folder, results, test, arguments, failfast=True)


def start_script(arguments: list[str]) -> int:
    """The script is the first argument, or else `manage.py`, or else `django-admin`."""
    is_named = bool(arguments) and arguments[0].endswith(".py")
    script, *flags = arguments if is_named else ["manage.py", *arguments]
    sys.argv = [script, *(["test"] if os.path.basename(script) == "manage.py" else []), *flags]
    try:
        if is_named or os.path.exists(script):
            sys.path.insert(0, os.path.dirname(os.path.abspath(script)))
            runpy.run_path(script, run_name="__main__")
        else:
            importlib.import_module("django.core.management").execute_from_command_line(sys.argv)
    except SystemExit as stop:
        if not isinstance(stop.code, (int, type(None))):
            raise
        return int(bool(stop.code))
    return 0


def separate_databases() -> None:
    """Gives this job test databases of its own. The first keeps the names that the settings give."""
    if job == FIRST_JOB:
        return
    utils: Any = importlib.import_module("django.test.utils")
    # Django's runner and pytest-django both call this just before they create the databases.
    list_databases = utils.get_unique_databases_and_mirrors

    def rename_and_list(*arguments: Any, **options: Any) -> Any:
        utils.get_unique_databases_and_mirrors = list_databases
        # Two aliases may share one dictionary, so all names are read before any is changed.
        for settings, name in [(one.settings_dict, own_name(one)) for one in connections()]:
            settings["TEST"]["NAME"] = name
        return list_databases(*arguments, **options)

    utils.get_unique_databases_and_mirrors = rename_and_list


def own_name(connection: Any) -> str | None:
    settings = connection.settings_dict
    name: str | None = settings["TEST"]["NAME"]
    if connection.vendor == "sqlite":
        if not name or connection.creation.is_in_memory_db(name):
            return name
        file, mark, query = str(name).partition("?")
        stem, extension = os.path.splitext(file)
        return f"{stem}_job{job}{extension}{mark}{query}"
    # Oracle keeps tests apart by user, not by database.
    if connection.vendor == "oracle" or not (name or settings["NAME"]):
        return name
    return f"{(name or 'test_' + str(settings['NAME']))[:NAME_LIMIT]}_job{job}"


def is_real_database(connection: Any) -> bool:
    """Whether the settings run tests in the project's own database, which must never be replaced unasked."""
    name = connection.settings_dict["TEST"]["NAME"]
    return bool(name) and name != ":memory:" and str(name) == str(connection.settings_dict["NAME"])


def connections() -> list[Any]:
    return list(importlib.import_module("django.db").connections.all())
