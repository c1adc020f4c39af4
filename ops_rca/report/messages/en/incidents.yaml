# The sentences of a report, by their codes. A blank is `{name}`, or `{name:form}` with a form of ops_rca/report/wording.py.
version: 1
messages:
  # Findings
  finding: "{finding:describe}"
  roles: "{roles:titles}"
  phrase: '"{phrase:short}"'
  the_symptom: the symptom
  or: " or "
  comma: ", "
  semicolon: "; "
  more: "{names} and {count} more"
  gist.up: "{title} rose"
  gist.down: "{title} fell"
  gist.lines: "{title} in the logs"
  gist.unusual_lines: unusual lines in the logs
  gist.at_limit: "{title} reached the limit"
  gist.used_up: "{title} ran out"
  gist.chronic: "{title} all through the window"
  gist.stopped_calls: calls to a dependency stopped
  state.link_state.down: the link went down
  state.link_state.up: the link came up
  state.admin_state.down: a port was shut down
  state.admin_state.up: a port was enabled
  state.dark_port.down: the port went dark
  state.dark_port.up: the port began to carry traffic
  state.link_down.up: the link began to lose its carrier
  state.restarts.up: the process restarted
  state.bgp_state.down: a BGP session went down
  state.ospf_state.down: an OSPF adjacency left Full
  state.up.down: process down or not answering
  state.probe.down: probes fail
  state.certificate.down: the certificate expired
  when: "at {onset:interval}"
  when.over: "at {onset:interval}, until {ended:clock}"
  when.always: since the data begins
  seen_by: ", as {observer} reports it"
  share: ", {share:percent} of requests"
  shows.shift: "{gist} from {before:amount} to {level:amount} {when}{share} ({name:series}{seen_by})"
  shows.unnamed: "{gist} from {before:amount} to {level:amount} {when}{seen_by}"
  shows.state: "{gist} {when} ({name:series}{seen_by})"
  shows.chronic: "{title} {when}{share} ({name:series}{seen_by})"
  shows.limit: "{gist} {when}: {level:amount} of {limit:amount} in use ({name:series})"
  shows.vanished: "{name:series} vanished {when} while its other series go on"
  shows.silent: 'stopped logging "{name:short}" at {last:clock} after {lines:count} such lines, while its other logs go on'
  shows.slower: "{route:clipped} slowed from {before:amount} to {level:amount} at {onset:interval} (medians of sampled access lines)"
  requests: requests
  shows.lines: '{observer}logged "{name:quoted}" {times} from {since:clock}, {before}'
  shows.steady_lines: '{observer}logged "{name:quoted}" {times} from {since:clock}, {before}; that is no surge'
  lines.once: once
  lines.times: "{count:count} times"
  lines.before: "against {count:count} before in this window"
  lines.never: never before in this window
  change.name: '{kind:phrase} "{summary:summary}" at {at:clock}'
  change.edits: "{name} ({edits})"
  seconds: "{count:count} s"
  minutes: "{count:count} min"
  hours: "{count:count} h"
  days: "{count:count} days"

  # Checks
  at_several: "{what} at {entities:listed}"
  at_nobody: "{what} (it has no known {place:phrase})"
  change_of: "change of {settings:settings}"
  change_before: change just before the onset
  check.unmeasured: "no complete series measures {what}"
  check.not_up: "{what} did not rise by enough to matter"
  check.not_down: "{what} did not fall by enough to matter"
  check.not_shifted: "{what} did not shift by enough to matter"
  check.logs_incomplete: "the logs are too incomplete to show {what}"
  check.not_logged: "its logs are complete and show no new {what}"
  check.no_limit: "no series gives {roles:titles} together with a limit"
  check.at_limit: "{roles:titles} reached the limit: {peak:amount} of {limit:amount}"
  check.at_lower_limit: "{roles:titles} peaked at {peak:amount} of {limit:amount}, but there are signs of a lower limit: {refusals:titles}"
  check.below_limit: "{roles:titles} stayed below the limit: at most {peak:amount} of {limit:amount}"
  check.no_timing: "nothing shows {what}, so there is no timing to compare"
  check.overlap: "{one:titles} went on for {share:percent} of the time of {other:titles} at {at}"
  check.order_holds: "{one:titles} ({first:interval}) began before {other:titles} at {at} ({then:interval})"
  check.order_fails: "{one:titles} ({first:interval}) began after {other:titles} at {at} ({then:interval})"
  check.order_unknown: "{one:titles} ({first:interval}) cannot be ordered against {other:titles} at {at} ({then:interval})"
  check.not_shown: "nothing shows {roles:titles}"
  check.repeats: "{roles:titles}: {times:count} separate times since {since:clock}"
  check.changed: "{change:edits}, {lead:duration} before the onset"
  check.changes_incomplete: "the change records are too incomplete to show a {what}"
  check.not_changed: "no {what} is recorded"
  check.some_replicas: "{roles:titles} moved only on {label} {values:listed}, and not on the other replicas"
  check.all_replicas: no replica is worse off than the others
  check.climbs: "{finding:describe}, in {steps:count} steps and hardly falling back"
  check.not_climbing: nothing that it holds climbs steadily
  check.not_stated: "no state that was read shows {title:phrase}"
  check.no_stray_address: no error names an address on which nothing listened before
  check.only_named: it has no telemetry, and is known by what its callers say
  check.has_telemetry: it has telemetry of its own
  check.one_end: "{roles:titles} is not measured at both ends of the link"
  check.both_ends: "{roles:titles} is {here:amount} on {port} and {there:amount} on {peer} {peer_port}"
  check.one_size: no probes of two sizes are running
  check.two_sizes: "{large_pass:percent} of {large:count}-byte probes pass, and {small_pass:percent} of {small:count}-byte probes"
  check.steady: "{name:series} is alive and shows no lasting shift for the worse: on average {now:amount} now, {before:amount} before"
  check.serves: its access log goes on, with no more failures than before and no plain slowdown
  path.holds: "{place} is on the affected path: {reason}"
  path.fails: "{place} is off the affected path: {reason}"
  path.unknown: "{place} may or may not be on the affected path: {reason}"
  path.no_ports: the topology names none of its ports
  path.carries: it carries traffic
  path.no_traffic_seen: no traffic is seen on it
  path.no_link: it is on no link of the topology
  path.off_route: "it is not on a route from {subject}"
  path.no_counter: no counter shows whether it carries traffic
  path.idle: it carried no traffic, before or since
  path.on_route: "it is on the route from {subject} and carries traffic"
  query.of: "{kind:phrase} of {entities:listed}"
  query.change: "changes of {entity} at {at:iso}"
  query.links: "links of {entity} in the topology"
  query.state: "state of {entity}"
  query.probes: "probe success of {entity}"
  query.route: "route {route} in the topology"

  # Conflicts
  conflict.clock_ahead: "the logs' clock seems about {hours:count} h ahead of the metrics', so the logs were not used"
  conflict.clock_behind: "the logs' clock seems about {hours:count} h behind the metrics', so the logs were not used"
  conflict.unmirrored: "its logs show {roles:titles}, but its metrics show no such shift"
  conflict.setting: "a change set its {roles:titles} to {value}, but its metrics never show that value"

  # The six rules
  rule.no_symptom: The symptom itself is not seen in the data.
  rule.no_chain: "No chain of evidence carries enough of the harm from {entity} to the symptom."
  rule.guessed_edge: "Nothing declares or shows that {effect} depends on {cause}."
  rule.late: "{cause} shows trouble only after {effect} does."
  rule.conflict: "Two sources disagree at {entity}."
  rule.rivals: "{entities:listed} could be the cause as well."
  rule.unobserved: "{entity} could equally explain it, and is not fully observed."
  rule.itself_unobserved: "{entity} has no telemetry: only others speak of it."
  rule.edge: "If the topology lacks an edge between {origin} and {entity}, or has it the wrong way round, {entity} could be the cause."
  rule.unlisted_port: "Traffic left {entity} {port}, which the topology lacks."
  rule.clock: "Only the order in time tells {origin} from {entity}, and their clocks could differ by more."
  rule.either_side: "The errors lie between {origin} and {entity}, and no change shows which side is wrong."
  rule.other_change: "{entity}, which {origin} depends on, changed just as the harm began too."
  rule.changed_sibling: "{entity} shares a dependency with {origin}, and has behaved differently since it changed just then."
  rule.outward: "{entity} waits for something that is not identified."
  rule.whose_certificate: "The certificate that {entity} refuses may be a peer's, and the error names none."
  rule.unknown_sender: "The load on {entity} rose, and none of its known users shows sending it."
  rule.unknown_holder: "More locks or connections are held at {entity}, and nothing shows which of its users holds them."
  rule.no_baseline: "The data holds no healthy time, so nothing shows where the harm began."
  rule.cut_short: The search was cut short, so a rival may be unread.
  rule.guessed_role: "What {metric} means at {entity} is guessed from its name, and only timing supports it; state its role in a role file."
  rule.one_source: "Only one kind of source, or one witness, shows the fault at {entity}; it takes two of metrics, logs, traces, changes and state."

  # The chain
  place.port: "{entity} {port}"
  place.only: "{place} (only {label} {values:listed})"
  naming: "{what} at {place}"
  naming.quoted: '{what} at {place}: "{line:short}"'
  naming.changed: '{what} at {place}, after the {kind:phrase} "{summary:summary}"'
  naming.stated: "{what} at {place}: {finding:gist}"
  naming.fault: "a fault at {place}"
  headline.behind: "{missing}; the evidence ends at {entity} ({what:phrase})"
  naming.apart: "; and, separately, "
  step: "{place}: {what}"
  way.calls: "{effect} depends on {cause}{through}"
  way.runs_on: "{effect} runs on {cause}"
  way.link: "{cause} is on a network path of {effect}{through}"
  way.feeds: "{cause} sends {effect} its work, or takes it from there"
  way.demand: "the load on {effect} comes from {cause}"
  way.guessed: "no topology joins {cause} and {effect}"
  way.through: " by way of {hops:listed}"
  way.first: "{way}, and {cause} came first ({first:interval}, then {then:interval})"
  way.together: "{way}, and {cause} may have come first ({first:interval}, then {then:interval})"
  way.always: "{way}"

  # Where each entity stands
  standing.weak: "{finding:gist}, but too little to count"
  standing.seen: "{finding:gist} at {at:clock}"
  standing.effect: "{what}, as an effect of {causes:listed}"
  standing.route: "{what}, with a route to the symptom"
  standing.small: "{what}, but that is too small to account for the symptom"
  standing.ended: "{what}, but it ended at {ended:clock} while the symptom went on"
  standing.late: "{what}, after the symptom began"
  standing.no_route: "{what}, but no route leads from that to the symptom"
  out.off_path: "{finding:gist}, but {route}"
  out.mechanism: "{title:phrase} is not the cause: {why}"
  out.effect: "what it shows is an effect of {causes:listed}"
  out.change: "{change:change}: neither its content nor its effect ties it to the chain"
  quiet.one: "no harm found{where} ({names:listed} is alive and normal)"
  quiet.several: "no harm found{where} ({names:listed} are alive and normal)"
  quiet.log: its access log
  quiet.where: " at {entity}"

  # Facts
  fact.scope: "{what}; only {scope:listed}"
  fact.access: "about {share:percent} of the requests in its access log failed since it was noticed ({statuses:listed}){scope}"
  fact.routes: "; only {routes:listed}"
  fact.holder: "the lock is held by process {number}"
  fact.holder.last: 'the lock is held by process {number}, which last logged "{line:short}"'
  fact.sum: "{count} series of {metric}"
  fact.change: "{change:edits}"
  fact.earlier: "an earlier episode of harm ran from about {start:clock} to {end:clock}"

  # Actions
  action.rollback: 'Roll back the {kind:phrase} "{summary:summary}" on {entity}'
  action.recovers: "{entity} returns to its baseline"
  action.loop: "Cap or pause the retries of {entity}, which keep the load on {loaded} up"
  action.loop.verify: its retries fall and stay low
  action.inspect: "Inspect {entity}, starting from {roles:titles} at {at:clock} UTC"
  action.inspect_line: 'Fix the error that {entity} has had since {at:clock} UTC: "{line:short}"'
  action.revive: "Check that {place} is running and answers; if not, save its last log lines and restart it"
  action.measured: the new data is in; then diagnose again

  # What is not known: each has a summary and a next step
  unknown.failed: "{source:phrase} failed, so {kind:phrase} are missing: {reason:phrase}."
  unknown.failed.next: "Restore {source:phrase} or its login."
  unknown.stranger: "No source knows {entity} in this window."
  unknown.stranger.next: Check the name and the time; `ops-rca doctor` lists what is seen.
  unknown.misspelt: "No source knows {entity} in this window."
  unknown.misspelt.next: "Did you mean {names:either}?"
  unknown.no_baseline: There is no baseline to compare with.
  unknown.no_baseline.next: Include at least two healthy minutes before the incident.
  unknown.unmeasured: "No live signal measures the symptom at {entity}."
  unknown.unmeasured.next: "Export the latency and errors of {entity}, or name an entity that has them."
  unknown.unmeasured_fleet: No live signal measures the symptom.
  unknown.unmeasured_fleet.next: Export the latency and errors of the services, or name an entity that has them.
  unknown.unread: "{entity} was not read within the budget, {consequence}."
  unknown.unread.next: "Diagnose {entity} itself."
  unknown.blind: "{entity} is not fully observed ({lacks}), {consequence}."
  unknown.blind.next: "Look at {entity} directly (errors, retries, latency, last change), and restore its telemetry."
  unknown.blind_device: "{entity} is not fully observed ({lacks}), {consequence}."
  unknown.blind_device.next: "Read the interface counters, MTU, filters and last change on {entity}, and restore its telemetry."
  unknown.named: "{entity} has no telemetry, and the errors of {observer} point at it."
  unknown.named.next: "Call {entity} from where {observer} runs, and ask its owners or look at its status page."
  unknown.conflict: "Sources disagree at {entity}: {what}."
  unknown.conflict.next: "Check {entity} directly to see which source is right."
  unknown.edge: "{entity} has trouble that {origin} does not explain, and the topology may lack an edge between them."
  unknown.edge.next: "Check whether {origin} and {entity} call each other, and which way; add that to the topology."
  unknown.unlisted_port: "Traffic left {entity} {port}, which the topology lacks; the cause may lie behind it."
  unknown.unlisted_port.next: "Check what {port} of {entity} leads to, and add that link to the topology."
  unknown.clock: "Only the order in time says whether {origin} or {entity} set the other off."
  unknown.clock.next: "Compare the clocks of {origin} and {entity}; or briefly pause the retries or the extra load, and see whether both recover."
  unknown.either_side: "The errors lie between {origin} and {entity}, and either side may be wrong."
  unknown.either_side.next: "Compare the address, credentials and limits that {origin} and {entity} have for each other."
  unknown.other_change: "Both {origin} and {entity} changed just before the harm, and only timing ties either change."
  unknown.other_change.next: "Undo one of the two changes, and see whether the harm ends."
  unknown.changed_sibling: "Nothing changed at {origin}, but {entity}, which shares a dependency with it, changed just before."
  unknown.changed_sibling.next: "See whether {origin} reads what {entity} writes; if so, undo that change."
  unknown.outward: "{entity} waits for something that is not identified."
  unknown.outward.next: "See what {entity} is connected to while a request hangs, and add that to the topology."
  unknown.whose_certificate: "The certificate that {entity} refuses may be a peer's, and the error names none."
  unknown.whose_certificate.next: "Check the dates of the certificate of {entity}, and of each server that it calls."
  unknown.unknown_holder: "More locks or connections are held at {entity}, and nothing shows which of its users holds them."
  unknown.unknown_holder.next: "List the open transactions and connections of {entity} by client, the oldest first."
  unknown.unknown_sender: "The load on {entity} rose, and none of its known users shows sending it."
  unknown.unknown_sender.next: "List the clients of {entity} by their number of requests, and add any new one to the topology."
  unknown.guessed_edge: "Nothing declares or shows that {origin} depends on {entity}."
  unknown.guessed_edge.next: "Check that {origin} uses {entity}, and say so with --topology."
  unknown.one_source: "No second kind of source shows the fault at {entity}."
  unknown.one_source.next: "Read the {kinds:phrases} of {entity} around {at:clock} UTC."
  unknown.one_state: "No second kind of source shows the fault at {entity}, or since when it is so."
  unknown.one_state.next: "Check it on {entity}, or diagnose again with its {kinds:phrases}."
  unknown.undecided: "Whether this is {title:phrase} at {entity} is undecided: {what}."
  unknown.undecided.next: "Check that on {place} directly, and record it for next time."
  unknown.rival: "The data does not separate {origin} from {entity}."
  unknown.rival.next: "Trace one failing request through {origin} and {entity}, from {at:clock} UTC."
  unknown.no_lead: The data does not single out a cause.
  unknown.no_lead.next: "Trace one failing request through {entity} to see where it goes wrong."
  unknown.further: "There are further blind spots: {entities:listed}."
  unknown.further.next: Run `ops-rca doctor` to list them all.
  unknown.entity_limit: "The search reached its limit of {limit:count} entities, and others went unread."
  unknown.entity_limit.next: Name an entity nearer to the fault, or raise `entities` under [budget] in ops-rca.toml.
  unknown.incomplete: "{source:phrase} gave incomplete {kind:phrase}{whose}: {reason:phrase}."
  unknown.incomplete.next: "Mend that in {source:phrase}, or narrow the window."
  unknown.incomplete_topology: "{source:phrase} gave incomplete {kind:phrase}{whose}: {reason:phrase}."
  unknown.incomplete_topology.next: Say who depends on whom with --topology.
  unknown.no_metrics: There are no metrics for this window.
  unknown.no_metrics.next: Connect metrics with --prometheus or --metrics.
  unknown.no_logs: There are no logs for this window.
  unknown.no_logs.next: Connect logs with --elasticsearch or --logs.
  unknown.no_changes: There are no changes for this window.
  unknown.no_changes.next: Give the deploy and configuration records with --changes.
  unknown.no_topology: There is no topology for this window.
  unknown.no_topology.next: Say who depends on whom with --topology.
  whose: " of {entities:listed}"
  the_system: the system
  may_be_the_cause: and may be the cause
  nothing_is_known: so a fault there could go unseen
  lacks.source: "no {kind:phrase}"
  lacks.part: "its {kind:phrase} are incomplete ({reason:phrase})"
  lacks.gaps: gaps
  lacks.since: "{what} from {start:clock}"
  lacks.between: "{what} from {start:clock} until {end:clock}"
  hole.scrape_fails: its scrape is failing
  hole.metrics_stop: its metrics stop
  hole.frozen: its metrics are frozen at their last values
  hole.logs_stop: its logs stop

  # Notes
  note.short_baseline: "The baseline has only {count} samples: too few to tell a shift from a rare spike."
  note.bad_days: "The symptom also appeared at these hours {days} days ago."
  note.routine: "Shifts at {entities:listed} also happen at these hours on earlier days, and were set aside."
  note.statement: '{author} said "{text:clipped}": used as a lead, not as evidence.'
  note.a_person: A person
