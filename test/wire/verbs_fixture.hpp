#pragma once

#include <poll.h>

#include <catch2/catch.hpp>
#include <cstdlib>
#include <deque>
#include <string>
#include <vector>

#include "device/inspect.hpp"
#include "wire/verbs/provider.hpp"

/// Verbs wires for tests. The test device delivers within the send call, so nothing there waits.
namespace ucshim::wire::verbs::test {

using Catch::Contains;
using Texts = std::vector<std::string>;

inline constexpr std::size_t headroom = 200;

/// Sets variables, and clears them when the test ends.
class Environment {
public:
    Environment(std::initializer_list<std::pair<std::string, std::string>> variables = {}) {
        for (const auto& [name, value] : variables) {
            set(name, value);
        }
    }
    Environment(const Environment&) = delete;
    Environment& operator=(const Environment&) = delete;
    ~Environment() {
        for (const std::string& name : names_) {
            unsetenv(name.c_str());
        }
    }

    void set(const std::string& name, const std::string& value) {
        setenv(names_.emplace_back(name).c_str(), value.c_str(), 1);
    }

private:
    Texts names_;
};

/// A datagram of `text`, which is borrowed: 8 bytes of header, and the rest as one slice.
inline protocol::Datagram datagram_of(protocol::Path& path, std::string_view text) {
    const Bytes bytes = bytes_at(text.data(), text.size());
    const Bytes rest = bytes.subspan(std::min<std::size_t>(8, bytes.size()));
    protocol::Datagram datagram{
        .path = &path,
        .header_size = static_cast<std::uint8_t>(bytes.size() - rest.size()),
        .slice_count = !rest.empty(),
        .size = static_cast<std::uint32_t>(bytes.size())};
    append(datagram.header.data(), bytes.first(datagram.header_size));
    datagram.slices[0] = {rest.data(), static_cast<std::uint32_t>(rest.size()), MemoryKey::none};
    return datagram;
}

inline std::string pattern(std::size_t size, unsigned seed = 0) {
    std::string text(size, ' ');
    for (std::size_t index = 0; index < size; ++index) {
        text[index] = static_cast<char>('a' + (index * index / 7 + seed) % 26);
    }
    return text;
}

/// The environment's, but `resolve` waits for its address handle however busy the machine is.
inline Settings patient_settings() {
    Settings settings = Settings::from_environment();
    settings.ud.timer_tick = std::chrono::minutes(1);
    return settings;
}

/// A wire with the settings and faults that the environment has when it is made. It has resolved
/// one path, so its queues have their working size.
struct Node {
    explicit Node(const std::string& hca = "test0", const Settings& settings = patient_settings())
        : domain(value_or_fail(provider().open_domain(hca))),
          wire(value_or_fail(domain->open_wire(hca + ":1", settings, {headroom}))) {
        value_or_fail(wire->resolve(wire->address(), 0));
    }

    protocol::Path& path_to(const Node& peer, unsigned index = 0) {
        return path_to(peer.wire->address(), index);
    }
    protocol::Path& path_to(const protocol::Address& address, unsigned index = 0) {
        return *paths.emplace_back(value_or_fail(wire->resolve(address, index)));
    }

    void send(const protocol::Datagram& datagram) const {
        REQUIRE(wire->send({&datagram, 1}) == 1);
    }
    void send(protocol::Path& path, std::string_view text) const { send(datagram_of(path, text)); }

    /// Everything that has come.
    Texts receive() const {
        Texts texts;
        std::array<protocol::Arrival, 16> arrivals;
        while (const std::size_t count = wire->receive(arrivals)) {
            for (protocol::Arrival& arrival : std::span(arrivals).first(count)) {
                texts.emplace_back(reinterpret_cast<char*>(arrival.bytes.data()),
                                   arrival.bytes.size());
                arrival = {};
            }
        }
        return texts;
    }

    /// Why not, or nothing.
    std::string unreachable(const Node& peer) const { return unreachable(peer.wire->address()); }
    std::string unreachable(const protocol::Address& peer) const {
        const auto result = wire->check_reachable({peer.device.data(), peer.device.size()});
        return result ? "" : result.error().message;
    }

    bool has_event() const {
        pollfd descriptor{wire->event_descriptor(), POLLIN};
        return poll(&descriptor, 1, 0) == 1;
    }
    std::size_t posted() const { return wire->receive_capacity() / wire->traits().datagram_cost; }
    test_device::Counters counters() const { return test_device::counters(wire->address().queue); }

    std::unique_ptr<Domain> domain;
    std::unique_ptr<Wire> wire;
    std::deque<std::unique_ptr<protocol::Path>> paths;
};

/// Bytes that the HCA may read by reference.
struct Registered {
    Registered(Node& node, std::string bytes)
        : text(std::move(bytes)),
          registration(value_or_fail(
              node.domain->register_memory(std::as_writable_bytes(std::span(text))))) {}

    protocol::Datagram datagram(protocol::Path& path) const {
        protocol::Datagram stable = datagram_of(path, text);
        stable.stable = true;
        stable.slices[0].key = registration->key();
        return stable;
    }

    std::string text;
    std::unique_ptr<Registration> registration;
};

}  // namespace ucshim::wire::verbs::test
