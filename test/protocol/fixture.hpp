#pragma once

#include <catch2/catch.hpp>

#include "protocol/process.hpp"

namespace ucshim::simulation {

/// What one class of the engine needs around it, with no engine and no peer.
struct Fixture {
    explicit Fixture(const Hardware& hardware = {})
        : link(network, 1, hardware),
          context(link, network, make_config(hardware.format, network.dice)) {}

    /// Lets time pass, and has the engine's clock see that.
    void wait(Duration duration) {
        network.skip(duration);
        context.clock.read();
    }

    static Payload payload(std::string_view text) {
        Payload copy = Payload::on_heap(text.size(), 0);
        append(copy.bytes.data(), std::as_bytes(std::span(text)));
        return copy;
    }

    Network network{1};
    SimulatedLink link;
    Context context;
};

}  // namespace ucshim::simulation
