"""Read each device's files into the model, and note what had to be left out."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ops_rca_connectors.devices.cisco import read_cisco
from ops_rca_connectors.devices.dialects import dialect_of, is_error_message, is_nftables
from ops_rca_connectors.devices.listing import Listed, list_devices
from ops_rca_connectors.devices.model import Device
from ops_rca_connectors.devices.nftables import read_nftables
from ops_rca_connectors.devices.outline import Incomplete, Unreadable, outline
from ops_rca_connectors.devices.pasted import stops_at_pager, without_terminal
from ops_rca_connectors.devices.secrets import Keyring
from ops_rca_connectors.devices.tables import read_table, with_configured_names
from ops_rca_connectors.devices.vrp import read_vrp
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import limits
from ops_rca_connectors.files.answers import Origin
from ops_rca_connectors.files.text import read_text
from ops_rca_connectors.reading import Gap

ORIGIN = Origin(("configs/", "routes/"))


def read_folder(folder: Path, rename: Callable[[str], str]) -> tuple[list[Device], list[Gap]]:
    reader = _Reader(folder)
    devices = [reader.device(listed) for listed in list_devices(folder, rename)]
    if not any(device.config_file or device.filter_file or device.routes_file for device in devices):
        cause = (
            reader.lacks[0].reason if reader.lacks else "expected files such as configs/NAME.conf and routes/NAME.json"
        )
        raise InputError(f"{folder}: holds no configuration or routing table that can be read: {cause}")
    return devices, reader.lacks


class _Reader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.keyring = Keyring()
        self.lacks: list[Gap] = []

    def device(self, listed: Listed) -> Device:
        device = Device(name=listed.name)
        # The table comes first: it shows the subnets of ports whose addresses FRR did not set.
        for path in listed.tables:
            with self._reading(path, device.name):
                device = self._with_table(device, path, listed)
        for path in listed.configs:
            with self._reading(path, device.name):
                device = self._with_config(device, path)
        return with_configured_names(device)

    @contextmanager
    def _reading(self, path: Path, name: str) -> Iterator[None]:
        try:
            yield
        except Unreadable as error:
            raise InputError(f"{path}{error}") from None
        except Incomplete as lack:
            reason = f"{self._name(path)} was left out: {lack}"
            self.lacks.append(Gap(status=lack.status, reason=reason, source=ORIGIN.name, entity=name))

    def _name(self, path: Path, earlier: str | None = None) -> str:
        if earlier:
            raise Unreadable(f"is for the same device as {earlier}; keep one of the two")
        return path.relative_to(self.folder).as_posix()

    def _with_table(self, device: Device, path: Path, listed: Listed) -> Device:
        try:
            dialect, routes = read_table(_text(path, limits.DOCUMENT_BYTES), path)
        except Unreadable:
            # Another vendor's table is no more an error than its configuration is.
            for config in listed.configs[:1]:
                if (text := _text(config)).strip() and not is_nftables(text):
                    dialect_of(text)
            raise
        file = self._name(path, device.routes_file)
        return device.model_copy(update={"dialect": dialect, "routes": routes, "routes_file": file})

    def _with_config(self, device: Device, path: Path) -> Device:
        text = _text(path)
        if ".nft" in map(str.lower, path.suffixes) or is_nftables(text):
            if not is_nftables(text) and is_error_message(text):
                raise Incomplete("it holds an error message and no rules")
            file = self._name(path, device.filter_file)
            return device.model_copy(update={"filters": read_nftables(text), "filter_file": file})
        dialect = dialect_of(text)
        # With its end missing, a list or a map would seem not to exist.
        is_printed = re.search(r"(?m)^(?:Current configuration|!Software Version)", text)
        if is_printed and not re.search(r"(?m)^(?:end|return)\s*$", text):
            raise Incomplete("it is cut off before its last line")
        device = device.model_copy(update={"dialect": dialect, "config_file": self._name(path, device.config_file)})
        return (read_vrp if dialect == "vrp" else read_cisco)(device, outline(text, dialect), self.keyring)


def _text(path: Path, max_bytes: int = limits.SMALL_FILE_BYTES) -> str:
    text = read_text(path, max_bytes)
    if stops_at_pager(text):
        raise Incomplete("it stops at the pager's prompt")
    return without_terminal(text)
