"""What the source may import and touch."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from cambist import Cambist

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "cambist"


def nodes(*patterns):
    for path in (path for pattern in patterns for path in SOURCE.glob(pattern)):
        yield from ((path, node) for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def canonical(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [
        name
        for extra, names in project["optional-dependencies"].items()
        if extra not in ("test", "lint")
        for name in names
    ]
    declared = set(map(canonical, project["dependencies"] + extras))
    modules = set()
    for _, node in nodes("**/*.py"):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            modules.add(node.module)
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"cambist"}
    providers = packages_distributions()
    assert {"mcp", "click"} <= packages
    assert [name for name in packages if not declared & set(map(canonical, providers.get(name, [name])))] == []


def test_no_face_touches_a_private_attribute_of_cambist():
    private = {name for name in dir(Cambist()) if name.startswith("_") and not name.endswith("__")}
    assert "_services" in private
    uses = [
        f"{path.name}:{node.lineno}"
        for path, node in nodes("cli/**/*.py", "server/**/*.py", "blocking.py", "__init__.py")
        if isinstance(node, ast.Attribute) and node.attr in private
    ]
    assert uses == []
