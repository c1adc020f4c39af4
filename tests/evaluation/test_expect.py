import json
from importlib.resources import files

import jsonschema
import pytest
import yaml

from ops_rca.evaluation.expect import Cause, Expectation, unfilled
from ops_rca_connectors.errors import InputError

SCHEMA = json.loads(files("ops_rca.evaluation").joinpath("expect.schema.json").read_text())
SHORT = "verdict: confirmed\ncauses: {entity: worker, mechanism: retry_storm}\nmust_not_blame: db\nmust_cite:\n"


def load(tmp_path, text):
    (tmp_path / "expect.yaml").write_text(text)
    return Expectation.load(tmp_path / "expect.yaml")


def test_the_shipped_schema_is_in_step():
    assert Expectation.model_json_schema() == SCHEMA, "write Expectation.model_json_schema() to expect.schema.json"


def test_one_value_stands_for_a_list_in_the_reader_and_the_schema(tmp_path):
    expectation = load(tmp_path, SHORT)
    assert expectation.causes == [Cause(entity=["worker"], mechanism=["retry_storm"])]
    assert load(tmp_path, expectation.to_yaml()) == expectation
    jsonschema.validate(yaml.safe_load(SHORT), SCHEMA)
    jsonschema.validate(yaml.safe_load(expectation.to_yaml()), SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"verdicts": "confirmed"}, SCHEMA)


def test_spelling_of_keys_and_keywords_is_forgiven_but_names_are_kept(tmp_path):
    expectation = load(tmp_path, 'version: "1"\ndescription:\nVerdict: No incident\nmust-not-blame: [Order DB, 42]')
    assert expectation == Expectation(verdict=["no_incident"], must_not_blame=["Order DB", "42"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("verdict: unknown\nmust_not_blam: db", "unknown key `must_not_blam`; did you mean `must_not_blame`"),
        ("verdict: confirmed\ncauses: {entity: a, why: b}", "`causes.0`: unknown key `why`"),
        ("verdict: certain", "`verdict.0`: Input should be 'confirmed'"),
        ("verdict: confirmed", "needs `causes`"),
        ("verdict: confirmed\ncauses: {entity: []}", "a cause needs an entity"),
        ("verdict: no_incident\ncauses: {entity: a}", "cannot have `causes`"),
        ("verdict: confirmed\ncauses: {entity: a}\nmust_not_blame: a", "a is both a cause and"),
        ("verdict: unknown\nmust_cite: [{}]", "a citation needs"),
        ("causes: {entity: a}", "needs a `verdict`"),
        ("version: 2", "`version`"),
        ("verdict: unknown\nVerdict: suspected", "given twice"),
        ("verdict: [unknown\n", "line 2: not valid YAML"),
        ("- confirmed", "expected keys"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=r"expect\.yaml") as raised:
        load(tmp_path, text)
    assert message in str(raised.value)


def test_a_suggestion_counts_only_once_it_is_uncommented(tmp_path):
    suggestion = load(tmp_path, SHORT)
    text = unfilled(suggestion)
    assert not load(tmp_path, text).is_filled
    version, _advice, *commented = text.splitlines()
    assert load(tmp_path, "\n".join([version, *(line.removeprefix("# ") for line in commented)])) == suggestion
