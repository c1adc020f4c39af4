version: 1
name: port_shutdown
title: port shut down
priority: 28
stated: true
signs: [admin_state, admin_down]
requires:
  - {check: on_path}
  - any_of:
      - {check: shifted, role: [admin_state], direction: down}
      - {check: logged, role: [admin_down]}
      - {check: changed, role: [shutdown]}
refuted_by:
  - {check: repeats, role: [link_down, link_state], times: 4}
remedy:
  kind: enable_port
  operation: Enable {entity} {port}
  verify: the link is up and carries traffic
fixes:
  - {role: shutdown, direction: down}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
