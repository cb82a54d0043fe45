#pragma once

#include <infiniband/verbs.h>

#include <cstdint>
#include <string>
#include <vector>

/// A UD-only verbs device in shared memory. Preload it in front of libibverbs:
///
///     LD_PRELOAD=build/test/device/libtest_device.so UCX_TLS=ud_v,self mpiexec -n 2 ./program
///
/// It lists `test0`, with one port. Processes of one user reach each other if they share their
/// IPC and network namespaces. It never looks inside a datagram, so it cannot tell senders apart.
/// Calls on one queue pair and its completion queues must not overlap.
///
/// Each field below is the variable TEST_DEVICE_<NAME>. They are read anew by every call outside
/// the data path, so a test can change them as it goes. Switches take `y` or `n`.
namespace test_device {

struct Gid {
    ibv_gid value{};  ///< zero for a hole
    bool roce_v2 = false;
    std::string interface = "lo";
};

struct Options {
    /// Ends the process on a bad value: a test that runs without its fault proves nothing.
    static Options from_environment();
    std::vector<Gid> gid_table(unsigned device) const;

    // The port.
    unsigned count = 1;  ///< devices; device N has LID (N + 1) << LMC
    bool roce = false;   ///< Ethernet in place of InfiniBand
    unsigned mtu = 4096;
    unsigned lmc = 0;
    /// Such as "v1/fe80::1,,v2/192.0.2.1%eth0", where an empty entry is a hole. On RoCE, device N
    /// by default has a link-local address and 127.0.0.(N + 1), each as v1 and v2.
    std::string gids;
    std::vector<std::uint16_t> pkeys{0xffff};

    // The HCA's limits.
    unsigned max_inline = 256;
    unsigned max_sge = 16;
    unsigned max_wr = 16384;
    bool memlock = false;  ///< holds registrations to RLIMIT_MEMLOCK, even for root

    /// The processor as sysfs names it, such as "ven0002fam0019mod0001".
    std::string cpu;

    // The network.
    double loss = 0;     ///< percent of datagrams
    double reorder = 0;  ///< percent that are held until after the next one, or a few polls
    unsigned seed = 1;   ///< mixed with the MPI rank, if any

    // Faults.
    bool late_read = false;  ///< a send is read and leaves only at the next poll
    unsigned pause_ms = 0;   ///< with that, no send leaves in a queue pair's first milliseconds
    bool junk_grh = false;   ///< noise in whatever the specification leaves undefined
    bool one_inline_entry = false;  ///< an inline send carries only its first entry
    bool silent_sends = false;      ///< sends leave the queue, but none is reported as complete
    bool port_down = false;
    bool hidden = false;     ///< the node under /dev/infiniband cannot be opened
    std::string no_route;    ///< an address for which ibv_create_ah fails
    unsigned mac = 0;        ///< handles made under one value miss queue pairs made under another
    unsigned fail_send = 0;  ///< each queue pair's Nth send completes in error
    unsigned fail_recv = 0;  ///< likewise its Nth receive
    unsigned qpn = 0;        ///< the lowest queue pair number; they are then reused at once
    bool report = false;     ///< prints each queue pair's counters when it is destroyed
};

/// Takes IPv6 or IPv4 text.
ibv_gid parse_gid(const std::string& text);
bool is_ipv4(const ibv_gid&);

}  // namespace test_device
