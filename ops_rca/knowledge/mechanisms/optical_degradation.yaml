version: 1
name: optical_degradation
title: optical degradation
priority: 25
signs: [optical_power, optical_alarm]
requires:
  - {check: on_path}
  - any_of:
      - {check: shifted, role: [optical_power]}
      - {check: logged, role: [optical_alarm]}
  - any_of:
      - {check: shifted, role: [link_errors, drops]}
      - {check: logged, role: [link_errors]}
      - {check: repeats, role: [link_down, link_state], times: 2}
remedy:
  kind: replace_optic
  operation: Move traffic off {entity} {port}, then clean or replace the fibre and optics at both ends
  verify: received light recovers and errors stop
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
