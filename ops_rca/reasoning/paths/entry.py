"""Put the parts together: find the traffic, lay out its way, inspect the network, and tell what was found."""

from ops_rca.knowledge.weights import LIMITS
from ops_rca.reasoning.account import Account
from ops_rca.reasoning.case import Case
from ops_rca.reasoning.paths.choice import Inspection
from ops_rca.reasoning.paths.flows import flows_of
from ops_rca.reasoning.paths.harmed import Harmed
from ops_rca.reasoning.paths.journey import Guide
from ops_rca.reasoning.paths.net import Net
from ops_rca.reasoning.paths.peering import sessions_of
from ops_rca.reasoning.paths.unharmed import of_neighbours, of_passing_probes
from ops_rca.reasoning.paths.watch import Watch
from ops_rca.reasoning.paths.ways import UsualWays
from ops_rca_connectors.query import Window

_MOST_FLOWS = 300


def account_of(case: Case) -> Account:
    net = Net(case)
    flows = flows_of(net)
    asked = [flow for flow in flows if case.subject in (flow.source, flow.target)]
    if not asked and (case.subject is None or len(net.cables_of(case.subject)) > 1):
        asked = flows
    harmed = [flow for flow in asked if flow.is_harmed]
    onset = min((flow.onset for flow in harmed if flow.onset), key=lambda one: one.end, default=None)
    recovered = max((flow.recovered for flow in flows if onset and flow.recovered < onset.start), default=0)
    # With no harm to date things by, what is new is what began shortly before the complaint.
    recently = Window(start=case.scope.noticed - 2 * LIMITS.slack, end=case.scope.window.end)
    is_measured = any(flow.is_measured for flow in harmed)
    # Traffic that is only said to fail may never have worked, unless there is telemetry to show how things were.
    has_history = bool(case.seen.signals or case.seen.templates)
    watch = (
        Watch(net, onset, recovered=recovered)
        if is_measured
        else Watch(net, recently if has_history else None, is_dated=False)
    )
    ways, sessions = UsualWays(net, watch), sessions_of(watch)
    guide = Guide(net, ways, flows, sessions)
    ordered = sorted(flows, key=lambda flow: (flow not in asked, not flow.is_harmed))[:_MOST_FLOWS]
    journeys = [guide.journey(flow) for flow in ordered] if harmed else []
    inspection = Inspection(journeys, sessions, ways, watch)
    if asked and not harmed:
        return of_passing_probes(asked, inspection.states, watch)
    account = Harmed(asked, journeys, ways, watch).account(inspection) if harmed else Account()
    return account if account.defects or is_measured else of_neighbours(inspection.states, watch) or account
