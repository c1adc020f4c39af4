"""Answer state queries from a folder of configurations and routing tables."""

from pathlib import Path

from ops_rca_connectors.base import Connector
from ops_rca_connectors.devices.folder import ORIGIN, read_folder
from ops_rca_connectors.devices.model import Device
from ops_rca_connectors.devices.stored import read_devices, stored_file
from ops_rca_connectors.files.answers import FileConnector, Origin, grep
from ops_rca_connectors.files.options import DEFAULTS, ReadOptions
from ops_rca_connectors.query import Query, States
from ops_rca_connectors.reading import Gap, Reading


def open_devices(folder: Path, options: ReadOptions = DEFAULTS) -> Connector:
    rename = options.identity.canonical if options.identity else str
    if path := stored_file(folder):
        devices = [device.model_copy(update={"name": rename(device.name)}) for device in read_devices(path)]
        return DeviceFiles(Origin((path.name,)), devices, [])
    return DeviceFiles(ORIGIN, *read_folder(folder, rename))


class DeviceFiles(FileConnector):
    kind = "state"

    def __init__(self, origin: Origin, devices: list[Device], lacks: list[Gap]) -> None:
        super().__init__(origin)
        self.devices = devices
        self.native = f"grep -r '' {' '.join(origin.files)}" if len(origin.files) > 1 else grep(origin.files, ())
        self.lacks = lacks

    def read(self, query: Query) -> Reading:
        if not isinstance(query, States):
            return super().read(query)
        devices, gaps = [], list(self.lacks)
        for device in self.devices:
            # Part of a table would show routes as missing that are there.
            if len(device.routes) > query.limit:
                reason = f"{device.routes_file} was left out: it has more than {query.limit:,} routes"
                gaps.append(Gap(status="truncated", reason=reason, source=self.name, entity=device.name))
                device = device.model_copy(update={"routes": (), "routes_file": None})
            devices.append(device)
        names = tuple(device.name for device in devices)
        return self._answer(query, bool(devices), gaps, devices=devices, entities=names, native=self.native)
