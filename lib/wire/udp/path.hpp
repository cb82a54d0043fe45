#pragma once

#include "protocol/link.hpp"
#include "wire/udp/address.hpp"

namespace ucshim::wire::udp {

class Path final : public protocol::Path {
public:
    Path(const DeviceAddress& device, std::uint16_t port, std::uint32_t datagram_limit)
        : destination(device.ip, port), peer(device) {
        max_datagram = datagram_limit;
        sender = port;
    }

    /// A local firewall rule shows only as an error on sending, so a timeout should quote it.
    std::string describe() const noexcept override {
        const auto text = [&] {
            std::string name = to_string(peer.ip, destination.port());
            if (last_error != 0) {
                name += " (a send failed: " + std::generic_category().message(last_error) + ")";
            }
            return name;
        };
        return attempt(text).value_or("a udp peer");
    }

    SocketAddress destination;
    /// False once the route has refused UDP_SEGMENT, as IPsec and some drivers do.
    bool can_segment = true;
    int last_error = 0;
    DeviceAddress peer;
};

}  // namespace ucshim::wire::udp
