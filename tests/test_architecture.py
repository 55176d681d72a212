"""The rules of docs/architecture.md."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import fastsal

PACKAGE = Path(fastsal.__file__).parent
LAYERS = [
    {"__init__", "__main__"},
    {"cli"},
    {"training", "warmup"},
    {"evaluation"},
    {"batch", "datasets", "sheets"},
    {"api", "primitives"},
    {"result"},
    {"compositing", "cropping", "subject"},
    {"images"},
    {"methods"},
    {"stages"},
    {"kernels", "models"},
    {"files", "geometry"},
    {"arrays", "errors", "__version__"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
SOURCES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def imports(source):
    for node in ast.walk(ast.parse((PACKAGE / source).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = node.module.split(".") if isinstance(node, ast.ImportFrom) else []
            yield from (prefix + alias.name.split(".") for alias in node.names)


def test_imports_point_down_and_numba_stays_in_the_kernels():
    for source in SOURCES:
        home = source.parts[0].removesuffix(".py")
        for package, *parts in imports(source):
            if package == "fastsal" and parts[0] != home:
                assert DEPTH[parts[0]] > DEPTH[home], f"{source} imports {parts[0]}"
            assert package != "numba" or home in ("kernels", "cli"), source


@pytest.mark.parametrize("heavy", ["numba", "numpy"])
def test_importing_the_package_is_light(heavy):
    probe = f"import sys, fastsal; sys.exit({heavy!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe], check=False).returncode == 0


def test_every_public_name_exists():
    assert [getattr(fastsal, name).__name__ for name in fastsal.__all__] == fastsal.__all__
