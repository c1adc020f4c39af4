version: 1
name: mtu_mismatch
title: MTU mismatch
priority: 30
stated: true
signs: [mtu, too_big]
requires:
  - {check: on_path}
  - any_of:
      - {check: differs_across_link, role: mtu}
      - {check: shifted, role: [mtu], direction: down}
      - {check: shifted, role: [too_big]}
      - {check: logged, role: [too_big]}
  - any_of:
      - {check: size_dependent}
      - {check: shifted, role: [too_big, drops, link_errors]}
      - {check: shifted, role: [too_big, drops, link_errors], at: link_peer}
      - {check: logged, role: [too_big]}
remedy:
  kind: restore_mtu
  operation: Set the MTU of {entity} {port} to that of the rest of the path
  verify: large probes pass, with don't-fragment set
fixes:
  - {role: mtu, direction: up}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
