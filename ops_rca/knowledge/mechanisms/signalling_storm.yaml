version: 1
name: signalling_storm
title: signalling storm
priority: 13
signs: [signalling]
requires:
  - {check: shifted, role: [signalling], direction: up}
  - any_of:
      - {check: logged, role: [overload, signalling]}
      - {check: shifted, role: [overload, availability, errors]}
  - {check: overlaps, first: {role: [signalling]}}
refuted_by:
  - {check: shifted, role: signalling, at: dependency, direction: up}  # then this only passes the storm on
remedy:
  kind: throttle
  operation: Turn on overload control at {entity} and let devices back in by stages
  verify: requests fall to the baseline and the success rate recovers
fixes:
  - {role: rate, direction: down}
  - {role: retry, direction: down}
  - {role: backoff, direction: up}
masks:
  - {role: timeout, direction: up}
