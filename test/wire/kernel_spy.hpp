#pragma once

#include <cstddef>

/// Linked into a test, it stands between the wires and libc.
namespace ucshim::test::kernel_spy {

/// Running counts, for the calling thread.
extern thread_local std::size_t netlink_requests;
/// Sends and receives, which the udp wire makes through `syscall`.
extern thread_local std::size_t raw_system_calls;

/// A SOL_UDP option that the kernel seems not to know, or 0.
extern thread_local int unknown_udp_option;

}  // namespace ucshim::test::kernel_spy
