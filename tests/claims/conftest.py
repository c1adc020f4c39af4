from functools import cache

import pytest

from tests.support.command import ops_rca  # noqa: F401
from tests.support.diagnosed import diagnosed, diagnosed_bundle
from tests.support.telemetry import slow_backend


@pytest.fixture(scope="session")
def case(tmp_path_factory):
    """`case(name)` is that scenario, diagnosed once."""
    return cache(lambda name, damage=None: diagnosed(name, tmp_path_factory.mktemp(name), damage=damage))


@pytest.fixture(scope="session")
def crowd(tmp_path_factory):
    """A slow backend among too many healthy services for a diagnosis to read them all."""
    bundle = slow_backend()
    for number in range(70):
        bundle.service(f"bystander{number}")
    return diagnosed_bundle(bundle.write(tmp_path_factory.mktemp("crowd")), ["store"])
