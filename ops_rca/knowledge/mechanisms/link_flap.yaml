version: 1
name: link_flap
title: flapping link
priority: 20
stated: true
signs: [link_down, link_state]
requires:
  - {check: on_path}
  - {check: repeats, role: [link_down, link_state], times: 3}
  - {check: overlaps, first: {role: [link_down, link_state]}}
remedy:
  kind: repair_link
  operation: Move traffic off {entity} {port}, then check its cable, optics and far end
  verify: the link stays up and probes pass
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
