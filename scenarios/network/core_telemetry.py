"""What base stations and core network functions export and log; the core's names are those of Open5GS."""

import numpy as np

from ops_rca_scenarios.network.core import CAPACITY, Core
from ops_rca_scenarios.network.forwarding import LARGE, SIGNALLING, SMALL, Site
from ops_rca_scenarios.recording import Recording, Values
from ops_rca_scenarios.wording import phrasebook

SITE_SHARE_OF_REGISTRATIONS = 0.04
SESSIONS_A_SECOND = 30


def _say(event: str) -> str:
    return phrasebook(__package__)[event]["core"]


def export_site(recording: Recording, site: Site, core: Core, amf: str) -> None:
    name = site.device.name
    recording.edge(name, amf)
    sessions = SESSIONS_A_SECOND * recording.drift(0.05)
    # A transfer gives up when several of its full-size packets are lost.
    timeouts = sessions * (1 - 0.998 * site.delivered[LARGE] ** 3)
    recording.counter(name, "gnb_sessions_total", sessions)
    recording.counter(name, "gnb_session_timeouts_total", timeouts)
    recording.gauge(name, "gnb_user_plane_throughput_bps", site.throughput_bps.round(), 0.02)
    for size, kind in (("64", SMALL), ("1472", LARGE)):
        answered = 1.0 * (recording.noise.random(len(sessions)) < site.delivered[kind])
        recording.gauge(name, "probe_success", answered, payload_size=size)
        recording.gauge(name, "probe_duration_seconds", np.where(answered, site.round_trip, 5), 0.05, payload_size=size)
    asked = core["asked"] * SITE_SHARE_OF_REGISTRATIONS
    failed = asked * (1 - site.delivered[SIGNALLING] * core["accepted"] / core["asked"])
    recording.counter(name, "gnb_registration_attempts_total", asked)
    recording.counter(name, "gnb_registration_failures_total", failed)
    recording.logs(name, _say("session_timeout"), timeouts / 20)
    recording.logs(name, _say("registration_failed"), failed / 5, amf=amf)


def export_user_plane(recording: Recording, name: str, sites: list[Site]) -> None:
    packets = np.sum([site.throughput_bps for site in sites], axis=0) / 6_500
    recording.gauge(name, "up", 1, job="upf")
    recording.counter(name, "fivegs_ep_n3_gtp_outdatapktn3upf", packets)
    recording.gauge(name, "fivegs_upffunction_upf_sessionnbr", (9_000 * recording.drift(0.01)).round())


def export_core(recording: Recording, core: Core, amf: str, udm: str) -> None:
    recording.edge(amf, udm)
    alive, asked = core.amf_running, core["asked"]
    recording.counter(amf, "fivegs_amffunction_rm_reginitreq", asked, alive)
    recording.counter(amf, "fivegs_amffunction_rm_reginitsucc", core["accepted"], alive)
    recording.counter(amf, "fivegs_amffunction_rm_reginitfail", asked - core["accepted"], alive)
    recording.gauge(amf, "fivegs_amffunction_rm_registeredsubnbr", core["registered"].round(), 0, alive)
    recording.logs(amf, _say("registered"), core["accepted"] / 1_000)
    recording.logs(amf, _say("overloaded"), np.maximum(0, asked - CAPACITY) * alive)
    recording.logs(amf, _say("no_udm"), core["admitted"] * (1 - core.udm_running), udm=udm)
    _export_function(recording, amf, "amf", alive, 4 * core["cpu"])
    recording.counter(udm, "http_requests_total", 3 * core["admitted"], core.udm_running, code="200")
    recording.logs(udm, _say("subscriber_read"), core["accepted"] / 2_000)
    _export_function(recording, udm, "udm", core.udm_running, 2 * core["admitted"] / CAPACITY)


def _export_function(recording: Recording, name: str, function: str, alive: Values, cores: Values) -> None:
    recording.gauge(name, "up", alive, job=function)
    recording.gauge(name, "node_systemd_unit_state", alive, name=f"open5gs-{function}d.service", state="active")
    recording.total(name, "process_cpu_seconds_total", cores * recording.tick * recording.drift(0.03, 30), alive)
    steps = np.diff(alive, prepend=1)
    for event, happened in (("terminating", steps < 0), ("unit_stopped", steps < 0), ("unit_started", steps > 0)):
        for at in recording.moments(happened):
            recording.log(at, name, _say(event), function=function)
