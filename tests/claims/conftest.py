from functools import cache

import pytest

from tests.support.command import ops_rca  # noqa: F401
from tests.support.diagnosed import diagnosed


@pytest.fixture(scope="session")
def case(tmp_path_factory):
    """`case(name)` is that scenario, diagnosed once."""
    return cache(lambda name, damage=None: diagnosed(name, tmp_path_factory.mktemp(name), damage=damage))
