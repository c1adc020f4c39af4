from pathlib import Path

import pytest

from ops_rca_connectors.devices.source import open_devices
from ops_rca_connectors.query import States, Window


@pytest.fixture
def samples():
    return Path(__file__).parents[3] / "fixtures" / "devices"


@pytest.fixture
def read():
    def read(folder, *options, **query):
        return open_devices(folder, *options).read(States(window=Window(start=0, end=1), **query))

    return read


@pytest.fixture
def write(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path

    return write


@pytest.fixture
def configured(read, write):
    return lambda text, name="r.conf": read(write({f"configs/{name}": text})).devices[0]


@pytest.fixture
def routed(read, write):
    return lambda text: {route.prefix: route for route in read(write({"routes/r.txt": text})).devices[0].routes}


@pytest.fixture
def values():
    """The settings of each port or neighbour."""

    def values(holders):
        return {
            getattr(one, "name", None) or one.address: {key: setting.value for key, setting in one.settings.items()}
            for one in holders
        }

    return values
