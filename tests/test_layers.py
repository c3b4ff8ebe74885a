import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import pipeglass as pg

PACKAGE = Path(pg.__file__).parent


def imported_by(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("part", "others"), [("automl", ["explain", "widgets"]), ("explain", ["automl", "widgets"])]
)
def test_only_widgets_imports_another_part(part, others):
    banned = ("tpot", *(f"pipeglass.{other}" for other in others))
    imports = {(p.name, name) for p in (PACKAGE / part).rglob("*.py") for name in imported_by(p)}
    assert imports
    assert not [pair for pair in imports if pair[1].startswith(banned)]


def test_importing_the_package_loads_no_library():
    code = "import sys, pipeglass; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "sklearn", "anywidget", "matplotlib"} & set(loaded)


def test_editors_are_told_of_every_public_name():
    stub = imported_by(PACKAGE / "__init__.pyi")
    assert {name.rpartition(".")[2] for name in stub} == set(pg.__all__)


@pytest.mark.parametrize("name", pg.__all__)
def test_every_public_name_exists_and_is_documented(name):
    assert getattr(pg, name).__doc__
