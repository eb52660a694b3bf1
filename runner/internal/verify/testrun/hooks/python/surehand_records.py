"""What the hooks of Python's runners share."""

import os
from json import dumps
from os import write

HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class Recorder:
    """Records the outermost run only: another that starts meanwhile belongs to a test."""

    active = None  # type: Recorder | None

    def __init__(self, runner: str) -> None:
        self.runner = runner
        name = os.path.join(HOME, "records", "python-" + os.urandom(8).hex())
        try:
            self.file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        except OSError:
            self.file = -1
        Recorder.active = self
        unhook()

    def record(self, path: str, name: str, status: str) -> None:
        try:
            write(self.file, dumps({"runner": self.runner, "path": path, "name": name[:8000], "status": status}).encode() + b"\n")
        except OSError:
            pass  # the tests matter more than their record

    def close(self) -> None:
        Recorder.active = None


def unhook() -> None:
    """Hides the hooks from the tests and their children."""
    for name in ("PATH", "PYTHONPATH", "NODE_OPTIONS"):
        value = os.environ.get(name, "")
        if HOME not in value:
            continue
        value = value.replace('--require "%s/node/hook.cjs"' % HOME, "").strip()
        value = ":".join(entry for entry in value.split(":") if not entry.startswith(HOME))
        if value:
            os.environ[name] = value
        else:
            del os.environ[name]
