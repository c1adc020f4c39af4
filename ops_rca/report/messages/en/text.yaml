# The frame of a result on a terminal, in Markdown and in chat.
version: 1
messages:
  # How a result opens
  opening.confirmed: Confirmed
  opening.suspected: Not confirmed, suspected
  opening.unknown: Cause unknown
  opening.no_incident: No incident
  answer.supported: Supported
  answer.symptom: A symptom, not the cause
  answer.refuted: Refuted
  answer.unknown: Cannot tell
  text.review.all: Every edit addresses the cause; what else it may do was not checked
  text.review.some: "Edits that address the cause: only {count} of {of}"
  text.review.none: No edit is shown to address the cause
  edit.addresses_cause: addresses cause
  edit.masks_symptom: masks symptom
  edit.silences_alert: silences alert
  edit.unrelated: unrelated
  edit.unknown: unknown

  # Labels
  text.since: Since
  text.window: Window
  text.next: Next
  text.if_so: If so
  text.done_when: Done when
  text.look: Look with
  text.incident: Incident
  text.read_as: Read as
  text.why: Why
  text.diagnosis: Diagnosis
  text.edits: Edits

  # Headings
  text.facts: Facts
  text.unmet: Why not confirmed
  text.chain: Chain
  text.chain_from: "Chain from {entity}"
  text.suspected_chain: Suspected chain
  text.path: Affected path
  text.request: One such request
  text.leads: Leads
  text.signals: Signals read
  text.symptom: Symptom
  text.model_words: In the model's own words (not evidence)
  text.ruled_out: Ruled out
  text.conflicts: Conflicts
  text.unknowns: Unknowns
  text.actions: Further actions
  text.notes: Notes
  text.queries: Queries
  text.checks: Checks of the claim, then of the diagnosis

  # Lines
  text.about: "{subject}: {text}"
  text.aside: "{text} ({aside})"
  text.label: "**{label}:** {text}"
  text.tally: "{result}: {count}"
  text.cited: "{text} ({id}, {bearing})"
  text.since.at: "{at:dated}"
  text.since.early: "{at:dated}, {lead:duration} before it was noticed"
  text.from_to: "{start} to {end}"
  text.nothing_to_fix: Nothing to fix here. If users still feel it, name another entity or window
  text.at_step: "{agent}, step {step}"
  text.settle: "To settle it: {step}"
  text.more_unknowns: "The JSON report lists {count} more."
  text.done: "Done when {when}"
  part.trigger: trigger
  part.propagation: propagation
  part.loop: sustaining loop
  part.symptom: symptom
  hop.in: "in {port}"
  hop.out: "out {port}"
  hop.fault: fault
  hop.ends.no_route: no route here
  hop.ends.discarded: discarded here
  hop.ends.loop: sent back from here
  hop.ends.astray: wrongly delivered here
  text.run: "Run {run}"
  text.whole: "The whole diagnosis: ops-rca replay {run}"
  text.spent: "queries: {queries} · rounds: {rounds}"
  text.model: "model calls: {calls}, {tokens:count} tokens, {cost}"
  text.times_in: "times in {zone}"

  # In chat
  card.verdict.confirmed: Cause confirmed
  card.verdict.suspected: Not confirmed
  card.verdict.unknown: Cause unknown
  card.verdict.no_incident: No incident seen
  card.review: Review of the change
  card.missing: Missing for a confirmation
  card.unknowns: Still unknown
  card.evidence: Evidence
  card.statements: "Said by a person: a lead, not evidence"
  card.open: Open the report
  card.everything: all entities
  card.window: "{entity}, {start} to {end} ({zone})"
