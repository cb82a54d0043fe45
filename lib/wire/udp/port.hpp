#pragma once

#include <vector>

#include "base/settings.hpp"
#include "wire/udp/socket.hpp"

namespace ucshim::wire::udp {

/// One port number on every address of the host: a UDP socket and a TCP listener for each IP
/// family. Peers can thus reach an interface through any device.
struct Port {
    /// A family after the first that cannot be used is left out. Fails if the port range is full.
    static Port open(std::span<const int> families, const Settings::Udp& settings);

    std::uint16_t number() const { return sockets.front().port(); }

    std::vector<Socket> sockets;
    /// None where TCP is forbidden, or stock's tcp may need this number.
    std::vector<Descriptor> listeners;
};

}  // namespace ucshim::wire::udp
