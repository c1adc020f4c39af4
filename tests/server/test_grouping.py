from types import SimpleNamespace

import pytest

from ops_rca.server.grouping import Member, sort_into
from ops_rca.server.sources import Landscape
from ops_rca_connectors.reading import Edge

CALLS = [("web", "api"), ("api", "db"), ("mail", "db"), ("s1", "s2"), ("s2", "s1"), ("s2", "s3"), ("s3", "s2")]
CABLES = [("r1", "r2"), ("r2", "r3")]


def fired(entity, start=0, end=None, **labels):
    times = {"starts_at": 1e9 + 60 * start, "ends_at": end and 1e9 + 60 * end}
    return Member(SimpleNamespace(key=f"{entity}{start}{labels}", labels={"alertname": "A"} | labels, **times), entity)


def sorted_out(members, room=10):
    landscape, groups = Landscape(), []
    landscape.add_edges([Edge(source=one, target=other) for one, other in CALLS])
    landscape.add_edges([Edge(source=one, target=other, source_port="e0", target_port="e1") for one, other in CABLES])
    capped = sort_into(groups, members, landscape.connected, 15 * 60, room)
    return [[member.entity for member in group.added] for group in groups], [member.entity for member in capped]


ONE_INCIDENT = {
    "a caller and what it reaches": [fired("web"), fired("db", 5)],
    "two callers and the dependency that alerts too": [fired("web"), fired("mail", 1), fired("db", 2)],
    "one entity that the map lacks": [fired("cron"), fired("cron", 1, alertname="B")],
    "one rule that names nothing": [fired(None), fired(None, 1)],
    "the two ends of a cable": [fired("r2"), fired("r1")],
    "it began just before the other ended": [fired("web", 0, 5), fired("api", 4)],
    "it spreads for half an hour": [fired("db"), fired("api", 14), fired("web", 28)],
}
TWO_INCIDENTS = {
    "they only share a quiet dependency": [fired("web"), fired("mail")],
    "the map lacks one": [fired("web"), fired("cron")],
    "the map lacks both": [fired("cron"), fired("backup")],
    "one names nothing": [fired("web"), fired(None)],
    "two rules that name nothing": [fired(None), fired(None, alertname="B")],
    "devices with a quiet one between them": [fired("r1"), fired("r3")],
    "the same without ports": [fired("s1"), fired("s3")],
    "it began after the other had ended": [fired("web", 0, 5), fired("api", 6)],
    "a chronic alert and a new one": [fired("web"), fired("api", 40)],
    "another cluster": [fired("web", cluster="east"), fired("web", cluster="west")],
    "no bridge between clusters": [fired("db"), fired("web", cluster="east"), fired("web", cluster="west")],
    "connected to one and in time with another": [fired("db", 0, 2), fired("web", 1), fired("mail", 5)],
    "more than four hours on": [fired("web", minute) for minute in range(0, 260, 10)],
}


@pytest.mark.parametrize("name", ONE_INCIDENT)
def test_one_incident(name):
    [group], _ = sorted_out(ONE_INCIDENT[name])
    assert len(group) == len(ONE_INCIDENT[name])


@pytest.mark.parametrize("name", TWO_INCIDENTS)
def test_two_incidents(name):
    *others, last = (member.entity for member in TWO_INCIDENTS[name])
    assert sorted_out(TWO_INCIDENTS[name]) == ([others, [last]], [])


def test_over_the_cap_an_alert_still_joins_its_incident():
    assert sorted_out([fired("web"), fired("cron"), fired("api", 1)], room=1) == ([["web", "api"]], ["cron"])
