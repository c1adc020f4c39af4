import re
from pathlib import Path

import pytest

from ops_rca.agent.settings import Budget, GuardPolicy, Redaction, Retention
from ops_rca.config import Settings, load_settings, settings
from ops_rca.server.options import ServerOptions
from ops_rca_connectors.changes.options import GitOptions
from ops_rca_connectors.cluster_options import ClusterOptions
from ops_rca_connectors.identity import Identity

DOCS = sorted((Path(__file__).parents[2] / "docs").glob("*.md"))
TEXT = "\n".join(page.read_text(encoding="utf-8") for page in DOCS)


def test_every_setting_is_documented():
    tables = [Settings, GitOptions, ClusterOptions, Identity, settings.ModelSettings, Budget, GuardPolicy, Redaction]
    tables += [Retention, *settings.Login.__subclasses__()]
    keys = {key for table in tables for key in table.model_fields} - {"roles_files", "mechanism_dirs"}
    assert {
        key for key in keys if not re.search(rf"`\[*{key}\]*`|^{key} = |^\[+(\w+\.)?{key}[].]", TEXT, re.MULTILINE)
    } == set()


def values_of(loaded):
    return loaded.model_dump() | {"server": ServerOptions.read(loaded.server)}


@pytest.mark.parametrize("example", re.findall(r"```toml\n(.*?)```", TEXT, re.DOTALL), ids=lambda text: text.split()[0])
def test_the_examples_load_and_those_called_defaults_are(example, tmp_path):
    (tmp_path / "ops-rca.toml").write_text(example, encoding="utf-8")
    are_defaults = values_of(load_settings(tmp_path / "ops-rca.toml")) == values_of(Settings())
    assert are_defaults == ("# the defaults" in example.lower())
