"""A plugin that pytest gets without a flag, which a child pytest would inherit."""

import os
import types

from surehand_records import Recorder


class Plugin:
    def __init__(self, config: "pytest.Config") -> None:
        self.config = config
        self.recorder = Recorder("pytest")
        self.unimportable = set()  # type: set[str]

    def note(self, node: str, status: str) -> None:
        file, _, name = node.partition("::")
        root = getattr(self.config, "rootpath", None) or self.config.rootdir
        self.recorder.record(os.path.normpath(os.path.join(str(root), file)), name, status)

    def pytest_collectreport(self, report: "pytest.CollectReport") -> None:
        if not report.passed:
            self.note(report.nodeid, "unbuilt" if report.failed else "skipped")

    def pytest_runtest_makereport(self, item: "pytest.Item", call: "pytest.CallInfo") -> None:
        if call.excinfo and call.excinfo.errisinstance(ImportError):
            self.unimportable.add(item.nodeid)

    def pytest_runtest_logreport(self, report: "pytest.TestReport") -> None:
        if report.failed:
            self.note(report.nodeid, "unbuilt" if report.nodeid in self.unimportable else "failed")
        elif hasattr(report, "context"):
            pass  # a subtest, which can only fail its test
        elif report.skipped or hasattr(report, "wasxfail"):
            self.note(report.nodeid, "skipped")
        elif report.when == "call":
            self.note(report.nodeid, "passed")


def hook(module: types.ModuleType) -> None:
    get_config, failure = module.get_config, module.ConftestImportFailure
    init_failure = failure.__init__

    def get_config_with_plugin(*args: object, **named: object) -> "pytest.Config":
        config = get_config(*args, **named)
        if not Recorder.active:
            plugin = Plugin(config)
            config.pluginmanager.register(plugin, "surehand")
            config.add_cleanup(plugin.recorder.close)
        return config

    def note_failure(self: Exception, path: object, *args: object, **named: object) -> None:
        init_failure(self, path, *args, **named)
        if Recorder.active and "PYTEST_CURRENT_TEST" not in os.environ:
            Recorder.active.record(os.path.dirname(str(path)), "", "unbuilt")

    module.get_config, failure.__init__ = get_config_with_plugin, note_failure
