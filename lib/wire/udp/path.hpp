#pragma once

#include "protocol/link.hpp"
#include "wire/udp/router.hpp"

namespace ucshim::wire::udp {

class Path final : public protocol::Path {
public:
    Path(const Socket& from, DeviceAddress device, const Candidate& chosen, std::uint16_t port)
        : socket(from),
          destination(chosen.destination.address, port),
          can_segment(from.can_segment()),
          peer(std::move(device)),
          candidate(chosen) {
        sender = port;
    }

    /// A local firewall rule shows only as an error on sending, so a timeout should quote it.
    std::string describe() const noexcept override {
        const auto text = [&] {
            std::string name = to_string(candidate.destination.address, destination.port());
            if (last_error != 0) {
                name += " (a send failed: " + std::generic_category().message(last_error) + ")";
            }
            return name;
        };
        return attempt(text).value_or("a udp peer");
    }

    const Socket& socket;
    SocketAddress destination;
    /// False once the route has refused UDP_SEGMENT, as IPsec and some drivers do.
    bool can_segment;
    int last_error = 0;
    DeviceAddress peer;
    Candidate candidate;
};

}  // namespace ucshim::wire::udp
