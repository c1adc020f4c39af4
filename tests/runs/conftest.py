from tests.support.command import ops_rca  # noqa: F401
