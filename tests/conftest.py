import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def private_data_folder(tmp_path_factory):
    """Keep the tests away from the user's journal and settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("OPS_RCA_") and not name.startswith(("OPS_RCA_TEST_", "OPS_RCA_REQUIRE_")):
                patch.delenv(name)
        patch.setenv("OPS_RCA_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield
