# Its port still takes connections, and nothing answers on them.
version: 1
name: process_hung
title: hung process
priority: 10
signs: [up, replicas]
requires:
  - {check: shifted, role: [up, replicas]}
  - {check: logged, role: [timeouts]}
refuted_by:
  - {check: logged, phrase: refused}
remedy:
  kind: restart
  operation: Take a stack dump of {place}, then restart it
  verify: it answers its scrape and the timeouts stop
  look:
    any: ps -o pid,stat,wchan:20,cmd -p "$(pgrep -d, -f {entity})"
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
