#!/bin/sh
# Runs a command with a one-node Slurm of its own, in the working folder. Start it as root, under
# `unshare -n`.
set -eu

here=$PWD/slurm
node=$(hostname -s)
mkdir -p "$here/state" "$here/spool"
ip link set lo up
# With no other address, the resolver takes the machine to have no IPv4.
ip address add 127.0.0.2/8 dev lo

export SLURM_CONF="$here/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$here/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
StateSaveLocation=$here/state
SlurmdSpoolDir=$here/spool
SlurmctldPidFile=$here/slurmctld.pid
SlurmdPidFile=$here/slurmd.pid
NodeName=$node NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=$node Default=YES State=UP
END

await() {
    for _ in $(seq 600); do
        "$@" >/dev/null 2>&1 && return 0
        sleep 0.1
    done
    cat "$here"/*.log >&2
    return 1
}

is_idle() {
    [ "$(sinfo -h -o %t)" = idle ]
}

daemons=
trap 'kill $daemons; wait' EXIT
(umask 077 && head -c 128 /dev/urandom >"$here/munge.key")
munged -F -f --key-file="$here/munge.key" --socket="$here/munge.socket" --pid-file="$here/munged.pid" \
    --seed-file="$here/munge.seed" >"$here/munged.log" 2>&1 &
daemons=$!
await test -S "$here/munge.socket"
slurmctld -D >"$here/slurmctld.log" 2>&1 &
daemons="$! $daemons"
slurmd -D >"$here/slurmd.log" 2>&1 &
daemons="$! $daemons"
await is_idle
"$@"
