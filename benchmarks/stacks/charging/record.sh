#!/bin/bash
# Usage: record.sh RUN_DIR. Records each line of the plan on its own copy of the stack, side by side.
set -eu
here=$(dirname "$(realpath "$0")")
mkdir "$1"
# With autogroup scheduling, nice only counts inside a group, so raise the group too (run this under setsid).
if [ -w /proc/self/autogroup ]; then echo -15 >/proc/self/autogroup; fi
copy=0
while read -r line; do
  copy=$((copy + 1))
  # shellcheck disable=SC2086
  nice -n -15 unshare --net --mount --uts --pid --fork --kill-child --mount-proc \
    /usr/bin/python3 -B "$here/record.py" "$1/$copy" $line </dev/null &
  sleep 7
done <"${PLAN:-$here/plan.txt}"
wait
