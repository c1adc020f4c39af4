version: 1
name: rate_limit
title: rate limit or quota
priority: 8
signs: [rate_limited]
requires:
  - any_of:
      - {check: logged, role: [rate_limited]}
      - {check: shifted, role: [rate_limited]}
refuted_by:
  - {check: precedes, first: {role: [traffic, retries, published, batch], direction: up}, then: {role: rate_limited}}
remedy:
  kind: raise_limit
  operation: Compare the limit that the error names with the usual rate at {entity}; raise it, or slow the caller that uses it up
  verify: no request is turned away
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
