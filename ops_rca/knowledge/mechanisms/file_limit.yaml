version: 1
name: file_limit
title: file-descriptor limit
priority: 23
signs: [open_files, file_limit, exhausted]
requires:
  - any_of:
      - {check: near_limit, role: open_files}
      - {check: logged, phrase: too many open files}
      - {check: logged, phrase: EMFILE}
refuted_by:
  - {check: logged, phrase: table full}
remedy:
  kind: raise_limit
  operation: Raise the limit of open files of {place}; if their number keeps climbing, find what it fails to close
  verify: it accepts connections, and its open files level off below the limit
  look:
    any: pid=$(pgrep -of {entity}); prlimit --nofile --pid $pid; ls /proc/$pid/fd | wc -l
fixes:
  - {role: files, direction: up}
masks:
  - {role: timeout, direction: up}
  - {role: retry, direction: up}
