version: 1
name: bgp_session_down
title: BGP session down
priority: 14
stated: true
signs: [bgp_down, bgp_state]
requires:
  - any_of:
      - {check: shifted, role: [bgp_state]}
      - {check: logged, role: [bgp_down]}
  - {check: overlaps, first: {role: [bgp_down, bgp_state]}}
refuted_by:
  - {check: shifted, role: [link_state, link_down], direction: down}
remedy:
  kind: restore_session
  operation: Restore the BGP session of {entity}; compare its neighbour settings with the peer's
  verify: the session is Established and its routes are back
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
