"""Loaded into each Python of a check. It waits for a test runner to be imported, and prints nothing."""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
HOOKS = {"_pytest.config": "for_pytest", "unittest.result": "for_unittest", "tox": "for_tox", "nox": "for_tox"}


def load(name: str) -> "types.ModuleType":
    """Loads a file of this folder, which is no longer on sys.path."""
    if name not in sys.modules:
        module = sys.modules[name] = type(sys)(name)
        module.__file__ = os.path.join(HERE, name + ".py")
        with open(module.__file__) as source:
            exec(compile(source.read(), module.__file__, "exec"), module.__dict__)
    return sys.modules[name]


class Finder:
    def find_spec(self, name: str, path: "list[str] | None" = None, target: object = None) -> "ModuleSpec | None":
        if name not in HOOKS:
            return None
        others = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, others), None)
        if spec is None or type(spec.loader).__name__ != "SourceFileLoader":
            return spec
        execute = spec.loader.exec_module

        def execute_and_hook(module: "types.ModuleType") -> None:
            execute(module)
            try:
                load("surehand_records")
                load("surehand_" + HOOKS[name]).hook(module)
            except Exception:
                pass  # the tests matter more than their record

        spec.loader.exec_module = execute_and_hook
        return spec


def follow_move(checkout: str, copy: str) -> None:
    """An editable install in an environment outside the checkout would have the tests import the checkout's code."""

    def moved(path: str) -> str:
        real = os.path.realpath(path)
        is_project = (real + "/").startswith(checkout + "/") and not (os.path.realpath(sys.prefix) + "/").startswith(checkout + "/")
        return copy + real[len(checkout) :] if is_project else path

    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable___") and isinstance(getattr(module, "MAPPING", None), dict):
            module.MAPPING.update({package: moved(path) for package, path in module.MAPPING.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(moved, paths)


sys.path[:] = [entry for entry in sys.path if entry != HERE]
if os.path.exists(os.path.join(HERE, "moved")):
    with open(os.path.join(HERE, "moved"), "rb") as places:
        follow_move(*os.fsdecode(places.read()).split("\0"))
sys.meta_path.insert(0, Finder())

# This file has hidden the installation's own.
ours = sys.modules.pop(__name__)
try:
    import sitecustomize  # noqa: F401
except ImportError:
    pass
finally:
    sys.modules.setdefault(__name__, ours)
