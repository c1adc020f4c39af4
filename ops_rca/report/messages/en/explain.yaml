# A run's own account of itself.
version: 1
messages:
  why.verdict: "Verdict {verdict:phrase}: {headline}"
  why.stopped: "Stopped after {rounds}, {queries} and {seconds} s, because {why}."
  why.one_round: "{count} round"
  why.rounds: "{count} rounds"
  why.one_query: "{count} query"
  why.queries: "{count} queries"
  why.waits: it waits for approval
  why.failed: "It failed: {message}"
  why.running: It is still running, or was interrupted.
  why.scope: Scope
  why.round: "Round {number}"
  why.ranking: Ranking
  why.more: "More: `{command} --query N`, or `--why-not NAME`."
  why.times_in: "Times are in {zone}."
  why.number: "query {first}"
  why.numbers: "queries {first}-{last}"
  why.so_many: "{count} {outcome}"
  why.because: "why: {reason:phrase}"
  why.narrowed: "narrowed: {reason:phrase}"
  why.not_asked: "not asked: {reason:phrase}"
  why.no_answer: no answer yet
  why.replied: "{call:phrase} replied: {reply}"
  why.paused: "guard: paused at {at} for approval"
  why.approved: "guard: {person} approved it"
  why.denied: "guard: {person} denied it"

  # One query
  why.query: "Query {number}, round {round}: {what}"
  why.asks: "{what} of {subject}, {span}"
  why.steps: "steps {start} to {end}"
  why.any_time: any time
  why.purpose: "Purpose:"
  why.reason: "Reason:"
  why.expected: "Expected:"
  why.guard: "Guard:"
  why.answer: "Answer:"
  why.gap: "Gap:"
  why.in_full: "In full:"
  why.no_ruling: no ruling yet
  why.answered: "{status:phrase}, {size} from {source:phrase}"
  why.record: "{count} record"
  why.records: "{count} records"
  why.lacking: "{entity} is {status:phrase} in {source:phrase}: {reason:phrase}"
  why.everything: everything

  # Why not some other cause
  why.status.confirmed: "{cause} is a confirmed cause."
  why.status.open: "{cause} is still open: neither confirmed nor ruled out."
  why.status.symptom: "{cause} is an effect of something else."
  why.status.refuted: "{cause} was ruled out."
  why.ruled_out: "{cause} was ruled out: {reason}"
  why.score: "Score: {sum}"
  why.unmet: "Unmet: {rule}"
  why.unknown: "Unknown: {summary} Next: {step}"
  why.not_seen: "Not seen: {gap}"
  why.read_by: "Read by queries {numbers}."
  why.run_answer: "The run's answer ({verdict:phrase}): {headline}"
  why.no_candidate: "{name} is no candidate. It is tried wherever there is a finding of: {roles}."
  why.any_kind: any kind
  why.no_data: "{name} was asked about, but no data came back, so it is not ruled out."
  why.nothing_shown: "{name} was asked about, and nothing in the data that came back made it a candidate."
  why.unreached: "{name} is known to the sources, but the search never reached it, so it is not ruled out."
  why.stranger: "Neither the sources nor the catalogue know {name}, so it is not ruled out."
  why.did_you_mean: "Did you mean {names}?"
