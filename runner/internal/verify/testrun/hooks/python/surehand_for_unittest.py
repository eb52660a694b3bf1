"""Overhears unittest's TestResult, which Django's runner and most others build on."""

import functools
import os
import re
import sys
import types

from surehand_records import Recorder

STATUSES = {"addSuccess": "passed", "addFailure": "failed", "addError": "failed", "addUnexpectedSuccess": "failed",
            "addSkip": "skipped", "addExpectedFailure": "skipped", "addSubTest": "failed"}
START = os.getcwd()
owner = None  # type: unittest.TestResult | None


def note(method: str, test: "unittest.TestCase", *details: object) -> None:
    kind, status = type(test), STATUSES[method]
    if method == "addSubTest" and details[1] is None or kind.__name__ == "_SubTest" and status == "failed":
        return
    if kind.__name__ == "_SubTest":
        test, kind = test.test_case, type(test.test_case)
    if kind.__name__ == "_FailedTest":
        files = re.findall(r'File "([^"<]+)", line \d+(?:, in <module>)?$', str(details[0][1]), re.MULTILINE)
        if files:
            Recorder.active.record(os.path.join(START, files[0]), "", "unbuilt")
            return
    if method == "addError" and issubclass(details[0][0], ImportError):
        status = "unbuilt"
    if kind.__module__.split(".")[0] in ("unittest", "doctest"):
        Recorder.active.record("", test.id(), status)
    else:
        path = os.path.join(START, sys.modules[kind.__module__].__file__)
        Recorder.active.record(os.path.normpath(path), kind.__name__ + "::" + test._testMethodName, status)


def observe(result: "unittest.TestResult", method: str, *args: object) -> None:
    global owner
    if method == "startTestRun" and not Recorder.active:
        owner = result
        Recorder("unittest")
    elif result is owner and method == "stopTestRun":
        owner = None
        Recorder.active.close()
    elif result is owner and method in STATUSES:
        note(method, *args)


def overhear(results: type, method: str) -> None:
    original = getattr(results, method)

    @functools.wraps(original)
    def overheard(self: "unittest.TestResult", *args: object, **named: object) -> None:
        try:
            observe(self, method, *args)
        except Exception:
            pass  # the tests matter more than their record
        return original(self, *args, **named)

    setattr(results, method, overheard)


def hook(module: types.ModuleType) -> None:
    for method in ["startTestRun", "stopTestRun", *STATUSES]:
        overhear(module.TestResult, method)
