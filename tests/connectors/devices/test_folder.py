import gzip

import pytest

from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.options import ReadOptions
from ops_rca_connectors.identity import Identity

FRR = "frr version 8.4\ninterface eth1\n ip address 10.0.0.1/30\n"
PAGERS = {
    "ios": [" --More-- " + "\b" * 9 + " " * 8 + "\b" * 9, " --More--         "],
    "vrp": ["  ---- More ----\x1b[42D" + " " * 42 + "\x1b[42D", "  ---- More ----[42D" + " " * 42 + "[42D"],
}


def essence(device):
    return device.model_dump(exclude={"name", "config_file", "routes_file"})


@pytest.mark.parametrize("form", [0, 1])
@pytest.mark.parametrize(("dialect", "prompt"), [("ios", "pe1#"), ("vrp", "<pe1>")])
def test_pasted_output_reads_the_same(read, write, samples, dialect, prompt, form):
    def pasted(name):
        lines = (samples / dialect / name).read_text().split("\n")
        paged = [PAGERS[dialect][form] * (number % 3 == 2 and bool(line)) + line for number, line in enumerate(lines)]
        return "\ufeff" + "\r\n".join([f"{prompt}show it", *paged[1:]]) + prompt

    files = {"configs/PE1.TXT.GZ": gzip.compress(pasted("configs/pe1.conf").encode())}
    files |= {"routes/pe1.show": pasted("routes/pe1.txt")}
    files |= {
        f"clean/{name}": (samples / dialect / name).read_text() for name in ("configs/pe1.conf", "routes/pe1.txt")
    }
    folder = write(files)
    (device,) = read(folder).devices
    assert essence(device) == essence(read(folder / "clean").devices[0])


def test_a_folder_of_oxidized(read, write, samples):
    files = {
        "configs/core/pe1.example.net": "! Image: Software: 15.9\n" + (samples / "ios/configs/pe1.conf").read_text(),
        "configs/192.0.2.1": "# VRP (R) software\n#   Slot 0\n" + (samples / "vrp/configs/pe2.conf").read_text(),
        "configs/mx1": "## Last commit: today\nsystem {\n    host-name mx1;\n}\n",
        "routes/mx1": "{master}\ninet.0: 3 destinations, 3 routes\n",
        "configs/tik": "/ip address\nadd address=10.0.0.1/30\n",
        "routes/tik": "Flags: X - disabled\n",
        "configs/.git/index": b"\0" * 99,
        "configs/.DS_Store": b"\0" * 99,
    }
    options = ReadOptions(identity=Identity(aliases={"pe1": ("pe1.*",)}))
    reading = read(write(files), options)
    assert [(one.name, bool(one.bgp)) for one in reading.devices] == [
        ("192.0.2.1", True),
        ("mx1", False),
        ("pe1", True),
        ("tik", False),
    ]
    assert {gap.entity for gap in reading.gaps} == {"mx1", "tik"}
    assert "Junos" in reading.gaps_for("mx1")[-1].reason
    assert reading.is_complete("pe1")


@pytest.mark.parametrize(
    "table",
    [
        "",
        "Exiting: failed to connect to any daemons.\n",
        "zebra is not running\n",
        "r#show ip rout\n% Invalid input detected at '^' marker.\n",
        "Gateway of last resort is not set\nO     10.0.0.0/8 [110/2] via 10.0.0.2, 1d02h, Gi0/0\n",
        "Gateway of last resort is not set\nC     10.0.0.0/8 is directly connected, Gi0/0\n --More-- \nr#",
        "Gateway of last resort is not set\n  10.0.0.0/30 is subnetted, 9 subnets\n"
        "C  10.0.0.0 is directly connected, Gi0\n",
    ],
)
def test_what_is_no_whole_table_is_a_gap(read, write, table):
    reading = read(write({"configs/r.conf": FRR, "routes/r.json": table}))
    assert (reading.devices[0].routes_file, reading.status, reading.gaps[0].entity) == (None, "partial", "r")


def test_json_between_a_warning_and_a_prompt(routed, samples):
    assert routed(f"r# show ip route json\n% Can't open vtysh.conf\n{(samples / 'frr/routes/r1.json').read_text()}r# ")


def test_a_configuration_that_is_cut_off_is_a_gap(read, write, samples):
    reading = read(write({"configs/a": FRR, "configs/b": (samples / "ios/configs/pe1.conf").read_text()[:900]}))
    assert reading.devices[1].config_file is None
    assert "cut off" in reading.gaps[0].reason


def test_a_huge_table_is_not_even_parsed(read, write, samples, monkeypatch):
    monkeypatch.setattr("ops_rca_connectors.devices.text_routes._LINES", 5)
    reading = read(write({"configs/r": FRR, "routes/r": (samples / "ios/routes/pe1.txt").read_text()}))
    assert (reading.status, reading.devices[0].routes_file) == ("truncated", None)


def test_a_table_over_the_limit_is_left_out(read, samples):
    reading = read(samples / "ios", limit=8)
    assert [device.routes_file for device in reading.devices] == ["routes/ce1.txt", "routes/ce2.txt", None, None]
    assert (reading.status, reading.devices[2].routes) == ("truncated", ())


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"pe1.conf": FRR}, "expected files such as configs/NAME.conf"),
        ({"configs/mx": "set system host-name mx"}, "configs/mx was left out: it is from Junos"),
        ({"configs/r.conf": FRR.replace("/30", "/33")}, r"r\.conf, line 3: an address"),
        ({"configs/r.conf": FRR.replace(" ip", "ip")}, r"r\.conf, line 3: this line has lost its indentation"),
        ({"configs/r.conf": FRR, "configs/r.txt": FRR}, "same device as configs/r.conf"),
        ({"routes/r.json": '{"10.0.0.0/8": [{'}, r"r\.json, line 1: not valid JSON"),
        ({"routes/r.json": '[{"dst": "default"}]'}, "is not what FRR's"),
        ({"routes/r.txt": "Codes: K - kernel route"}, "save `show ip route json`"),
        ({"routes/r.txt": "hello"}, "is no routing table"),
        ({"devices.json": '{"version": 2, "devices": []}'}, "upgrade"),
        ({"devices.json": '{"version": 1, "devices": [{}]}'}, "device 1, name"),
    ],
)
def test_errors_name_the_file_and_the_cause(read, write, files, message):
    with pytest.raises(InputError, match=message):
        read(write(files))
