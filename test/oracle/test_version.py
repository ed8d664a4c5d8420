"""Every part of crimp reports the version of the changelog's first entry."""

import re
import subprocess
import sys

import pytest
from changelog import RELEASES, VERSION

from .support.paths import BIN

TOOLS = ["crimp", "crimp-compile", "crimp-opt", "crimp-run", "crimp-translate"]


def test_the_changelog_has_each_release_once_and_the_newest_first():
    assert all(re.fullmatch(r"\d+\.\d+\.\d+", release) for release in RELEASES)
    numbers = [tuple(map(int, release.split("."))) for release in RELEASES]
    assert numbers == sorted(set(numbers), reverse=True)


@pytest.mark.parametrize("tool", TOOLS)
def test_tools(crimp, tool):
    assert crimp.run("--version", tool=tool).stdout == f"{tool} {VERSION}\n"


def test_the_python_package():
    command = [sys.executable, "-c", "import crimp; print(crimp.__version__)"]
    printed = subprocess.check_output(command, cwd=BIN.parent / "python", text=True)
    assert printed == f"{VERSION}\n"


@pytest.fixture
def find_package(tmp_path):
    """Gives the version that CMake finds for a request, or None."""
    prefix = tmp_path / "installed"
    install = ["--install", BIN.parent, "--prefix", prefix, "--component", "Package"]
    subprocess.run(["cmake", *install], check=True)

    def find(request):
        (tmp_path / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.20)
project(App NONE)
find_package(Crimp {request} QUIET PATHS "{prefix}" NO_DEFAULT_PATH)
if(Crimp_FOUND)
  message(STATUS "Found Crimp ${{Crimp_VERSION}}")
endif()
""")
        command = ["cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja"]
        printed = subprocess.check_output(command, text=True)
        found = re.search(r"Found Crimp (.*)", printed)
        return found and found[1]

    return find


@pytest.mark.parametrize("release", RELEASES)
def test_the_cmake_package_serves_every_release(find_package, release):
    assert find_package(release) == VERSION
    assert find_package(release.rpartition(".")[0]) == VERSION


def test_the_cmake_package_serves_no_later_release(find_package):
    major, minor, _ = VERSION.split(".")
    assert find_package(f"{major}.{int(minor) + 1}") is None
