"""Answer state queries from a folder of configurations and routing tables."""

from pathlib import Path

from connectors.base import Connector
from connectors.devices.folder import read_folder
from connectors.devices.model import Device
from connectors.files.answers import FileConnector, Origin, grep
from connectors.files.options import DEFAULTS, ReadOptions
from connectors.query import Query, States
from connectors.reading import Gap, Reading


def open_devices(folder: Path, options: ReadOptions = DEFAULTS) -> Connector:
    devices, lacks = read_folder(folder)
    rename = options.identity.canonical if options.identity else str
    devices = [device.model_copy(update={"name": rename(device.name)}) for device in devices]
    return DeviceFiles(devices, [(rename(name), reason) for name, reason in lacks])


class DeviceFiles(FileConnector):
    kind = "state"

    def __init__(self, devices: list[Device], lacks: list[tuple[str, str]]) -> None:
        super().__init__(Origin(("configs/", "routes/")))
        self.devices = devices
        self.lacks = [Gap(status="blind", reason=reason, source=self.name, entity=name) for name, reason in lacks]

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
        files = [name for d in devices for name in (d.config_file, d.filter_file, d.routes_file) if name]
        names = tuple(device.name for device in devices)
        return self._answer(query, bool(devices), gaps, devices=devices, entities=names, native=grep(files, ()))
