# What is said of a Kubernetes cluster. A command ends its sentence, so that it can be copied.
version: 1
messages:
  cluster.words: '"{text:quoted}"'
  cluster.run: "Look at `{command}`"
  cluster.services: the services
  cluster.event: 'Event {reason} on {kind} {name} (×{count}): "{text:quoted}"'
  cluster.ready: "{kind} {name} has {ready} of {wanted} pods ready"
  cluster.ready.pod: "{count}; pod {pod}: {text:quoted}"
  cluster.restarted: "{phase}, {restarts} restarts"
  cluster.idle: "{phase}, not ready"
  cluster.ready.quoted: "{count}: {text:quoted}"

  # Scheduling
  cluster.affinity: "no node satisfies its {kind:phrase} rules"
  cluster.affinity.mend: "Relax the {kind:phrase} rules, or add a node that meets them: {command}"
  cluster.too_large: "it requests {asked:listed}, which no node has free"
  cluster.too_large.mend: "Lower its requests, or add a node with room: {command}"
  cluster.refused: 'the scheduler says "{text:quoted}"'
  cluster.no_room.mend: "Add a node that can take it, or change what it asks for: {command}"
  cluster.selector: "no node matches its {kind:phrase} {wanted}"
  cluster.selector.mend: "Correct the {kind:phrase}, or label a node to match: {command}"
  cluster.cordoned: the nodes that could take it are cordoned
  cluster.cordoned.mend: "If their maintenance is over, open them again: {command}"
  cluster.tainted: "the nodes that could take it have the taint {taint}, which it does not tolerate"
  cluster.tainted.mend: "Give it a toleration, or remove the taint: {command}"
  cluster.unheeded: "no scheduler has looked at its pod, which asks for {scheduler}"
  cluster.unheeded.mend: "Start {scheduler}, or correct the pod's schedulerName; see whether it runs: {command}"

  # Volumes
  cluster.no_claim: "its claim {claim} does not exist"
  cluster.volume: 'it cannot get its volume: "{text:quoted}"'
  cluster.volume.mend: "Make the volume available where the pod can run; start from: {command}"
  cluster.volume.taken.mend: "Stop the pod that holds the volume, or roll out with strategy Recreate; see who holds it: {command}"
  cluster.unbound: "its claim {claim} is not bound: {why}"
  cluster.unbound.mend: "Provide a volume that fits, or create {claim} again to fit what there is: {command}"
  cluster.unbound.taken: "volume {volume} belongs to the claim {claim}"
  cluster.unbound.all_taken: every volume of its class is in use
  cluster.unbound.class: "there is no storage class {name}"
  cluster.unbound.selector: "no free volume matches its selector {wanted}"
  cluster.unbound.mode: "no free volume offers the access mode {modes:listed}"
  cluster.unbound.size: "it asks for {size}, and the largest free volume has {largest}"
  cluster.unbound.phase: "it is {phase}, and asks for {size} of class {name}"

  # Admission
  cluster.quota: "ResourceQuota {name} refuses new pods ({text:quoted})"
  cluster.quota.full: "ResourceQuota {name} has no room left for {resource} ({used} of {hard} used)"
  cluster.quota.harms: "{what}, which holds up {victims:listed}"
  cluster.quota.mend: "Raise the quota, or make the workloads fit it: {command}"
  cluster.limit_range: "a LimitRange refuses new pods ({text:quoted})"
  cluster.limit_range.mend: "Widen the LimitRange, or set the workload's resources within it: {command}"
  cluster.not_admitted: 'its pods are refused: "{text:quoted}"'
  cluster.not_admitted.mend: "Mend the check that refuses its pods, or make them pass it: {command}"

  # Starting
  cluster.missing: "it needs the {kind:phrase} {name}, which does not exist"
  cluster.missing.mend: "Create the {kind:phrase} {name}, or correct its name in the workload: {command}"
  cluster.missing_key: "it needs the key {key}, which the {kind} {name} lacks"
  cluster.missing_key.mend: "Correct the key's name in the workload, or add {key}: {command}"
  cluster.image: "it cannot pull {image}: {why}"
  cluster.image.unknown: no such name or tag
  cluster.image.unknown_or_denied: the repository does not exist, or needs credentials
  cluster.image.unreachable: the registry cannot be reached
  cluster.image.denied: the registry denies the pull
  cluster.image.no_secret: "the registry denies the pull, and the pull secret {name} does not exist"
  cluster.image.limited: the registry limits the rate of pulls
  cluster.image.unexplained: the kubelet keeps backing off
  cluster.image.mend: "Set an image that exists: {command}"
  cluster.image.unreachable.mend: "Let the nodes reach the registry; or, if its name is wrong, correct it: {command}"
  cluster.image.denied.mend: "Give it a valid pull secret in imagePullSecrets: {command}"
  cluster.sandbox: 'its pod gets no sandbox: "{text:quoted}"'
  cluster.sandbox.mend: "Mend the container runtime or the network plug-in of its node: {command}"
  cluster.cannot_start: 'its container cannot be started: "{text:quoted}"'
  cluster.cannot_start.mend: "Correct the container's command, mounts or security context: {command}"

  # Running
  cluster.oom: "container {container} is killed at its memory limit of {limit}"
  cluster.oom.unlimited: "container {container} runs out of memory, and has no limit of its own"
  cluster.oom.mend: "Take back what made it need more, or raise the limit: {command}"
  cluster.crash: "container {container} exits with code {code} ({restarts} restarts)"
  cluster.crash.quoted: '{crash}: "{line:quoted}"'
  cluster.crash.logged: 'it logs "{line:quoted}" before it exits'
  cluster.crash.mend: "Fix what its last run says before it exits: {command}"
  cluster.init_waits: "its init container {container} does not finish"
  cluster.init_waits.mend: "Provide what the init container waits for: {command}"
  cluster.probe: "its {kind} probe fails: {why}"
  cluster.probe.port: "it tries port {port}, and the container listens on {ports:listed}"
  cluster.probe.protocol: "it speaks {action}, which port {port} does not"
  cluster.probe.path: "the container does not serve {path}"
  cluster.probe.command: its command does not exist in the image
  cluster.probe.timing: "it allows too little time (delay {delay} s, timeout {timeout} s, {failures} tries {period} s apart)"
  cluster.probe.unexplained: the container runs, and is not ready
  cluster.probe.mend: "Correct the {kind} probe of container {container}: {command}"
  cluster.probe.unwell.mend: "Fix what keeps the program from answering its probe; its log should say: {command}"
  cluster.storage.mend: "Raise its limit of local storage, or make it write less: {command}"

  # Workloads
  cluster.stuck: its rollout has passed its deadline
  cluster.not_ready: its pod does not become ready
  cluster.no_pods: it lacks pods that it wants
  cluster.paused: it is paused, so its latest spec is not rolled out
  cluster.paused.state: "Deployment {name} is paused, and has pods that are not of its latest spec"
  cluster.paused.mend: "Let the rollout go on: {command}"
  cluster.doubt.paused: "Somebody may have paused the rollout of {entity} on purpose."
  cluster.stuck.mend: "Go back to the revision before: {command}"
  cluster.zero: it has no replicas
  cluster.zero.called: "it has no replicas, and is still called by {callers:listed}"
  cluster.zero.state: "{kind} {name} has spec.replicas 0"
  cluster.zero.metric: "{name:series} went from {before} to 0 at {onset:interval}"
  cluster.zero.mend: "Scale it up again: {command}"
  cluster.job: "its Job failed ({reason}): {why}"
  cluster.job.failed: "Job {name} failed: {text:quoted}"
  cluster.job.waits: "{kind} {name} does not complete: {text:quoted}"
  cluster.job.mend: "Fix what its log says, and run it again: {command}"
  cluster.autoscaler: "autoscaler {name} wants more than its maximum of {most} replicas"
  cluster.autoscaler.state: "HorizontalPodAutoscaler {name} is limited: {text:quoted}"
  cluster.autoscaler.mend: "If the load is wanted, raise the maximum: {command}"

  # Nodes
  cluster.evicted: "its pod was evicted from {node}"
  cluster.stranded: "its pod is on {node}, which is not ready"
  cluster.node: "it is {what}"
  cluster.node.harms: "it reports {what}, which takes down pods of {victims:listed}"
  cluster.node.state: "Node {name} reports {what}: {text:quoted}"
  cluster.node.victims: "pods of {victims:listed} fail on {name}, and on no other node"
  cluster.node.mend: "Check the node's kubelet, container runtime, disk and memory; meanwhile move its pods: {command}"

  # Services, addresses and policies
  cluster.service.state: "Service {name}: {what}"
  cluster.selects_none: "its selector {selector} matches no pod"
  cluster.selects_none.mend: "Deploy the workload that belongs behind it, or correct the selector: {command}"
  cluster.selects_other: "its selector {selector} matches no pod; those of {workload} have {labels}"
  cluster.selects_other.mend: "Correct the selector: {command}"
  cluster.target_port: "its port {port} leads to target port {target}, and its pods listen on {ports:listed}"
  cluster.protocol: "its port {port} is {protocol}, and its pods speak {right}"
  cluster.port.mend: "Set its {field} to {value}: {command}"
  cluster.service_port: "it offers port {ports:listed}, and is called on {port} by {callers:listed}"
  cluster.service_port.mend: "Offer port {port} again: {command}"
  cluster.no_service: "there is no Service {name}, though that address is called by {callers:listed}"
  cluster.no_service.alone: "no Service leads to its port {ports:listed}, though every other workload with a port has one"
  cluster.no_service.mend: "Apply its Service again, or make one: {command}"
  cluster.address: "{place} holds {address}, which names no Service"
  cluster.address.meant: "{what}; {right} does"
  cluster.address.outside: "{place} changed from the Service {before} to {address}, which is none"
  cluster.address.port: "{place} holds {address}, and Service {name} offers port {ports:listed}"
  cluster.address.state: "{kind} {name}: {what}"
  cluster.address.mend: "Point {place} at {right}: {command}"
  cluster.address.find: "Create that Service, or point {place} at one that exists: {command}"
  cluster.policy.in: "NetworkPolicy {name} lets no call in from {others:listed}"
  cluster.policy.out: "NetworkPolicy {name} lets no call out to {others:listed}"
  cluster.policy.all: "NetworkPolicy {name} lets no call in"
  cluster.policy.mend: "Allow that traffic: {command}"

  # Harm, health and background
  cluster.harm.outage: it is unavailable
  cluster.harm.unreachable: calls get nowhere
  cluster.harm.rollout: its rollout is stuck, and the old pods still serve
  cluster.harm.partial: some of its pods are unavailable
  cluster.harm.flapping: it serves, but not steadily
  cluster.harm.job: its work is not done
  cluster.harm.needs: "it depends on {entity}"
  cluster.harm.needs.state: "{subject} depends on {entity}, which is in trouble: {what}"
  cluster.healthy: "{count} workloads have their pods ready, and nothing has broken lately; a cluster's state does not show latency or errors"
  cluster.aside.old: "{what}; that has been so for {age:duration}, and is background"
  cluster.aside.unused: "{what}; nothing shows that this matters"
  cluster.aside.unrelated: "{what}; nothing ties that to the symptom"
  cluster.unread: "No object of these kinds was read from the cluster, so nothing is known of them: {kinds}."
  cluster.verify.rollout: "`{command}` succeeds"
  cluster.verify.shown: "`{command}` shows it ready or complete"
  cluster.verify.service: "calls to {name} connect"
  cluster.verify.calls: "the calls of {entity} connect"

  # What keeps a cause from being confirmed, and how to settle it
  cluster.doubt.no_event: Only the objects' state shows it; no Event does, and Events expire after an hour.
  cluster.doubt.no_witness: Only the objects' state shows it; no log or metric shows a call that fails.
  cluster.doubt.no_witness.next: "Add a caller's logs with --logs, or try a call; the setting shows in `{command}`"
  cluster.doubt.scheduler: Nothing says why no scheduler takes the pod.
  cluster.doubt.sandbox: The fault may lie with the node, and not with the workload.
  cluster.doubt.probe: "The probe of {entity} may be right, and the program unwell for a reason that the cluster does not show."
  cluster.doubt.waits: "{entity} may be waiting for something else, in which the cluster shows no fault."
  cluster.doubt.recovered: "{entity} is ready now, and its restarts may be over."
  cluster.doubt.unexposed: "Nothing that was read calls {entity}; it may need no Service."
  cluster.doubt.never_ran: "{entity} has failed since it was installed, so it may not be what changed."
  cluster.doubt.quota: No message says that the quota is what refused it.
  cluster.doubt.unexplained: "Neither a status nor an Event says what holds {entity} up."
  cluster.doubt.callers: "Nothing that was read calls {entity}; it may be off on purpose."
  cluster.doubt.callers.next: Add its likely callers' logs with --logs, or who calls whom with --topology
  cluster.doubt.load: "The state does not show why {entity} has so much to do, or whether anyone suffers."
  cluster.doubt.load.next: Add its latency and traffic with --prometheus or --metrics
  cluster.doubt.idle_node: "No workload is seen to suffer from {entity}."
  cluster.doubt.node: "The node {entity} itself is not seen to report any trouble."
  cluster.doubt.service: "Service {name} may be unused, or its pods may listen on a port that they do not declare."
  cluster.doubt.service.next: "Try a call to {name} from another pod, and look at `{command}`"
  cluster.doubt.address: "{entity} may make no use of {place}."
  cluster.doubt.address.next: "Look for {host} in `{command}`"
  cluster.doubt.policy: "Whether {name} is enforced depends on the network plug-in, and no failed call was seen."
  cluster.doubt.policy.next: Try the call from the caller's pod, or add its logs with --logs
  cluster.doubt.unreached: "Nothing that was read shows that {subject} depends on {entity}."
  cluster.doubt.unreached.next: "Add who calls {entity} with --topology, or the callers' logs with --logs"
  cluster.doubt.serves: "{entity} still has pods that serve, so this may not be what hurts {subject}."
  cluster.doubt.measure: "Add the latency and errors of {entity} with --prometheus, --metrics or --logs"
  cluster.doubt.untied: "No error or metric of {subject} points at {entity}."
  cluster.doubt.untied.next: "Add the logs of {subject} with --logs"
  cluster.doubt.untimely: "The trouble of {entity} did not begin with the symptom."
  cluster.doubt.unfelt: "The metrics of {subject} show no harm."
  cluster.doubt.rival: "{entity} is broken too: {what}."
  cluster.doubt.rival.next: "Name what hurts with --entity, and look at `{command}`"
  cluster.doubt.unread: "Not all that {entity} may depend on was read."
  cluster.doubt.unread.next: Read the cluster's workloads, pods, Services and Events, all together
  cluster.doubt.no_workloads: The objects that were read do not show whether the workloads run.
  cluster.doubt.stale: "The cluster's state is from {taken:dated}, which is not the time of the incident."
  cluster.doubt.stale.next: Use a snapshot from the time of the incident, or add that time's metrics and logs
  cluster.doubt.starting: "No pod of {entities:listed} is ready yet, though nothing is seen to be wrong."
  cluster.doubt.starting.next: "Diagnose again in two minutes, or watch `{command}`"
  cluster.doubt.unseen: "{count} workloads have their pods ready, but a cluster's state does not show latency or errors."
