# shellcheck shell=bash
# Where Slurm's PMIx plugin is built with UCX, slurmstepd copies UCX_TLS and UCX_NET_DEVICES from the
# job to its own environment, and connects to the other nodes through UCX. Debian's is built without,
# so ucx_perftest takes its place, in the environment of a real slurmstepd.
# shellcheck disable=SC2154  # common.sh sets $work and $here.

# From now on, each step on node1 leaves its daemon's environment in $work/daemon.
record_daemons() {
    local major minor
    IFS=' .' read -r _ major minor _ < <(on node1 srun --version)
    capture cc -shared -fPIC -DSLURM_VERSION=$((10#$major << 16 | 10#$minor << 8)) \
        -o /run/daemon_environment.so "$here/daemon_environment.c"
    echo "required /run/daemon_environment.so $work/daemon" >/etc/slurm/plugstack.conf
}

# Usage: observe_step PREFIX; runs srun after those words, and leaves the task's environment in
# $work/task. The daemon's gets what a plugin with UCX would add.
observe_step() {
    rm -f "$work/daemon"
    as_user "$1 srun --mpi=pmix --nodelist node1 -N 1 env -0 2>/dev/null" >"$work/task"
    grep -qz '^LD_PRELOAD=.*libucshim' "$work/task" || fail "the task has no preload"
    grep -qz ^PATH= "$work/daemon" || fail "slurmstepd's environment was not recorded"
    ! grep -qzE '^(LD_PRELOAD|UCX_|UCSHIM_)' "$work/daemon" || fail "slurmstepd has the job's variables"
    sed -znE '/^UCX_(TLS|NET_DEVICES)=/p' "$work/task" >>"$work/daemon"
}

# Usage: as_daemon NODE COMMAND...; in the environment that observe_step recorded.
as_daemon() {
    local variables
    mapfile -d '' variables <"$work/daemon"
    on "$1" timeout 30 env --ignore-environment "${variables[@]}" "${@:2}"
}

node2_listens() {
    [[ -n $(on node2 ss --no-header --listening --tcp "sport = $1") ]]
}

daemons_connect() {
    local port=13337 server status=0
    local perftest=(/usr/bin/ucx_perftest -p "$port" -t tag_lat -n 10 -w 1)
    as_daemon node2 "${perftest[@]}" >"$work/server.log" 2>&1 &
    server=$!
    wait_for node2_listens $port
    as_daemon node1 "${perftest[@]}" node2 >"$work/output" 2>&1 || status=1
    wait $server || status=1
    return $status
}
