#pragma once

#include <array>
#include <boost/crc.hpp>
#include <cstdint>
#include <type_traits>

#include "base/time.hpp"

namespace ucshim::transport {

/// What an interface publishes for `ucshim top`. It holds no token, key or message data.
struct StatusRecord {
    /// Raise it with every change to this layout.
    static constexpr std::uint32_t current_version = 1;
    /// The name of the memfd that holds a StatusFile.
    static constexpr const char* file_name = "ucshim-status";

    struct Peer {
        std::array<char, 128> description;
        /// Zero until it has been measured.
        Duration rtt;
        /// For how long an ACK has been overdue.
        Duration silence;
        std::uint32_t cwnd;
        std::uint32_t rwnd;
        std::uint64_t has_failed;
    };

    /// The CRC of all that follows it, by which a reader knows a half-written record.
    std::uint32_t checksum;
    std::uint32_t version;
    Time written_at;
    std::array<char, 16> transport;
    std::array<char, 72> device;

    // Totals since the interface was opened.
    std::uint64_t messages;
    std::uint64_t datagrams;
    std::uint64_t received;
    std::uint64_t retransmits;
    std::uint64_t drops;

    std::uint64_t connections;
    /// Failed peers come first, then silent ones, and then those with the longest RTT.
    std::uint64_t peer_count;
    std::array<Peer, 8> peers;

    std::uint32_t compute_checksum() const {
        boost::crc_32_type crc;
        crc.process_block(&version, this + 1);
        return crc.checksum();
    }
};
static_assert(std::has_unique_object_representations_v<StatusRecord>, "the CRC covers every byte");

/// The two records are written in turn, so one is whole even if the writer is stopped half-way.
using StatusFile = std::array<StatusRecord, 2>;

}  // namespace ucshim::transport
