version: 1
messages:
  bearing.supports: supports
  bearing.rules_out: rules out
  bearing.undecided: undecided
  chart.lines_a_minute: lines/min
  settle.weak: It moved too little to count. Look at {entity} again if the other leads fail.
  settle.no_route: Check whether {symptom} depends on {entity}; if it does, add that to the topology.
  settle.logs: Read the log and the last change of {entity} around {at:clock}.
  settle.measure: Measure the errors and latency of {entity}, and compare before and after {at:clock}.
  settle.request: Follow one failing request from after {at:clock}, and see whether it fails or waits in {entity}.
  page.outcome.confirmed: Cause confirmed
  page.outcome.suspected: Not confirmed
  page.outcome.unknown: Cause unknown
  page.outcome.no_incident: No incident seen
  page.outcome.supported: Supported
  page.outcome.symptom: A symptom, not the cause
  page.outcome.refuted: Refuted
  page.cannot_tell: Cannot tell
  page.no_failure: No failure seen
  page.asked: Asked
  page.began: Began
  page.window: Window
  page.zone: Times in
  page.alerts: Alerts that started this run
  page.copy: Copy
  page.copied: Copied
  page.copy_summary: Copy a summary for chat
  page.summary: A summary for chat
  page.actions: What to do
  page.then_check: 'Then check:'
  page.look_with: Look with
  page.path: The path
  page.facts: Facts
  page.kind.harm: harm
  page.kind.error: error
  page.kind.state: state
  page.kind.change: change
  page.kind.tied: change
  page.kind.alert: alert
  page.unmet: Why it is not confirmed
  page.unmet_lead: Why the best lead is not confirmed
  page.measure_next: What to measure next
  page.still_unknown: Still unknown
  page.next: 'Next:'
  page.settles: 'To settle it:'
  page.more: '{count} more'
  page.timeline: Timeline
  page.tied: tied to the chain
  page.not_tied: (not tied to the chain)
  page.map.travelled: Where it travelled
  page.map.may_have: Where it may have travelled
  page.map.around: Around it
  page.map.about: Part of the topology, with the symptom at the bottom
  page.role.cause: cause
  page.role.suspect: suspect
  page.role.best_lead: best lead
  page.role.lead: lead
  page.role.unknown: unknown
  page.role.affected: affected
  page.role.symptom: symptom
  page.role.asked: asked about
  page.role.effect: not the cause
  page.role.ruled_out: ruled out
  page.legend.chain: cause to effect
  page.legend.plain: dependency
  page.legend.inferred: inferred dependency
  page.legend.value: measured
  page.legend.baseline: before
  page.legend.limit: limit
  page.legend.onset: onset
  page.legend.gap: no data
  page.legend.change: change
  page.seen_by: as {observer} reports it
  page.chain: Chain from
  page.suspected_chain: Suspected chain from
  page.part.trigger: trigger
  page.part.loop: sustaining loop
  page.part.propagation: spreads
  page.part.symptom: symptom
  page.step: step {number}
  page.request: One such request
  page.requests: One such request, and a normal one
  page.request.normal: Normal
  page.request.failing: Failing
  page.request.affected: Affected
  page.trace: trace
  page.span_failed: failed,
  page.spans_left_out: '{count} shorter spans are left out.'
  page.measured: What was measured
  page.symptom: The symptom
  page.leads: Leads
  page.other_leads: Other leads
  page.conflicts: Sources that disagree
  page.ruled_out: Ruled out
  page.effects: Amiss, but not the cause
  page.model_words: 'The model''s own words, not evidence:'
  page.changes: All {count} changes nearby
  page.statements: 'Said by people: leads, not evidence'
  page.checks: All {count} checks
  page.no_check: No check bears on this.
  page.source.metrics: metrics
  page.source.logs: logs
  page.source.changes: changes
  page.source.topology: topology
  page.source.state: state
  page.source.traces: traces
  page.source.trace: agent run
  page.open_in: Open in {host}
  page.run: run {id}
  page.spent: 'queries: {queries} · {seconds} s'
  page.model_spent: '{calls} model calls, {tokens} tokens, ${cost}'
  page.no_model: no model
  page.claim: Claim
  page.read_as: Read as
  page.evidence: Evidence
  page.review: Review of a change
  page.review.edits: The proposed edits
  page.review.none: The change holds no edit to judge
  page.review.tally: '{what} ({count} of {edits} edits)'
  page.review.incident.confirmed: The incident's cause
  page.review.incident.suspected: The incident's suspected cause
  page.review.incident.unknown: The incident's cause is unknown
  page.review.incident.no_incident: No incident was seen
  page.edit.addresses_cause: addresses the cause
  page.edit.masks_symptom: only masks the symptom
  page.edit.silences_alert: only silences the alert
  page.edit.unrelated: is unrelated
  page.edit.unknown: cannot be judged
