import os

import pytest


def missing(why):
    """Skip a test whose server is not installed. CI installs them all, so there it fails."""
    if os.environ.get("OPS_RCA_REQUIRE_SERVERS") == "1":
        pytest.fail(why)
    pytest.skip(why)
