import subprocess
import sys

PROGRAM = """
import sys
from ops_rca.cli import startup
{before}
startup.tune_process()
import ops_rca.agent.machine
print([name in sys.modules for name in ("langgraph_sdk.client", "langsmith.types.issue")])
from langgraph_sdk import get_client
from langsmith.types import Issue
print(get_client.__name__, Issue.__name__)
"""


def output_of(before=""):
    command = [sys.executable, "-c", PROGRAM.format(before=before)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def test_unused_clients_load_only_when_asked_for():
    # After an upgrade of the lock file this fails until `DEFERRED` names the new releases.
    assert output_of() == ["[False, False]", "get_client Issue"]


def test_untested_releases_are_imported_as_usual():
    before = "startup.DEFERRED.update({name: (pair[0], '99.') for name, pair in startup.DEFERRED.items()})"
    assert output_of(before) == ["[True, True]", "get_client Issue"]
