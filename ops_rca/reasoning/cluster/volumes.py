"""Why a pod does not get its volume."""

import re

from ops_rca.model.message import Message, said
from ops_rca.reasoning.cluster.selectors import matches, spelt_terms
from ops_rca.reasoning.cluster.trouble import Cause
from ops_rca.reasoning.cluster.view import View, matching, quantity
from ops_rca_connectors.cluster.model import Claim, Event, Pod, Workload

_PROVISIONING = 120  # seconds that a provisioner may take


def unbound_claim(pod: Pod, workload: Workload, text: str, events: tuple[Event, ...], view: View) -> Cause | None:
    """`text` is what the scheduler or the kubelet says."""
    names = [one.name for one in workload.template.references if one.kind == "PersistentVolumeClaim"]
    claims = [claim for name in names if (claim := view.claims.get((pod.namespace, name))) and claim.phase != "Bound"]
    quote = pod.unscheduled.message if pod.unscheduled else ""
    if absent := re.search(r'persistentvolumeclaims? "([^"]+)" not found', text):
        mend = said("cluster.missing.mend", kind="claim", name=absent[1], command=view.edit(workload))
        return Cause("volume_unbound", said("cluster.no_claim", claim=absent[1]), mend, events[:1], quote, (absent[1],))
    if not claims:
        look = view.kubectl(pod.namespace, "describe", "pvc", *names[:3])
        is_taken = re.search(r"Multi-Attach|already (?:used|exclusively)|ReadWriteOncePod", text)
        mend = said("cluster.volume.taken.mend" if is_taken else "cluster.volume.mend", command=look)
        return Cause("volume_unbound", said("cluster.volume", text=text), mend, events[:1], quote, tuple(names))
    claim = claims[0]
    own = view.events_about("PersistentVolumeClaim", claim.namespace, claim.name)
    failures = matching(own, "^(?:ProvisioningFailed|FailedBinding|VolumeMismatch|ClaimLost)")
    if not failures and matching(own, "^(?:External)?Provisioning") and view.now - claim.created < _PROVISIONING:
        return None
    gist = said("cluster.unbound", claim=claim.name, why=_why_unbound(claim, failures, view))
    look = view.kubectl(claim.namespace, "describe", "pvc", claim.name)
    mend = said("cluster.unbound.mend", claim=claim.name, command=view.kubectl("", "get", "storageclass,pv"))
    return Cause("volume_unbound", gist, mend, (*failures[:1], *events[:1]), quote, (claim.name,), look=look)


def _why_unbound(claim: Claim, failures: tuple[Event, ...], view: View) -> Message:
    wanted, volumes = claim.storage_class or "", view.cluster.volumes
    if taken := next((one for one in volumes if one.name == claim.volume and one.claim not in ("", claim.name)), None):
        return said("cluster.unbound.taken", volume=taken.name, claim=taken.claim)
    alike = [one for one in volumes if one.storage_class == wanted]
    if (
        wanted
        and not alike
        and (view.lacks("StorageClass", "", wanted) or matching(failures, "storageclass.*not found"))
    ):
        return said("cluster.unbound.class", name=wanted)
    if free := [one for one in alike if one.phase in ("Available", "")]:
        if not (free := [one for one in free if matches(claim.selector, one.labels)]):
            return said("cluster.unbound.selector", wanted=spelt_terms(claim.selector))
        if not (free := [one for one in free if set(claim.modes) <= set(one.modes)]):
            return said("cluster.unbound.mode", modes=claim.modes)
        largest = max((one.size for one in free), key=quantity)
        if quantity(largest) < quantity(claim.size):
            return said("cluster.unbound.size", size=claim.size, largest=largest)
    elif alike:
        return said("cluster.unbound.all_taken")
    if failures:
        return said("cluster.words", text=failures[0].message)
    return said("cluster.unbound.phase", phase=claim.phase or "Pending", size=claim.size, name=wanted or '""')
