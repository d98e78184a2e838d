"""Dependencies between directories are one-way, and the stub matches the core."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from telm_owa import TELMOWAClassifier
from telm_owa._native import core
from tests.support.paths import REPOSITORY_ROOT
from tests.support.problems import make_dataset

PACKAGE_DIRECTORY = REPOSITORY_ROOT / "python/telm_owa"
CPP_DIRECTORY = REPOSITORY_ROOT / "cpp"
# A directory may depend only on those before it.
PYTHON_DIRECTORIES = [
    "_native",
    "_validation",
    "_model",
    "_training",
    "_io",
    "_estimators",
    "_export",
]
CPP_DIRECTORIES = [
    "platform",
    "kernels",
    "linalg",
    "data",
    "ridge",
    "hidden",
    "graph",
    "model",
    "selection",
    "source",
    "drift",
    "adaptation",
    "active_learning",
    "baselines",
    "bindings",
]


def list_relative_imports(path, package):
    """Return the modules that a file imports from, and each imported name, as absolute names."""
    names = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = resolve_name("." * node.level + (node.module or ""), package)
            names |= {module, *(f"{module}.{alias.name}" for alias in node.names)}
    return names


def test_python_imports_are_one_way_and_acyclic():
    directories = {path.parent.name for path in PACKAGE_DIRECTORY.glob("*/__init__.py")}
    assert directories == set(PYTHON_DIRECTORIES)
    imports = {}
    for rank, directory in enumerate(PYTHON_DIRECTORIES):
        for path in (PACKAGE_DIRECTORY / directory).rglob("*.py"):
            package = ".".join(path.parent.relative_to(PACKAGE_DIRECTORY.parent).parts)
            names = imports[f"{package}.{path.stem}"] = list_relative_imports(path, package)
            imported_directories = {name.split(".")[1] for name in names if "." in name}
            assert imported_directories.isdisjoint(PYTHON_DIRECTORIES[rank + 1 :]), path
    TopologicalSorter(imports).prepare()


def test_cpp_includes_are_one_way():
    for path in CPP_DIRECTORY.rglob("*.[ch]pp"):
        rank = CPP_DIRECTORIES.index(path.relative_to(CPP_DIRECTORY).parts[0])
        included = set(re.findall(r'#include "(\w+)/', path.read_text("utf-8")))
        assert included <= set(CPP_DIRECTORIES[: rank + 1]), path


def test_only_the_allocator_header_includes_eigen():
    paths = [*CPP_DIRECTORY.rglob("*.[ch]pp"), *REPOSITORY_ROOT.glob("tests/native/*.[ch]pp")]
    pattern = re.compile(r'#include [<"](Eigen/|unsupported/|pybind11/eigen)')
    matches = [path for path in paths if pattern.search(path.read_text("utf-8"))]
    assert matches == [CPP_DIRECTORY / "linalg/eigen.hpp"]


def describe_stub_scope(body):
    """Map each name to its arguments if it is a function, its members if a class, or else None."""
    members = {}
    for node in body:
        if isinstance(node, ast.AnnAssign):
            members[node.target.id] = None
        elif isinstance(node, ast.FunctionDef):
            arguments = [argument.arg for argument in node.args.args]
            members[node.name] = None if node.decorator_list else arguments
        elif isinstance(node, ast.ClassDef) and not node.bases:  # a protocol exists only for mypy
            members[node.name] = describe_stub_scope(node.body)
    return members


def describe_native_scope(scope):
    members = {}
    for name, value in vars(scope).items():
        if name.startswith("_") and name != "__init__":
            continue
        if isinstance(value, type):
            members[name] = describe_native_scope(value)
        elif not callable(value):
            members[name] = None
        elif value.__doc__.startswith(f"{name}("):  # not the default __init__
            members[name] = re.findall(r"(\w+): ", value.__doc__.splitlines()[0])
    return members


def test_stub_declares_every_core_member_and_argument_name():
    stub = ast.parse((PACKAGE_DIRECTORY / "_native/_core.pyi").read_text("utf-8"))
    assert describe_stub_scope(stub.body) == describe_native_scope(core)


def record_core_calls(monkeypatch):
    calls = []

    def make_recorder(name, function):
        return lambda *arguments: calls.append(name) or function(*arguments)

    for name, function in list(vars(core).items()):
        if callable(function) and name[0] != "_":
            monkeypatch.setattr(core, name, make_recorder(name, function))
    return calls


def test_default_source_fit_calls_core_twice(monkeypatch):
    calls = record_core_calls(monkeypatch)
    TELMOWAClassifier(32).fit(*make_dataset(9000)[:2])
    assert calls == ["encode_integers", "fit_layer_and_source"]


def test_repeated_adapt_copies_the_source_to_the_core_once(monkeypatch):
    X, y = make_dataset(200)[:2]
    source = TELMOWAClassifier(32).fit(X, y)
    calls = record_core_calls(monkeypatch)
    for _ in range(3):
        source.adapt(X[:20], y[:20])
    assert calls.count("adapt") == 3 and calls.count("Source") == 1
