#!/bin/sh
# Usage: record.sh RUN_DIR [--baseline S] [--length S] [--settle S]
# Runs one copy of the stack for each line of the plan, in namespaces of its own, which end with it.
here=$(dirname "$0") run=$1 number=0
shift
while read -r steps; do
  number=$((number + 1))
  nice -n -10 unshare --net --pid --uts --fork --mount-proc --kill-child setsid sh -ec '
    [ ! -e /proc/self/autogroup ] || until echo -10 > /proc/self/autogroup; do sleep 1; done
    /usr/bin/python3 -B "$@"' sh "$here/record.py" "$run/copy$number" $steps "$@" &
done < "${PLAN:-$here/plan.txt}"
wait
