import json

import pytest

from ops_rca.agent.incident import IncidentDomain
from ops_rca.knowledge.catalogue import load_mechanisms, unknown_roles
from ops_rca.knowledge.files import HERE
from ops_rca.knowledge.roles import Roles
from ops_rca.model.hypothesis import Mechanism
from ops_rca_connectors import InputError
from tests.support.telemetry import ONSET, curve, slow_backend

COMPACTION = """
name: compaction_stall
title: compaction stall
priority: 10
requires:
  - {check: shifted, metric: sstables_open, direction: up}
  - {check: logged, phrase: slow request}
refuted_by:
  - {check: shifted, role: traffic, direction: up}
"""


def test_every_shipped_mechanism_uses_known_roles_and_has_a_remedy():
    mechanisms = load_mechanisms(Roles())
    assert len(mechanisms) == len(list(HERE.glob("mechanisms/*.yaml"))) > 0
    assert [m.name for m in mechanisms if unknown_roles(m, Roles()) or not m.remedy or not (m.signs or m.stated)] == []


def test_the_shipped_schema_is_the_models():
    assert json.loads((HERE / "mechanism.schema.json").read_text()) == Mechanism.model_json_schema()


@pytest.mark.parametrize(("open_tables", "mechanism"), [(900, "compaction_stall"), (20, "slow_dependency")])
def test_a_users_mechanism_names_the_fault_only_if_its_checks_hold(tmp_path, open_tables, mechanism):
    (tmp_path / "compaction.yaml").write_text(COMPACTION)
    bundle = slow_backend()
    bundle.metric("store", "sstables_open", curve(20, open_tables, ONSET - 15))
    report = bundle.diagnose(tmp_path / "bundle", domain=IncidentDomain(mechanism_dirs=[tmp_path]))
    assert [(cause.entity, cause.mechanism) for cause in report.root_causes] == [("store", mechanism)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("role: traffic", "role: trafic", "no role is called 'trafic'"),
        ("logged", "loged", "requires.1.*loged"),
        ("title", "titel", "tit"),
    ],
)
def test_a_bad_mechanism_file_is_named(tmp_path, old, new, message):
    (tmp_path / "mine.yaml").write_text(COMPACTION.replace(old, new))
    with pytest.raises(InputError, match=f"mine.yaml.*{message}"):
        load_mechanisms(Roles(), [tmp_path])
