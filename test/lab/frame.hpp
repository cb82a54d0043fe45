#pragma once

#include <net/ethernet.h>
#include <netinet/ip.h>

#include <boost/endian/conversion.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "port.hpp"

namespace ucshim::lab {

/// An Ethernet frame that holds an IPv4 packet.
class Frame {
public:
    static bool is_ipv4(std::span<const std::uint8_t> bytes) {
        return bytes.size() >= ETH_HLEN + sizeof(iphdr) &&
               boost::endian::load_big_u16(&bytes[offsetof(ethhdr, h_proto)]) == ETH_P_IP;
    }

    explicit Frame(std::span<const std::uint8_t> bytes) : bytes_(bytes.begin(), bytes.end()) {}

    std::span<const std::uint8_t> bytes() const { return bytes_; }

    /// A host's MAC address ends in the number of its port.
    std::size_t destination() const { return bytes_[ETH_ALEN - 1]; }

    PacketInfo info() const {
        // Both addresses, and both ports. No lab host sends IP options, which would lie between.
        constexpr std::size_t flow_bytes = 12;
        const std::string_view text(reinterpret_cast<const char*>(bytes_.data()), bytes_.size());
        const auto flow = text.substr(ETH_HLEN + offsetof(iphdr, saddr), flow_bytes);
        return {.bytes = bytes_.size(),
                .flow = std::hash<std::string_view>()(flow),
                .is_ecn_capable = IPTOS_ECN(bytes_[tos_offset]) != IPTOS_ECN_NOT_ECT};
    }

    void mark_congestion() {
        const unsigned added = IPTOS_ECN_CE & ~bytes_[tos_offset];
        bytes_[tos_offset] |= added;
        // The checksum is the complement of a one's complement sum (RFC 1624).
        std::uint8_t* checksum = &bytes_[ETH_HLEN + offsetof(iphdr, check)];
        const unsigned sum = (boost::endian::load_big_u16(checksum) ^ 0xffffU) + added;
        boost::endian::store_big_u16(checksum, ~(sum + (sum >> 16)));
    }

private:
    static constexpr std::size_t tos_offset = ETH_HLEN + offsetof(iphdr, tos);

    std::vector<std::uint8_t> bytes_;
};

}  // namespace ucshim::lab
