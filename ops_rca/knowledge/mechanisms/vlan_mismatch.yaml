version: 1
name: vlan_mismatch
title: VLAN mismatch
priority: 22
signs: [vlan, vlan_errors, drops]
requires:
  - {check: on_path}
  - any_of:
      - {check: shifted, role: [vlan, vlan_errors]}
      - {check: logged, role: [vlan_errors]}
      - {check: changed, role: [vlan]}
remedy:
  kind: restore_vlan
  operation: Make the VLANs of {entity} {port} match its far end
  verify: discards stop at both ends
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
