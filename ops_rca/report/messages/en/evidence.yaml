# Sentences that say exactly what a figure is.
version: 1
messages:
  limit.near: "{roles:titles} came close to the limit: {peak:amount} of {limit:amount}"
  limit.brief: "{roles:titles} peaked at {peak:amount} of {limit:amount}, but only briefly: 95% of the samples are at most {high:amount}"
  limit.changed: "{roles:titles} came closest to the limit at {at:clock}, with {peak:amount} of {limit:amount}; the limit went from {before:amount} to {now:amount} at {changed:clock}"
  limit.since: "from {since:clock} on, {what}"
  conflict.room: "its logs show {roles:titles}, but by its metrics {what}"
  check.changed_after: "{change:edits}, {lag:duration} after the onset"
  net.beyond_usual: "{what}; that is beyond the usual difference between these counters"
  net.averages: "{name:series} on {observer} has averaged {now:amount} since {since:clock}"
  gist.near_limit: "{title} came close to the limit"
  gist.nearly_used_up: "{title} nearly ran out"
  when.partly: "{when}, in {share:percent} of the samples"
  when.averaged: "{when}, averaging {level:amount} since it was noticed"
  shows.dwindled: 'all but stopped logging "{name:short}": {lines:count} such lines from {since:clock}, against {before:count} before, while its other logs go on'
