#!/bin/bash
# usage: record.sh DEPS_DIR RUN_DIR. Runs one copy of the stack for each line of the plan.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
deps=$(realpath "$1")
run=$(realpath "$2")

if [[ ${3:-} == --inside ]]; then
  shift 3
  echo $$ >"$CGROUP/cgroup.procs"
  mount -t tmpfs -o mode=755 srv /srv
  mkdir /srv/{claims,deps,out,state,stubs}
  mount --bind "$here" /srv/claims
  mount --bind "$deps" /srv/deps
  mount --bind "$run" /srv/out
  mount -t tmpfs -o size=2g,mode=755 state /srv/state
  export PYTHONPATH=/srv/deps/python:/srv/stubs NODE_PATH=/srv/deps/node_modules
  cd /srv/claims
  /usr/bin/python3 -m grpc_tools.protoc -I app --python_out=/srv/stubs --grpc_python_out=/srv/stubs claims.proto
  exec env -i PATH="$PATH" PYTHONPATH="$PYTHONPATH" NODE_PATH="$NODE_PATH" CGROUP="$CGROUP" TIMES="${TIMES:-150 62 10}" \
    /usr/bin/python3 -B record.py "$@"
fi

mkdir "$run"
group=/sys/fs/cgroup/cpu/claims-$$
mkdir "$group"
echo 90000 >"$group/cpu.shares"
echo 130000 >"$group/cpu.cfs_quota_us"
trap 'kill -KILL $(jobs -p) 2>/dev/null || true; sleep 3; find "$group" -depth -type d -delete' EXIT
copy=0
while read -ra steps; do
  copy=$((copy + 1))
  mkdir "$run/$copy" "$group/$copy"
  CGROUP=$group/$copy unshare --net --mount --uts --ipc --pid --mount-proc --kill-child \
    "$here/record.sh" "$deps" "$run/$copy" --inside "${steps[@]}" </dev/null >"$run/$copy/recorder.log" 2>&1 &
  sleep 14
done <"${PLAN:-$here/plan.txt}"
wait
