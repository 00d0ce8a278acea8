"""Imports point one way, and heavy ones wait until they are needed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import bayeslab

PACKAGE = Path(bayeslab.__file__).parent
LAYERS = [
    ["__main__", "cli"],
    ["course"],
    ["explore"],
    ["plots"],
    ["models", "results"],
    ["design", "reading", "catalogue"],
    ["inference"],
    ["families", "links", "priors"],
    ["arrays", "bundled", "display", "limits", "messages", "randomness"],
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}
HELP = """
import bayeslab.cli, contextlib
with contextlib.suppress(SystemExit):
    bayeslab.cli.main(["--help"])
"""


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{each.name}".split(".") for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name.split(".") for each in node.names)


def test_imports_point_down():
    wrong = []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for top, other, *_ in (parts + [""] for parts in imports(path)):
            upward = top == "bayeslab" and DEPTH.get(other, len(LAYERS)) < DEPTH[own]
            if upward and (own, other) != ("results", "plots"):
                wrong.append((path.name, other))
            if own == "inference" and top in ("pandas", "formulaic", "matplotlib"):
                wrong.append((path.name, top))
    assert wrong == []


@pytest.mark.parametrize(
    "code, unwanted",
    [
        ("import bayeslab", "numpy"),
        (HELP, "numpy"),
        ("import bayeslab as bl; bl.GLM('y ~ x + f', bl.load('seeds')).sample()", "matplotlib"),
    ],
)
def test_imports_wait(code, unwanted):
    code += f"\nimport sys; assert {unwanted!r} not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
