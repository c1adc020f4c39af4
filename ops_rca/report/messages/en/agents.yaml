# The report on a failed agent run.
version: 1
messages:
  agent.no_result.next: Make sure that the run can be restarted at each step, with one message to a node.
  agent.recurs: Every re-run failed, so the fault recurs or lies in the input.
  agent.disagree: The re-runs do not agree on one step.
  agent.disagree.next: Fix the seed, temperature and tool results of the agents, and trace again.
  agent.unlinked.next: Have agents cite their sources as [step N].
  agent.unproven: No re-run and no contradiction that reaches the answer proves one step to be the source.
  agent.failure: the failure
  agent.step: "step {step} ({owner})"
  agent.result: "step {step} ({owner}'s {tool} result)"
  agent.steps: "steps {steps}"
  agent.quote: "[step {step}] {text}"
  agent.sign: "Step {step} {what:phrase}"
  agent.headline: "{step} {what}."
  agent.by_rerun: "is where the run went wrong: it succeeds when that step is done again"
  agent.no_source: "No step is shown to be the source. The first to read is {step}."
  agent.answer: "The run's last answer is at step {step}"
  agent.corrected: "With step {step} corrected, the task succeeded {good} times and failed {bad}"
  agent.again: "Run again from step {step}, the task succeeded {good} times and failed {bad}"
  agent.via.call: "Step {target} answers the call of step {source}"
  agent.via.citation: "Step {target} cites step {source}"
  agent.via.result: "Step {target} follows the result of step {source}"
  agent.via.omission: "Step {target} goes without the finding left out of step {source}"
  agent.via.value: "Step {target} takes {value} from step {source}"
  agent.quotation: "The model's quotation is in step {step}"
  agent.no_sign: "Step {step} shows no sign of its own"
  agent.onward: "The path goes on through steps {steps}"
  agent.by_place: a lead only by its place in the run
  agent.cleared: "Re-runs that keep step {step} succeed"
  agent.untested: "Whether the run would have succeeded without step {step} is untested."
  agent.untested.next: "Correct step {step} and run on from there, or call ops_rca.trace with a rerun."
  agent.no_result: "Some re-runs gave no result: {why:phrase}."
  agent.recurs.next: "Check the task, prompts and tools behind step {step}, correct one, and trace again."
  agent.unlinked: "No citation, call or value links step {step} to the answer at step {answer}."
  agent.compare: "Compare step {step} with the same step of a re-run"
  agent.verify: "the task succeeds when run again from step {step}"
  agent.fix.contradiction: Have the agent copy figures from its tool results, and check them before it passes them on
  agent.fix.conflict: Have the agent cite the step that a figure comes from, and stop when two figures disagree
  agent.fix.dropped_finding: Make the finding part of the hand-over, and have the next agent stop when it is missing
  agent.fix.stale_data: Fetch the data afresh, and reject results that are too old
  agent.fix.empty_as_fact: Have the agent retry or say so when a tool returns nothing
  agent.fix.miscount: Count in code, not in the model
  agent.settle: "Correct step {step} and run on from there."
