# The numbers that the reasoning uses. `ops-rca explain` prints each term of a ranking, and
# benchmarks/leave_one_out.py shows what each is worth on a system that had no say in choosing it.
version: 1

# An origin's score is the sum of these terms, each times its weight. Sizes are in doublings.
terms:
  harm: 1.0  # latency, errors or backlog that nothing else explains
  cause: 1.0  # a state or an error that can only be its own
  resource: 1.0  # a resource's rise, against that resource's scale in the fleet
  silence: 1.0  # work that no longer happens
  demand: 1.0  # load that it makes for others
  change: 0.5  # a tied change, times its own harm
  share: 6.0  # the share of the symptom that ends here
  explains: 2.0  # the share of everyone else's harm that ends here
  unusual: 0.25  # whatever else moved there
  unrelated: -0.6  # times the rest, if nothing joins it to the symptom

thresholds:
  # Time, in seconds
  slack: 30  # by which a cause may show after its effect
  skew: 300  # by which two clocks may differ
  change_lead: 30  # from a change to the harm that begins with it, or else
  change_lead_steps: 6  # this many samples,
  rollout: 600  # but no more than this, which is also how long a change may take to restart its entity
  lead: 300  # by which a finding may come before the episode and count in full
  felt_delay: 0.05  # added to a request, from which users are harmed
  timeout: 0.5  # added to a call, from which it can make its callers fail

  # Conservation
  fan_out: 3  # how many times a cause's size may grow on the way to its effect
  queueing: 100  # the same, for a delay that is grave in itself
  reach: 0.75  # doublings less, each time an entity handles half as many requests as the symptom's
  grave: 3  # doublings
  felt: 2  # doublings, from which harm at another entity keeps a window from being quiet
  harmed: 1.3  # doublings, from which an entity is harmed
  lasts: 0.5  # of its effect's time, for which a cause must go on
  weak: 0.5  # what is left of a finding that is not significant, or of a cause behind a healthy entity
  own_lines: 0.75  # of an entity's harm, the most that its log lines alone can claim from a sick dependency
  faint: 0.2  # what is left of a cause that is out of time, or is only a hint
  plain_errors: 0.3  # of an entity's lines, from which errors with no baseline are harm

  # The verdict
  most: 0.5  # of a harm, to count as its explanation
  rival_share: 0.2  # of the symptom, from which a second origin has to be settled
  rival_score: 0.6  # of the leader's score, likewise
  clear_lead: 1.3  # times the next score, to be suspected
  suspect: 3.5  # the least score of a suspect
  idle_port: 1000  # bytes a second; keep-alives stay below it
  standby: 1000  # times less than the busiest link, for a link that stands by
  well_below: 0.7  # of a limit, under which use is clearly short of it
  probes_pass: 0.85
  probes_differ: 0.25
  frame_header: 24  # bytes that a device may count into its MTU, or not
