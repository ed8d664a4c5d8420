import pytest

pytest.register_assert_rewrite(f"{__package__}.support", "tool_runner")


@pytest.fixture
def crimp(tmp_path):
    from .support.tools import Tools  # Only now can pytest rewrite its asserts.

    return Tools(tmp_path)


@pytest.fixture
def frugal(tmp_path):
    """The tools with their real defaults, which count the code of each kernel."""
    from .support.tools import Tools

    (tmp_path / "frugal").mkdir()
    return Tools(tmp_path / "frugal", counts_code=True)


@pytest.fixture(scope="session")
def prepared_shell(tmp_path_factory):
    from .support.shell import Shell

    return Shell.prepare(tmp_path_factory.mktemp("inputs"))


@pytest.fixture
def shell(prepared_shell, tmp_path):
    return prepared_shell.copy(tmp_path / "mes modèles 100%")
