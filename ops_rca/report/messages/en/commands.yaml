# What the commands say beside their results.
version: 1
messages:
  cli.recorded: "Opening {name}, which was recorded from real routers; the engine sees only their telemetry and state."
  cli.simulating: "Simulating {name}; the engine sees only its telemetry."
  cli.no_match: "No run matches in {folder}."
  cli.no_runs: "No run is recorded in {folder}."
  cli.more_runs: "{count} more; raise --limit to see them."
  cli.older_engine: An older engine made this report, so it is shown as it was stored. Diagnose again for today's answer.
  cli.replay_matches: The replay matches the recorded report.
  cli.replay_differs: "The replay differs from the recorded report ({verdict}) in: {fields}."
  cli.unanswered: "This version of ops-rca planned {count} queries that the journal cannot answer."
  cli.agrees: Recorded. The run had said the same.
  cli.disagrees: Recorded. The run had said otherwise.
  cli.scenario: "Run the scenario with: ops-rca eval {folder}"
  cli.saved: "Saved {count} entities to {folder} ({size:count} kB, redacted)."
  cli.same_answer: "The bundle gives the live answer, {live}."
  cli.other_answer: "The bundle does NOT give the live answer. Live: {live}. Offline: {offline}."
  cli.left_out: "Left out for size, and blind in the bundle: {names}. Raise --max-mb to keep them."
  cli.report: "Report: ops-rca diagnose --bundle {folder}"
  cli.fill_in: "Next:   once the cause is known, fill in {file}. Read the files before you share them."
