# What is said when a run's evidence is measured again, and the list of runs.
version: 1
messages:
  again.draining: The cause is gone, but the symptom goes on. It may be draining, or have a second cause.
  again.goes_on: The symptom goes on.
  again.may_return: The symptom is gone, but its cause is still there, so it may come back.
  again.cause_only: The cause is still there, and the symptom could not be measured.
  again.chain: A part of the chain is still abnormal.
  again.no_symptom: The run holds no measurement of the symptom that could be taken again.
  again.unmeasured: Nothing that could be measured is abnormal, but some findings could not be measured.
  again.all_gone: The symptom and its cause are gone.
  again.symptom_gone: The symptom is gone. No cause was measured.
  again.no_newer: This data is no newer than what the diagnosis read.
  again.replaced: "{name:series} has ended, and another series took its place"
  again.ended: "that series of {metric} has ended, while the others go on"
  again.no_samples: "{metric} has no recent samples"
  again.level: "{name:series} is at {now}; it was {then} in the incident and {usual} before"
  again.no_request: no such request was logged lately
  again.timings: "such requests take {now}; they took {then} in the incident"
  again.no_logs: 'the logs could not be read for "{line}"'
  again.logged: '"{line}" was logged {count:count} times in {within:duration}, {last}'
  again.last: "last at {at:clock}"
  again.never: never
  again.measured: "Run {run}, measured again from {start} to {end}."
  again.opening.recovered: Recovered.
  again.opening.cause_remains: Not fixed.
  again.opening.still_present: Not recovered.
  again.opening.unknown: Recovery unknown.
  again.state.present: present
  again.state.gone: gone
  again.state.unknown: unknown
  again.part.symptom: symptom
  again.part.cause: cause
  again.part.chain: chain
  again.part.lead: lead
  history.columns: RUN STARTED VERDICT CAUSE TITLE
  history.right: right
  history.true: "true: {cause}"
  history.no_incident: no incident
