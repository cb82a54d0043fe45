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
    // NOLINTNEXTLINE(bugprone-exception-escape): `attempt` catches what the lambda throws.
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

    /// Only a connected socket hears of ICMP errors without their disturbing other peers' traffic.
    // NOLINTNEXTLINE(bugprone-exception-escape): `attempt` catches what the lambda throws.
    bool is_refused() noexcept override {
        const auto ask = [this] {
            if (!asker_) {
                asker_.emplace(::socket(destination.any.sa_family,
                                        SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                               "socket");
                std::ignore = connect(asker_->get(), &destination.any, destination.size());
            }
            return send(asker_->get(), nullptr, 0, 0) < 0 && errno == ECONNREFUSED;
        };
        return attempt(ask).value_or(false);
    }

    const Socket& socket;
    SocketAddress destination;
    /// False once the route has refused UDP_SEGMENT, as IPsec and some drivers do.
    bool can_segment;
    int last_error = 0;
    DeviceAddress peer;
    Candidate candidate;

private:
    std::optional<Descriptor> asker_;
};

}  // namespace ucshim::wire::udp
