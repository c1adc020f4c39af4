version: 1
name: certificate_expiry
title: expired certificate
priority: 20
signs: [certificate, certificate_errors]
requires:
  - any_of:
      - {check: shifted, role: [certificate]}
      - {check: logged, role: [certificate_errors]}
remedy:
  kind: renew_certificate
  operation: Renew the certificate of {entity} and reload it
  verify: handshakes succeed
  look:
    any: openssl s_client -connect {entity}:443 </dev/null | openssl x509 -noout -subject -enddate
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
