"""Find each device's files in `configs/` and `routes/`, and hand each to its reader."""

from pathlib import Path

from connectors.devices.cisco import read_cisco
from connectors.devices.frr_routes import read_frr_routes
from connectors.devices.model import Device
from connectors.devices.nftables import read_nftables
from connectors.devices.outline import Unreadable, outline
from connectors.devices.secrets import Keyring
from connectors.errors import InputError
from connectors.files import limits
from connectors.files.text import read_json, read_text


def read_folder(folder: Path) -> tuple[list[Device], list[tuple[str, str]]]:
    """The devices, and what is lacking of which."""
    devices: dict[str, Device] = {}
    keyring = Keyring()
    for path in [*sorted(folder.glob("routes/*.json")), *sorted(folder.glob("configs/*"))]:
        device = devices.get(path.stem) or Device(name=path.stem)
        file = path.relative_to(folder).as_posix()
        try:
            if path.suffix == ".json":
                routes = read_frr_routes(read_json(path, limits.DOCUMENT_BYTES))
                device = device.model_copy(update={"routes": routes, "routes_file": file})
            elif path.suffix == ".nft":
                device = device.model_copy(update={"filters": read_nftables(read_text(path)), "filter_file": file})
            else:
                device = device.model_copy(update={"config_file": file})
                device = read_cisco(device, outline(read_text(path), "frr"), keyring)
        except Unreadable as error:
            raise InputError(f"{path}{error}") from None
        devices[device.name] = device
    if not devices:
        raise InputError(f"{folder}: has no file in configs/ or routes/")
    return sorted(devices.values(), key=lambda device: device.name), []
