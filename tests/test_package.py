"""What xlal imports, against what it declares and what its quick commands can wait for."""

import ast
import subprocess
import sys
import tomllib
from importlib import metadata
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
# openpyxl parses with it when it is there, which guards against XML bombs.
UNIMPORTED = {"defusedxml"}
SLOW = {"torch", "transformers", "numba", "scipy", "datasets", "matplotlib", "fastapi", "openpyxl"}


def imported():
    for path in (*ROOT.glob("xlal/**/*.py"), *ROOT.glob("recipes/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names=names):
                    yield from (each.name for each in names)
                case ast.ImportFrom(module=name) | ast.Call(ast.Name("import_module"), [ast.Constant(name)]):
                    yield name


def test_dependencies_are_just_what_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = (names for key, names in project["optional-dependencies"].items() if key not in ("test", "dev"))
    required = chain(project["dependencies"], *extras)
    homes = metadata.packages_distributions()
    modules = {name.partition(".")[0] for name in imported()} - sys.stdlib_module_names
    modules -= {"xlal", "IPython"}  # A notebook brings its own.
    used = {canonicalize_name(homes.get(module, [module])[0]) for module in modules}
    assert used | UNIMPORTED == {canonicalize_name(Requirement(each).name) for each in required}


def test_quick_commands_import_nothing_slow(sample, tmp_path, folder):
    commands = [["--help"], ["status", str(folder)], ["convert", str(sample / "eng.conll"), "a.jsonl"]]
    program = (
        "import sys, xlal.cli\n"
        f"for command in {commands}: xlal.cli.app(command, standalone_mode=False)\n"
        f"print({SLOW} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.endswith("\nset()\n"), done.stdout[-200:] + done.stderr
