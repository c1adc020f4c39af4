# What the loop says of itself: its progress, and what it could not do.
version: 1
messages:
  loop.round: "Round {number}: {purpose:phrase}{more}"
  loop.more: " (and {count} more)"
  loop.lead: "Lead: {entity}: {reason}"
  loop.gap: "{source}: {reason:phrase}"
  loop.cut_short: "The search was cut short: {why:phrase}."
  loop.cut_short.next: Name an entity or a shorter window, or raise the limit under [budget] in ops-rca.toml.
  loop.not_run: "{call:phrase} was not run: {why:phrase}."
  loop.not_run.next: "Run {call:phrase} yourself, or diagnose again at a terminal and approve it."
  loop.refused: "The guard refused a query of {kind:phrase}: {why:phrase}."
  loop.refused.next: Look at that data yourself, or permit it under [guard] in ops-rca.toml.
  loop.no_journal: "This run is not in the journal: {why:phrase}. Set OPS_RCA_DATA_DIR to a folder that is writable."
  loop.waiting: "Waiting for approval to run {calls}."
  loop.waiting.next: "Run `ops-rca approve {run}` or `ops-rca deny {run}`."
