"""Judge each edit of a proposed fix against the diagnosis. Only a confirmed cause can be addressed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ops_rca.claims import levers, places
from ops_rca.claims.diffs import SettingEdit, changes_in
from ops_rca.claims.vocabulary import kinds, pattern
from ops_rca.claims.weighing import fault_of, opening
from ops_rca.config.request import named_entities
from ops_rca.knowledge.roles import words_in
from ops_rca.model.finding import Direction
from ops_rca.model.hypothesis import Lever
from ops_rca.model.judgement import Edit, Review
from ops_rca.model.report import Report
from ops_rca.reasoning.assessment import Assessment
from ops_rca.reasoning.ranking import Origin
from ops_rca.reasoning.topology import port_key
from ops_rca.report.chain import chain_of
from ops_rca.report.wording import phrase, say
from ops_rca_connectors.templates import PORT_NAME

Result = Literal["addresses_cause", "masks_symptom", "silences_alert", "unrelated", "unknown"]
Ruling = tuple[Result, str]

_BEST_FIRST = ("addresses_cause", "masks_symptom", "unknown", "unrelated")
_ROOM = ("connection_limit", "cpu", "memory", "concurrency", "timeout", "retry")  # more of these hides many a fault
_EXACT = ("mtu", "vlan")  # going part of the way back mends nothing
_STATEMENT = re.compile(
    r"(?i)\b(?:(?P<drop>drop)|create|add) (?:unique )?(?:index|key|column|table|constraint)"
    r"(?: concurrently)?(?: if(?: not)? exists)? (?:\w+\.)?[`\"]?(?P<name>\w+)"
)
_WAITING = re.compile(r"pool|acquire|wait|connect|checkout")


def review_of(changes: Sequence[SettingEdit], assessment: Assessment, report: Report) -> Review:
    edits = []
    for change in changes:
        result, reason = _ruling(change, assessment)
        edits.append(
            Edit(text=change.text, result=result, reason=say("claim.sentence", text=opening(reason, assessment.case)))
        )
    return Review(
        run_id=report.run_id,
        verdict=report.verdict,
        headline=report.headline,
        edits=edits,
        notes=report.notes,
        spent=report.spent,
    )


def _ruling(change: SettingEdit, assessment: Assessment) -> Ruling:
    judgement, roles = assessment.judgement, levers.roles_of(change, assessment.case.roles)
    if change.old == change.new or roles == ("cosmetic",):
        return "unrelated", say("fix.cosmetic")
    if levers.is_alerting(change, bool(roles)):
        if (quietens := levers.quietens(change)) is None:
            return "unknown", say("fix.alert")
        if quietens:
            return "silences_alert", say("fix.quietens")
        return "unrelated", say("fix.sharpens")
    if judgement.verdict == "no_incident":
        return "unrelated", say("fix.no_incident")
    rulings = [_Fix(change, roles, cause, assessment).ruling() for cause in judgement.causes]
    if not rulings:
        return "unknown", say("fix.no_cause")
    result, reason = min(rulings, key=lambda ruling: _BEST_FIRST.index(ruling[0]))
    if judgement.verdict != "confirmed":
        return "unknown", say("fix.suspected", reason=reason)
    return result, reason


class _Fix:
    """One edit, against one cause."""

    def __init__(self, change: SettingEdit, roles: tuple[str, ...], cause: Origin, assessment: Assessment) -> None:
        self._change, self._roles, self._cause = change, roles, cause
        self._assessment, self._case = assessment, assessment.case
        self._affected = assessment.trail.affected_by(cause.entity)
        self._mechanism = cause.named.mechanism if cause.named else None
        self._fault = fault_of(cause)
        self._tied = [edit for tied in cause.changes for edit in changes_in(tied.diff or "") if edit.old != edit.new]
        self._target = self._entity_edited()

    def ruling(self) -> Ruling:
        turned = {Lever(role=role, direction=way) for role in self._roles if (way := self._direction(role))}
        if elsewhere := self._elsewhere():
            return self._away_from_the_cause(elsewhere, turned)
        if undoing := self._undoing():
            return undoing
        fixes = set(self._mechanism.fixes) if self._mechanism else set()
        if mending := sorted(lever.role for lever in turned & fixes):
            return self._mending(mending[0])
        # More workers, at nobody knows whom, are more likely meant to drain a backlog than to feed its source.
        doubted = {fix.role for fix in fixes} - (set() if self._target else {"concurrency"})
        if wrong := [lever for lever in turned if lever.role in doubted]:
            needed = _moved(wrong[0].role, levers.opposite(wrong[0].direction))
            return "unknown", say("fix.wrong_way", fault=self._fault, needed=needed)
        if masking := self._masking(turned):
            return masking
        if not turned and not set(self._roles).isdisjoint(_ROOM):
            return "unknown", say("fix.no_direction", key=self._change.key)
        bearing = {fix.role for fix in fixes} | set(self._mechanism.name.split("_") if self._mechanism else ())
        bearing |= {role for tied in self._cause.changes for role in self._case.change_roles(tied)}
        bearing |= {role for f in self._cause.findings for role in self._case.roles[f.role].settings if f.own}
        bearing |= {"schema"} if "query" in bearing else set()
        if self._roles and self._mechanism and bearing.isdisjoint(self._roles):
            return "unrelated", say("fix.no_bearing", setting=_title(self._roles[0]), fault=self._fault)
        return "unknown", say("fix.no_rule", fault=self._fault)

    def _direction(self, role: str) -> Direction | None:
        change, tied = self._change, self._counterpart()
        if change.old is None and role not in levers.RULES:
            change = replace(change, old=tied.new if tied else self._measured(role))
        return levers.direction_of(change, role)

    def _measured(self, role: str) -> str | None:
        """Today's value of a limit, if the affected entities export just one."""
        values = {s.values[-1] for entity in self._affected for s in self._case.signals(entity) if s.role == role}
        return f"{values.pop():.0f}" if len(values) == 1 and role == "connection_limit" else None

    def _entity_edited(self) -> str | None:
        """The entity that the file's path, a heading or an image's name gives; the cause, if it is among them."""
        change = self._change
        image = change.new or change.old or "" if change.key.lower() == "image" else ""
        owner = change.key.rpartition(".")[0]
        text = re.sub(r"\.(?=[a-z])", " ", " ".join([change.file, *change.context, image, owner]).lower())
        named = named_entities(text, places.known_entities(self._case))
        return self._cause.entity if self._cause.entity in named else next(iter(named), None)

    def _elsewhere(self) -> str | None:
        """Where the edit applies, if that is shown not to be the cause."""
        change, cause = self._change, self._cause
        if self._target and self._target != cause.entity:
            return self._target
        ports = re.findall(rf"(?<![\w-]){PORT_NAME}", " ".join([*change.context, change.key]), re.IGNORECASE)
        ours = " ".join([cause.site.port or "", *(tied.diff or "" for tied in cause.changes)])
        our_ports = {port_key(port) for port in re.findall(PORT_NAME, ours, re.IGNORECASE)}
        if ports and our_ports and our_ports.isdisjoint(map(port_key, ports)):
            return str(ports[0])
        if self._target or "connection_limit" not in self._roles or self._counterpart():
            return None
        stores = [kind for kind in ("database", "cache", "queue") if places.is_a(kind, cause.entity, self._case)]
        others = {
            p: says
            for k in ("database", "cache", "queue")
            if k not in stores
            for p, says in kinds()[k].products.items()
        }
        product = next(
            (name for name, says in others.items() if pattern(rf"\b({says})\b").search(change.file.lower())), None
        )
        limits_a_pool = any(finding.role in ("pool", "pool_limit") for finding in cause.findings)
        is_a_clients = re.search("pool|hikari|open_conn", words_in(change.key)) and not limits_a_pool
        return (product or (say("fix.clients_pool") if is_a_clients else None)) if stores else None

    def _away_from_the_cause(self, place: str, turned: set[Lever]) -> Ruling:
        is_affected = place in self._affected
        if (is_affected or place == say("fix.clients_pool")) and (masking := self._masking(turned, place)):
            return masking
        if is_affected and not self._roles:
            return (
                "unknown",
                say("fix.victim", place=place, fault=self._fault),
            )
        return "unrelated", say("fix.elsewhere", place=place, fault=self._fault)

    def _counterpart(self) -> SettingEdit | None:
        """The edit of the same setting in the change that is tied to the cause."""
        key = words_in(self._change.key)
        if " " in self._change.key:  # a command that was rewritten is known by what it had become
            rewritten = [tied for tied in self._tied if tied.new == self._change.old and " " in (tied.new or "")]
            if rewritten:
                return rewritten[0]
        names = [(words_in(tied.key), tied) for tied in self._tied]
        return next((tied for name, tied in names if f"_{key}".endswith(f"_{name}") or name.endswith(f"_{key}")), None)

    def _undoing(self) -> Ruling | None:
        change, tied = self._change, self._counterpart()
        if not tied:
            return self._recreating() or self._rolling_back()
        what = say("fix.trigger", change=self._cause.changes[0], fault=self._fault)
        if levers.roles_of(tied, self._case.roles) == ("cosmetic",):
            return None
        role = next(iter(self._roles), "")
        was, now, then = (value or "off" for value in (tied.old, tied.new, change.new))
        if then == was or (tied.old is None and change.new is None):
            return "addresses_cause", say("fix.undoes", key=tied.key, trigger=what, proviso=self._proviso())
        broke, goes = (levers.compared(one, other, milli=role == "cpu") for one, other in ((was, now), (now, then)))
        if (
            change.new is None
            or tied.new is None
            or not broke
            or role == "vlan"
            or (" " in tied.key + was and role != "mtu")
        ):
            return None
        if goes == broke or then == now or (self._direction(role) == broke and role != "rate"):
            return "unknown", say("fix.further", key=tied.key, was=was, now=now, trigger=what)
        is_short = levers.compared(was, then, milli=role == "cpu") == broke
        if is_short and (role in _EXACT or not role):
            return "unknown", say("fix.not_restored", key=tied.key, was=was, trigger=what)
        extent = say("fix.part_way", was=was) if is_short else ""
        return (
            (
                "addresses_cause",
                say("fix.turns_back", key=tied.key, extent=extent, trigger=what, proviso=self._proviso()),
            )
            if goes
            else None
        )

    def _recreating(self) -> Ruling | None:
        """A statement is undone by its opposite, and not by taking it out of a file."""
        ours = _STATEMENT.search(self._change.key) if self._change.new else None
        for theirs in (_STATEMENT.search(tied.key) for tied in self._tied if tied.new) if ours else ():
            is_same = ours and theirs and ours["name"].lower() == theirs["name"].lower()
            if ours and theirs and is_same and bool(ours["drop"]) != bool(theirs["drop"]):
                return "addresses_cause", say(
                    "fix.recreates", statement=theirs[0], fault=self._fault, proviso=self._proviso()
                )
        return None

    def _rolling_back(self) -> Ruling | None:
        old, new = self._change.old or "", self._change.new or ""
        version = re.search(r"\d+(\.\d+){2,}", old)
        for tied in self._cause.changes:
            if version and version[0] in f"{tied.summary} {tied.diff}" and levers.compared(old, new) == "down":
                return "addresses_cause", say("fix.rolls_back", version=version[0], fault=self._fault)
        return None

    def _mending(self, role: str) -> Ruling:
        change = self._change
        if role == "timeout" and _WAITING.search(words_in(" ".join([*change.context[-1:], change.key]))):
            return "masks_symptom", say("fix.waits_longer", fault=self._fault)
        is_tied = any(role in levers.roles_of(tied, self._case.roles) for tied in self._tied)
        if is_tied and role in ("filter", "route"):
            return (
                "unknown",
                say("fix.other_rule", role=role, fault=self._fault),
            )
        return (
            "addresses_cause",
            say("fix.remedy", move=_moved(role, self._direction(role)), fault=self._fault, proviso=self._proviso()),
        )

    def _masking(self, turned: set[Lever], place: str | None = None) -> Ruling | None:
        cause = self._cause
        loop = next((step for step in chain_of(cause, self._assessment) if step.part == "loop"), None)
        calming = {Lever(role="retry", direction="down"), Lever(role="backoff", direction="up")} & turned
        if calming and loop and place in (None, loop.cause_entity) and cause.findings[0].ended is not None:
            return (
                "addresses_cause",
                say("fix.breaks_loop", entity=loop.cause_entity),
            )
        masks = set(self._mechanism.masks) if self._mechanism else set()
        if cause.entity not in self._case.topology.links:
            masks |= {Lever(role="rate", direction="down"), *(Lever(role=role, direction="up") for role in _ROOM)}
        if any(f.nature == "retry" for entity in self._affected for f in self._case.by_entity.get(entity, ())):
            masks |= calming
        if not (masking := sorted(turned & masks, key=lambda lever: lever.role)):
            return None
        move = _moved(masking[0].role, masking[0].direction)
        return (
            "masks_symptom",
            say("fix.masks_at" if place else "fix.masks", move=move, place=place, fault=self._fault),
        )

    def _proviso(self) -> str:
        return "" if self._target else say("fix.proviso", entity=self._cause.entity)


def _title(role: str) -> str:
    return role.upper() if role in ("cpu", "mtu", "vlan", "dns", "bgp", "ospf") else phrase(role.replace("_", " "))


def _moved(role: str, direction: Direction | None) -> str:
    if role in levers.RULES:
        return say(
            "fix.adding" if direction == "up" else "fix.lifting",
            rule=say("fix.discard_route") if role == "route" else phrase(role),
        )
    return say("fix.higher" if direction == "up" else "fix.lower", setting=_title(role))
