# This folder is no package, since its name would hide the oracle's.

import pytest

pytest.register_assert_rewrite("support", "tool_runner")

from support.programs import Programs  # noqa: E402
from support.runtime import Worker  # noqa: E402
from support.tools import Tools  # noqa: E402


def pytest_configure(config):
    # The oracle reads its schemas through a deprecated part of importlib.
    config.addinivalue_line("filterwarnings", "ignore:.*Use files:DeprecationWarning")


@pytest.fixture
def crimp(tmp_path):
    return Tools(tmp_path)


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    return Programs(tmp_path_factory.mktemp("programs"))


@pytest.fixture(scope="session")
def runtime(tmp_path_factory):
    worker = Worker(tmp_path_factory.mktemp("runtime") / "log")
    yield worker
    worker.stop()


@pytest.fixture
def assert_runs_like(runtime):
    """Compares a file's outputs with an exported program's, bit for bit."""

    def check(original, path, data=None):
        expected = runtime.run(original.path, original.data, original.calls)
        assert len(set(map(tuple, expected))) > 1, "the outputs ignore the inputs"
        identical = runtime.run(path, data, original.calls) == expected
        assert identical, f"{path} does not compute what {original.path} does"

    return check
