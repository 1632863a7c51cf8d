"""The all-in-one wheel holds exactly what the four packages do."""

import subprocess
import tomllib

from harness import REPO, clean_env, command

MEMBERS = ("packages/server", "packages/mcp-proxy", "packages/installer", "contract-tests")


def settings(folder):
    return tomllib.loads((REPO / folder / "pyproject.toml").read_text(encoding="utf-8"))


BUNDLE = settings(".")
PROJECTS = [settings(member)["project"] for member in MEMBERS]


def test_the_bundle_has_every_dependency_and_command():
    dependencies = sorted({each for project in PROJECTS for each in project["dependencies"]})
    assert BUNDLE["project"]["dependencies"] == dependencies
    scripts = {name: entry for project in PROJECTS for name, entry in project["scripts"].items()}
    assert BUNDLE["project"]["scripts"] == scripts


def test_the_bundle_has_every_source_tree():
    trees = [tree for member in MEMBERS for tree in (REPO / member).glob("src/docs_search_*")]
    listed = BUNDLE["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert [REPO / each for each in listed] == trees


def test_every_package_and_command_has_the_bundles_version(tmp_path):
    version = BUNDLE["project"]["version"]
    assert {project["version"] for project in PROJECTS} == {version}
    for name in BUNDLE["project"]["scripts"]:
        printed = subprocess.check_output([command(name), "--version"], env=clean_env(tmp_path))
        assert printed.split()[-1].decode() == version
