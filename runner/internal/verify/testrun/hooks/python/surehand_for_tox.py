"""Passes the hooks on through tox and nox, which give their commands an environment of their own."""

import os
import subprocess
import types

from surehand_records import Recorder

HERE = os.path.dirname(os.path.abspath(__file__))


def hook(_: types.ModuleType) -> None:
    start = subprocess.Popen.__init__

    def start_hooked(self: subprocess.Popen, *args: object, **named: object) -> None:
        env = named.get("env")
        if env is not None and not Recorder.active and HERE not in env.get("PYTHONPATH", ""):
            named["env"] = dict(env, PYTHONPATH=":".join(filter(None, [HERE, env.get("PYTHONPATH")])))
        start(self, *args, **named)

    subprocess.Popen.__init__ = start_hooked
