import pytest

pytest.register_assert_rewrite(f"{__package__}.support")


@pytest.fixture
def crimp(tmp_path):
    from .support.tools import Tools  # Only now can pytest rewrite its asserts.

    return Tools(tmp_path)
