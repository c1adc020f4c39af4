"""The network scenarios by name."""

from collections.abc import Callable

from ops_rca_scenarios.network import faults
from ops_rca_scenarios.network.layout import Network, Shape, Symptom
from ops_rca_scenarios.recording import Recording
from ops_rca_scenarios.scenario import Scenario
from ops_rca_scenarios.truth import Truth

ORDINARY = Shape()


def _scenario(
    fault: Callable[[Network], Truth], twin: str, shape: Shape = ORDINARY, symptom: Symptom = "session_timeouts"
) -> Scenario:
    def run(seed: int) -> tuple[Recording, Truth]:
        network = Network(seed, shape)
        network.add_decoys()
        truth = fault(network)
        network.run()
        network.alert(symptom, false_alarm=not truth.causes)
        for entity in truth.unobserved:
            network.recording.hide(entity)
        return network.recording, truth

    return Scenario(fault.__name__, fault.__doc__ or "", symptom, twin, run)


SCENARIOS = (
    _scenario(faults.mtu_mismatch, "link_flap", Shape(equal_cost=False)),
    _scenario(faults.link_flap, "mtu_mismatch"),
    _scenario(faults.optical_degradation, "congestion"),
    _scenario(faults.port_shutdown, "vlan_mismatch"),
    _scenario(faults.vlan_mismatch, "port_shutdown"),
    _scenario(faults.congestion, "optical_degradation"),
    _scenario(faults.acl_block, "route_blackhole"),
    _scenario(faults.route_blackhole, "acl_block"),
    _scenario(faults.bgp_session_down, "ospf_adjacency_stuck"),
    _scenario(faults.ospf_adjacency_stuck, "bgp_session_down"),
    _scenario(faults.function_stopped, "signalling_storm", symptom="registration_failures"),
    _scenario(faults.signalling_storm, "function_stopped", symptom="registration_failures"),
    _scenario(faults.mtu_unrecorded, "link_flap"),
    _scenario(faults.equal_cost_member, "optical_degradation", Shape(equal_cost=True)),
    _scenario(faults.slow_polling, "congestion", Shape(snmp_every=300)),
    _scenario(faults.network_blind_spot, "acl_block"),
    _scenario(faults.network_healthy, "link_flap"),
)
