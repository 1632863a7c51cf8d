"""Runs the strict contract suite and the Windows cases on Windows' Python, under Wine.

Needs Debian or Ubuntu on x86-64, and micromamba. Wine comes from apt, Python from conda-forge and
the wheels from PyPI. They are kept in .venv/windows; the source is used where it is.
Arguments go to pytest, in place of the usual tests.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

REPO = Path(__file__).resolve().parents[1]
FOLDER = REPO / ".venv" / "windows"
PYTHON = FOLDER / "python"
PYTHON_VERSION = "3.11"
IGNORING = "packages/server/tests/library/test_ignoring.py"
TESTS = (
    "packages/tests/test_windows.py",
    f"{IGNORING}::test_no_other_name_of_a_hidden_file_opens_it",
    "packages/server/tests/test_loop.py",
    "packages/installer/tests/test_http.py",
    "packages/installer/tests/test_install.py",
    "packages/installer/tests/test_secrets.py",
    "packages/installer/tests/test_skill.py",
)
DEBIAN_PACKAGES = {"wine": ("wine", "wine64"), "ld": ("binutils",)}
MARKERS = {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"}
# pip judges a dependency's own markers by this machine, so it would leave colorama out.
TOOLS = (
    "pip",
    "hatchling",
    "editables",
    "colorama",
    "hypothesis",
    "pytest-httpserver",
    "ruamel.yaml",
)


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def wine(*command: object) -> int:
    """Runs a Windows program that sees nothing of this user's, and returns its exit code."""
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(FOLDER),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(FOLDER / "prefix"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",  # Wine would offer to download .NET and Gecko.
        "PYTHONUNBUFFERED": "1",
    }
    # Windows' Python cannot use a Linux terminal or file as its standard streams, only pipes.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(list(map(str, command)), env=env, cwd=REPO, **pipes) as process:
        process.stdin.close()
        while output := process.stdout.read1():
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
    return process.returncode


def wine_or_exit(*command: object) -> None:
    if code := wine(*command):
        raise SystemExit(f"{command} failed with {code}")


def install_system_packages() -> None:
    missing = [
        n for tool, names in DEBIAN_PACKAGES.items() if not shutil.which(tool) for n in names
    ]
    if missing:
        apt = [*(["sudo"] if os.geteuid() else []), "apt-get", "-qq"]
        run(*apt, "update")
        run(*apt, "install", "-y", "--no-install-recommends", *missing)
    if not shutil.which("micromamba"):
        raise SystemExit("Install micromamba, which fetches Python for Windows from conda-forge.")


def install_python() -> None:
    place = ("--prefix", PYTHON, "--platform", "win-64", "--override-channels", "-c", "conda-forge")
    run("micromamba", "create", "--yes", "--quiet", *place, f"python={PYTHON_VERSION}")
    # Rust extensions need ProcessPrng, which Wine 8 lacks. An older function does the same.
    exports = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
    with tempfile.NamedTemporaryFile("w", suffix=".def") as file:
        print(exports, file=file, flush=True)
        library = PYTHON / "bcryptprimitives.dll"
        run("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, file.name)
    wine_or_exit("wine", "wineboot", "--init")
    wine_or_exit("wine", "winecfg", "-v", "win10")


def install_wheels(settings: str) -> None:
    needs = [Requirement(each) for each in tomllib.loads(settings)["project"]["dependencies"]]
    wanted = [
        f"{need.name}{need.specifier}"
        for need in needs
        if not need.marker or need.marker.evaluate(MARKERS)
    ]
    run(
        *(sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"),
        *("--target", PYTHON / "Lib" / "site-packages", "--upgrade", "--only-binary=:all:"),
        *("--platform", "win_amd64", "--python-version", PYTHON_VERSION),
        *("--constraint", REPO / ".ci" / "constraints.txt", *wanted, *TOOLS),
    )
    # Only Windows' own pip makes the commands' .exe files. It needs no network for that.
    wine_or_exit(
        *("wine", PYTHON / "python.exe", "-m", "pip", "install", "--quiet", "--no-index"),
        *("--no-deps", "--no-build-isolation", "--no-warn-script-location", "--editable", "."),
    )


def main() -> int:
    install_system_packages()
    settings = (REPO / "pyproject.toml").read_text(encoding="utf-8")
    inputs = settings + (REPO / ".ci" / "constraints.txt").read_text(encoding="utf-8") + str(TOOLS)
    stamp = FOLDER / "installed"
    if not stamp.exists():
        install_python()
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != inputs:
        install_wheels(settings)
        stamp.write_text(inputs, encoding="utf-8")
    pytest = ("wine", PYTHON / "python.exe", "-m", "pytest", "-p", "no:cacheprovider")
    try:
        return wine(*pytest, *(sys.argv[1:] or TESTS))
    finally:
        wine("wineserver", "--kill")  # This ends only what still runs in our own prefix.


if __name__ == "__main__":
    sys.exit(main())
