#!/bin/bash
# usage: record.sh RUN_DIR. Plays each line of plan.txt on its own copy of the stack, in its own namespaces.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
mkdir "$1"
run=$(realpath "$1")
mkdir "$run/src" && cp -r "$here/app" "$run/src/hotel"
GO111MODULE=off GOPATH="$run:/usr/share/gocode" CGO_ENABLED=0 go build -trimpath -o "$run/app" hotel
copy=0
while read -r line; do
  copy=$((copy + 1))
  # shellcheck disable=SC2086
  nice -n -10 unshare --net --mount --uts --pid --fork --kill-child --mount-proc \
    python3 -B "$here/record.py" "$run" "$copy" $line </dev/null &
done <"${PLAN:-$here/plan.txt}"
wait
