"""The catalogue of mechanisms: one YAML file for each kind of fault."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ops_rca.knowledge.files import HERE, load_shipped, load_users
from ops_rca.knowledge.roles import Roles
from ops_rca.model.checks import Changed, singles, subjects
from ops_rca.model.hypothesis import Mechanism
from ops_rca_connectors.errors import InputError


@cache
def shipped_mechanisms() -> tuple[Mechanism, ...]:
    return tuple(load_shipped(path, Mechanism) for path in sorted((HERE / "mechanisms").glob("*.yaml")))


def load_mechanisms(roles: Roles, folders: Iterable[str | Path] = ()) -> list[Mechanism]:
    """The shipped mechanisms and the user's; the user's replaces one of the same name."""
    mechanisms = {mechanism.name: mechanism for mechanism in shipped_mechanisms()}
    for folder in map(Path, folders):
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder of mechanisms")
        for path in sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")]):
            mechanism = load_users(path, Mechanism)
            if strangers := unknown_roles(mechanism, roles):
                raise InputError(f"{path}: no role is called {strangers[0]!r}; define it in a roles file")
            mechanisms[mechanism.name] = mechanism
    return list(mechanisms.values())


def unknown_roles(mechanism: Mechanism, roles: Roles) -> list[str]:
    checks = [
        single
        for check in (*mechanism.requires, *mechanism.refuted_by, *mechanism.context)
        for single in singles(check)
    ]
    used = [role for c in checks if not isinstance(c, Changed) for subject in subjects(c) for role in subject.role]
    return [role for role in (*mechanism.signs, *used) if role not in roles.known]
