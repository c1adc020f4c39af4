"""The code and the message catalogue agree. A mismatch would crash only the rare report that needs that sentence."""

import ast
import re
import string
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple, get_args, get_type_hints

import ops_rca
from ops_rca.agent import recovery
from ops_rca.knowledge.roles import Roles
from ops_rca.model.finding import Direction, Hole
from ops_rca.model.judgement import Edit, Verification
from ops_rca.model.report import Hop, Link, Result, Status, Verdict
from ops_rca.reasoning.doubts import Doubt
from ops_rca.reasoning.harm import Way
from ops_rca.reasoning.paths.walk import Ending
from ops_rca.reasoning.ports import Reason
from ops_rca.render.bearing import Bearing
from ops_rca.report import wording
from ops_rca.runs.signs import HARD
from ops_rca_connectors.query import SourceKind

CATALOGUE = wording.catalogue()
DOUBTS = get_args(get_type_hints(Doubt)["kind"])
STATES = [f"{role}.{direction}" for role in Roles().known for direction in get_args(Direction)]
# The values of those parts of a code that cannot be read off the source, by the text before them.
PARTS = {
    "again.opening.": get_args(recovery.Outcome),
    "again.part.": get_args(recovery.Part),
    "again.state.": get_args(recovery.State),
    "agent.fix.": HARD,
    "agent.via.": ["call", "citation", "result", "omission", "value"],
    "answer.": get_args(get_type_hints(Verification)["result"]),
    "bearing.": get_args(Bearing),
    "card.verdict.": get_args(Verdict),
    "claim.diagnosis.": get_args(Verdict),
    "draft.opening.": get_args(Verdict),
    "edit.": get_args(get_type_hints(Edit)["result"]),
    "hop.ends.": get_args(get_args(get_type_hints(Hop)["ending"])[0]),
    "opening.": get_args(Verdict),
    "part.": get_args(get_type_hints(Link)["part"]),
    "why.status.": get_args(Status),
    "check.not_": get_args(Direction),
    "check.order_": get_args(Result),
    "gist.": get_args(Direction),
    "hole.": get_args(get_type_hints(Hole)["reason"]),
    "net.ending.": get_args(Ending),
    "no_": [kind for kind in get_args(SourceKind) if kind not in ("trace", "traces", "state")],
    "rule.": DOUBTS,
    "shows.": ["vanished", "limit", "state", "chronic", "unnamed", "shift"],
    "way.": get_args(Way),
}
# The same for whole expressions. Each doubt that is not a blind spot becomes an unknown.
WHOLES = {
    "f'path.{reason}'": [f"path.{reason}" for reason in get_args(Reason)],
    "f'path.{result}'": [f"path.{result}" for result in get_args(Result)],
    "consequence": ["may_be_the_cause", "nothing_is_known"],
    "doubt.kind": [kind for kind in DOUBTS if kind not in ("unobserved", "itself_unobserved", "cut_short")],
    "message.code": [],
    "value.code": [],
}


class Use(NamedTuple):
    code: str
    place: str
    blanks: set[str] | None  # that the call fills; None if it passes on a mapping


def bound(name, target, value):
    """What an assignment gives to this name."""
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return [one for pair in zip(target.elts, value.elts, strict=True) for one in bound(name, *pair)]
    return [value] if isinstance(target, ast.Name) and target.id == name else []


def assigned(name, function):
    for node in ast.walk(function):
        match node:
            case ast.Assign(targets=[target], value=value) | ast.NamedExpr(target=target, value=value):
                yield from bound(name, target, value)
            case ast.For(target=target, iter=ast.Tuple(elts=values)):
                yield from (one for value in values for one in bound(name, target, value))


def codes_of(node, function):
    match node:
        case ast.Constant(value=code):
            return [code]
        case ast.IfExp(body=one, orelse=other):
            return [*codes_of(one, function), *codes_of(other, function)]
        case ast.JoinedStr(values=[ast.Constant(value="state."), *_]):  # used only if the catalogue has it
            return [code for state in STATES if (code := f"state.{state}") in CATALOGUE]
        case ast.JoinedStr(values=[ast.Constant(value=start), ast.FormattedValue(value=part)]) if start in PARTS:
            defaults = [one.value for one in getattr(part, "values", ()) if isinstance(one, ast.Constant)]
            return [start + end for end in (*PARTS[start], *defaults)]
        case ast.Name(id=name) if values := list(assigned(name, function)):
            return [code for value in values for code in codes_of(value, function)]
    assert ast.unparse(node) in WHOLES, f"which codes can `{ast.unparse(node)}` be? Add them to PARTS or WHOLES"
    return WHOLES[ast.unparse(node)]


def uses_in(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    speakers = {"said", "wording.say"}
    if path == Path(wording.__file__) or any(node.module == wording.__name__ for node in imports):
        speakers |= {"say", "_unknown"}
    for function in ast.walk(tree):
        if not isinstance(function, ast.FunctionDef) or function.name == "_unknown":
            continue
        for call in ast.walk(function):
            if isinstance(call, ast.Call) and (name := ast.unparse(call.func)) in speakers:
                codes, blanks = codes_of(call.args[0], function), {keyword.arg for keyword in call.keywords}
                if name == "_unknown":
                    codes = [f"unknown.{code}{part}" for code, part in product(codes, ("", ".next"))]
                    blanks.add("entity")
                yield from (
                    Use(code, f"{path.name}:{call.lineno}", None if None in blanks else blanks) for code in codes
                )


def uses_in_template(path):
    """A template says a whole code, or joins a value to a beginning that ends in a dot."""
    for code in re.findall(r'\bsay\("([\w.]+)"', path.read_text(encoding="utf-8")):
        begun = [whole for whole in CATALOGUE if code.endswith(".") and whole.startswith(code)]
        yield from (Use(whole, path.name, None) for whole in begun or [code])


@cache
def uses():
    package = Path(ops_rca.__file__).parent
    in_templates = [use for path in package.rglob("*.html") for use in uses_in_template(path)]
    return in_templates + [use for path in package.rglob("*.py") for use in uses_in(path)]


def blanks_of(code):
    return {name: form for _, name, form, _ in string.Formatter().parse(CATALOGUE[code]) if name is not None}


def test_every_code_that_is_used_is_in_the_catalogue():
    assert [(use.code, use.place) for use in uses() if use.code not in CATALOGUE] == []


def test_every_code_in_the_catalogue_is_used():
    assert sorted(set(CATALOGUE) - {use.code for use in uses()}) == []


def test_every_blank_is_filled():
    checked = [use for use in uses() if use.code in CATALOGUE and use.blanks is not None]
    assert [(use.code, use.place) for use in checked if not set(blanks_of(use.code)) <= use.blanks] == []


def test_every_blank_has_a_form_that_exists():
    forms = {*wording._FORMS, *wording._FORMS_WITH_ROLES}
    assert [code for code in CATALOGUE if not set(blanks_of(code).values()) <= forms] == []
