# shellcheck shell=bash
# What the scripts here share, beyond the helpers of test/stock.
# shellcheck source=test/stock/common.sh
source "${0%/*}/../stock/common.sh"

# Usage: runs_job_under COMMAND; an installed `ucshim`.
runs_job_under() {
    step "an MPI job under $1"
    capture mpicc.mpich -o "$work/exchange" "$source_root/test/stock/consumer/exchange.c"
    run UCSHIM_STATS=y "$1" run --transport udp --all-traffic \
        mpiexec.mpich -hosts 127.0.0.1 -iface lo -n 2 "$work/exchange"
    prints 2 '^ucshim transport=udp .* messages=[1-9]'
}
