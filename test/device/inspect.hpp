#pragma once

#include <infiniband/verbs.h>

#include <cstdint>

/// What a test that links the device can ask of it.
namespace test_device {

struct Counters {
    std::uint64_t doorbells;  ///< calls of ibv_post_send
    std::uint64_t sends;
    std::uint64_t inline_sends;
    std::uint64_t signaled_sends;
    std::uint64_t solicited_sends;
    std::uint64_t gather_entries;
    std::uint64_t lost;      ///< by injection
    std::uint64_t overruns;  ///< sent to a queue pair with no receive posted
    std::uint64_t receives;
    std::uint64_t receive_doorbells;
    std::uint64_t errors;  ///< failed completions, other than flushes
};

struct Resources {
    std::size_t open_devices;
    std::size_t devices_opened;
    std::size_t locked_bytes;
    std::size_t registrations_made;
    ibv_mr newest_registration;
    unsigned newest_access;
    std::size_t fork_inits_in_time;  ///< with nothing pinned
    std::size_t address_handles;
    std::size_t handles_made;
    ibv_ah_attr newest_handle;
};

[[gnu::visibility("default")]] Counters counters(std::uint32_t queue_pair);
[[gnu::visibility("default")]] Resources resources();
/// While set, ibv_create_ah blocks, as it does for a neighbour that is slow to answer ARP.
[[gnu::visibility("default")]] void stall_neighbour_lookups(bool);

}  // namespace test_device
