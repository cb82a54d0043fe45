# shellcheck shell=bash
# Three nodes, each a set of namespaces with sshd and slurmd, and one ordinary user. The caller is
# process 1 of private namespaces, so no daemon, account or mount outlives it.
# shellcheck disable=SC2154  # common.sh sets $work.

nodes=(node1 node2 node3)
declare -A node_process

# Usage: overlay FOLDER [EXTRA]; changes to the folder stay private, and it shows EXTRA's files too.
overlay() {
    mkdir -p "$work/layers$1"/{upper,work}
    mount --types overlay overlay "$1" \
        --options "lowerdir=$1${2:+:$2},upperdir=$work/layers$1/upper,workdir=$work/layers$1/work"
}

# Usage: on NODE COMMAND...
on() {
    nsenter --target "${node_process[$1]}" --net --mount --uts --ipc "${@:2}"
}

# Usage: as_user COMMANDS; on node1, in a new shell that has the `module` command.
as_user() {
    on node1 setpriv --reuid user --regid users --clear-groups --reset-env \
        timeout --kill-after 5 90 bash -ec "cd; source /usr/share/modules/init/bash; $1" </dev/null
}

wait_for() {
    local deadline=$((SECONDS + 90))
    until "$@" >"$work/output" 2>&1; do
        ((SECONDS < deadline)) || { tail "$work"/*.log "$work/output"; fail "never true: $*"; }
        sleep 0.1
    done
}

add_node() {
    local name=$1 address=192.0.2.${1#node}
    echo "$address $name" >>/etc/hosts
    # UCX tells hosts apart by their boot ids.
    cat /proc/sys/kernel/random/uuid >"$work/$name.id"
    unshare --net --mount --uts --ipc sh -ec "
        hostname $name
        mount --types sysfs sysfs /sys
        mount --types tmpfs none /dev/shm
        mount --bind $work/$name.id /proc/sys/kernel/random/boot_id
        touch $work/$name.ready
        exec sleep infinity" &
    node_process[$name]=$!
    wait_for test -e "$work/$name.ready"
    ip link add "$name" master switch up type veth peer name net netns "${node_process[$name]}"
    on "$name" sh -ec "ip address add $address/24 dev net; ip link set net up; ip link set lo up"
}

start_ssh() {
    local node
    id sshd &>/dev/null || useradd --system --no-log-init sshd
    mkdir /run/sshd
    ssh-keygen -q -t ed25519 -N '' -f /run/sshd.key
    as_user "ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519; cp .ssh/{id_ed25519.pub,authorized_keys}"
    echo "node* $(cat /run/sshd.key.pub)" >/etc/ssh/ssh_known_hosts
    for node in "${nodes[@]}"; do
        on "$node" /usr/sbin/sshd -f /dev/null -h /run/sshd.key -E "$work/sshd.log" -o PidFile=none
    done
}

slurm_is_ready() {
    [[ $(on node1 sinfo --noheader --format '%D %t') == '3 idle' ]]
}

start_slurm() {
    local node daemon
    for daemon in slurmctld slurmd slurmstepd; do
        [[ -e /usr/sbin/$daemon ]] || ln -s $daemon-wlm /usr/sbin/$daemon
    done
    mkdir -p /etc/slurm /run/slurm/{state,node1,node2,node3}
    cat >/etc/slurm/slurm.conf <<END
ClusterName=test
SlurmctldHost=node1
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/%n
TmpFS=/run/slurm/%n
SlurmdPidFile=/run/slurm/%n.pid
SlurmdLogFile=$work/%n.log
SlurmctldLogFile=$work/slurmctld.log
SlurmdParameters=config_overrides
NodeName=node[1-3] CPUs=1
PartitionName=all Nodes=ALL Default=YES
END
    # The nodes see no cgroups, and version 1 of the plugin starts without any.
    echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
    on node1 slurmctld
    for node in "${nodes[@]}"; do
        on "$node" slurmd || { cat "$work/$node.log"; fail "slurmd did not start"; }
    done
    wait_for slurm_is_ready
}

# Usage: start_cluster SERVERS; the folder into which sshd and Slurm are unpacked.
start_cluster() {
    local node
    chmod 755 "$work"
    mkdir "$work/layers"
    mount --types tmpfs none "$work/layers"
    overlay /usr "$1/usr"
    overlay /etc
    mount --types tmpfs --options mode=755 none /run
    echo '127.0.0.1 localhost' >/etc/hosts
    sed -i '/^user:/d' /etc/passwd /etc/shadow
    useradd --no-log-init --gid users --password '*' --shell /bin/bash --home-dir /run/home user
    install -d -o user /run/home{,/.ssh}

    ip link add switch up type bridge
    for node in "${nodes[@]}"; do
        add_node "$node"
    done
    start_ssh
    start_slurm
}
