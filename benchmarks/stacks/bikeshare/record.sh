#!/bin/sh
# Run record.py in its own namespaces, ahead of the machine's other work.
# Where the scheduler groups processes by session, the group needs the priority too.
exec nice -n -10 unshare --net --pid --fork --mount-proc --kill-child setsid sh -ec '
  [ ! -e /proc/self/autogroup ] || echo -10 > /proc/self/autogroup
  ip link set lo up
  /usr/bin/python3 -B "$@"' sh "$(dirname "$0")/record.py" "$@"
