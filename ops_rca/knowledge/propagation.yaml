# How harm crosses each kind of edge: the nature of a finding at the cause, and what it can explain at the effect.
# A finding's nature is its role's `harm`, or else its flow.
version: 1
edges:
  # From what an entity uses. Kinds convert: slowness becomes timeouts, and errors become backlog.
  calls:
    fault: [failure, delay, backlog, stall, loss, retry]
    failure: [failure, delay, backlog, stall, loss, retry]
    delay: [failure, delay, backlog, stall, loss, retry]
    resource: [failure, delay, backlog, stall, retry]
    demand: [failure, delay, backlog, stall, retry]
    backlog: [backlog]
    stall: [stall, backlog]
    other: [stall]  # only between two series that have no role
  # From where it runs.
  runs_on:
    fault: [failure, delay, backlog, stall, loss, retry]
    failure: [failure, delay, backlog, stall, retry]
    resource: [failure, delay, backlog, retry]
  # From a device on the way.
  link:
    fault: [failure, delay, backlog, stall, loss, retry]
    loss: [failure, delay, backlog, stall, loss, retry]
  # From whoever should drain a queue, or feed an entity its work.
  feeds:
    fault: [backlog, stall]
    failure: [backlog, stall]
    delay: [backlog]
    stall: [backlog, stall]
    retry: [backlog]
    quiet: [backlog]
