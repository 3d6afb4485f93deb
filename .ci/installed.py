"""Install xlal outside the checkout, and try the demo, a packaged recipe and the page from there.

By default it installs a wheel built from the checkout, and borrows from this environment the packages that
xlal declares, and no others.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
from collections.abc import Iterable
from contextlib import chdir
from importlib import metadata
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = {"xlal": "xlal", "recipes": "xlal/recipes"}
MEDIA = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}


def run(*command: str | Path) -> None:
    print("+", *command, flush=True)
    subprocess.run(command, check=True)


def build_wheel() -> Path:
    """From a copy, as setuptools would also pack whatever an earlier build left in the checkout."""
    for name in PACKAGES:
        shutil.copytree(ROOT / name, Path("copy", name), ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, "copy")
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "./copy")
    return next(Path.cwd().glob("xlal-*.whl"))


def borrow(wanted: Iterable[str], site: Path, seen: set[tuple[str, str]], extra: str = "") -> None:
    """Link these packages into `site`, and those that they need in turn."""
    for needed in map(Requirement, wanted):
        if needed.marker and not needed.marker.evaluate({"extra": extra}):
            continue
        package = metadata.distribution(needed.name)
        for name in {file.parts[0] for file in package.files or ()} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(str(package.locate_file(name)))
        for option in {"", *needed.extras}:
            if (package.name, option) not in seen:
                seen.add((package.name, option))
                borrow(package.requires or (), site, seen, option)


def check_files(source: Path, site: Path) -> None:
    missing = [
        str(path.relative_to(source))
        for name, place in PACKAGES.items()
        for path in (source / name).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
        if not (site / place / path.relative_to(source / name)).is_file()
    ]
    assert not missing, f"Not installed: {', '.join(missing)}. See [tool.setuptools] in pyproject.toml."


def check_page(xlal: Path, page: Path) -> None:
    """Every script and style is served, and the model's process asks a question."""
    fetch = build_opener(ProxyHandler({})).open
    command = [str(xlal), "annotate", "xlal-demo/project", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as session:
        try:
            link = session.stdout.readline().removeprefix("Open ").strip()
            for path in page.iterdir():
                with fetch(link + path.name) as reply:
                    served = reply.headers.get_content_type(), reply.read()
                assert served == (MEDIA[path.suffix], path.read_bytes()), path.name
            for _ in range(5):
                with fetch(f"{link}api/state?wait=60") as reply:
                    state = json.load(reply)
                if state["question"] or state["model"]["error"]:
                    break
            assert state["question"], state["model"]
        finally:
            session.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="Install the last commit, by its git+file URL.")
    parser.add_argument("--clean", action="store_true", help="Borrow nothing: have pip install it all.")
    parser.add_argument("--base", type=os.path.abspath, help="A small encoder's folder, in place of XLM-R.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, chdir(work):
        os.environ["XLAL_CACHE"] = str(Path(work, "cache"))
        os.environ.pop("PYTHONPATH", None)
        venv.create("env", symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": str(Path(work, "env"))})
        site, xlal = Path(paths["purelib"]), Path(paths["scripts"], "xlal")
        install = [sys.executable, "-m", "pip", "--python", "env", "install", "--quiet"]
        if options.clean:
            run(*install, f"torch=={metadata.version('torch').partition('+')[0]}")
        else:
            project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
            borrow(project["dependencies"], site, set())
        if options.git:
            run("git", "clone", "--quiet", ROOT, "copy")
        run(*install, f"git+{ROOT.as_uri()}" if options.git else build_wheel())
        check_files(Path("copy"), site)
        if options.base:  # A folder comes before a Hub name.
            shutil.copytree(options.base, "FacebookAI/xlm-roberta-base")
        run(xlal, "demo")
        run(xlal, "simulate", "sample/swa", "--budget", "100w", "--no-consolidate", "--out", "run")
        check_page(xlal, Path("copy/xlal/annotation/page"))
    print("The demo, a packaged recipe and the page work as installed.")


if __name__ == "__main__":
    main()
