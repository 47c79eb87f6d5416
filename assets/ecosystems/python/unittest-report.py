"""Runs unittest or a Django project's test script, and writes each test's result as pytest-json-report would.

Usage: unittest-report.py REPORT (unittest | SCRIPT) [ARGUMENT...]. A file, or FILE::Class::test, becomes a dotted name.
"""
import json
import os
import runpy
import sys
import unittest

report_path, program, *arguments = sys.argv[1:]
root = os.environ.get("VULNTRIAL_ROOT", os.getcwd())
tests = {}
collectors = []


def id_of(test):
    test = getattr(test, "test_case", test)
    module = sys.modules.get(type(test).__module__)
    path = os.path.relpath(getattr(module, "__file__", None) or type(test).__module__, root)
    return "{}::{}::{}".format(path, type(test).__name__, getattr(test, "_testMethodName", test))


def watch(method, outcome):
    original = getattr(unittest.TestResult, method)

    def watched(self, test, *details):
        original(self, test, *details)
        error = details[-1] if details and isinstance(details[-1], tuple) else None
        if method == "addSubTest" and error is None:
            return
        message = self._exc_info_to_string(error, test) if error else ""
        # These stand for a module that does not import, and for a fixture that fails.
        if type(test).__name__ in ("_FailedTest", "_ErrorHolder"):
            if error:
                collectors.append({"nodeid": str(test), "outcome": "failed", "longrepr": message})
        elif tests.get(id_of(test), {}).get("outcome") != "failed":
            tests[id_of(test)] = {"nodeid": id_of(test), "outcome": outcome, "call": {"longrepr": message, "crash": 1}}

    setattr(unittest.TestResult, method, watched)


def dotted(argument):
    path, *names = argument.split("::")
    if not path.endswith(".py"):
        return argument
    path = os.path.relpath(path, os.path.dirname(program) or ".")
    return ".".join(path[: -len(".py")].split(os.sep) + names)


for method, outcome in [
    ("addSuccess", "passed"),
    ("addFailure", "failed"),
    ("addError", "failed"),
    ("addSubTest", "failed"),
    ("addSkip", "skipped"),
    ("addExpectedFailure", "xfailed"),
    ("addUnexpectedSuccess", "xpassed"),
]:
    watch(method, outcome)

# Tests in other processes would report there.
os.environ["DJANGO_TEST_PROCESSES"] = "1"
sys.argv = [program] + [dotted(argument) for argument in arguments]
sys.path[0] = os.path.abspath(os.path.dirname(program))
try:
    if program == "unittest":
        unittest.main(module=None)
    else:
        runpy.run_path(program, run_name="__main__")
finally:
    if tests or collectors:
        with open(report_path, "w") as report:
            json.dump({"tests": list(tests.values()), "collectors": collectors}, report)
