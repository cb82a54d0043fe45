// How bursts are cut on the wide format, where only datagrams of one size share a send.

#include <set>

#include "protocol/story.hpp"

namespace ucshim::simulation {
namespace {

/// A connection at Ethernet's MTU whose window is open. It notes the size of each datagram of data.
struct Ethernet : Duet {
    Ethernet() : Duet(Format::wide) {
        a.send_many(stream, 2000, 1400);
        REQUIRE(ends(a.flush(stream)) == UCS_OK);
        network.run_for(20ms);
        a.send(stream, 8);  // The burst begins with the next.
        network.filter = [this](const Packet& packet) {
            if (is_data(packet) && packet.bytes.size() > 100) {
                sizes.push_back(packet.bytes.size());
            }
            return true;
        };
    }

    bool sizes_are_equal() const { return std::set(sizes.begin(), sizes.end()).size() == 1; }

    Stream& stream = connect(a, b);
    std::vector<std::size_t> sizes;
};

TEST_CASE_METHOD(Ethernet, "a burst of mixed sizes leaves in full datagrams of one size") {
    for (const std::uint32_t size : {900U, 8U, 1501U, 700U, 5003U, 1400U, 333U}) {
        a.send(stream, size);
    }
    REQUIRE(completes(stream));
    CHECK(sizes.size() == 7);
    CHECK(sizes_are_equal());
}

TEST_CASE_METHOD(Ethernet, "messages of one size leave in datagrams of one size") {
    const auto size = GENERATE(1449U, 2053U, 20'011U);
    for (int count = 0; count < 3; ++count) {
        a.send(stream, size, Method::borrow);
    }
    REQUIRE(completes(stream));
    CHECK(sizes_are_equal());
}

TEST_CASE_METHOD(Ethernet, "a flush of a long bundle waits for its last fragment") {
    a.send_many(stream, 10, 1000);
    int fragments = 0;
    network.filter = [&](const Packet& packet) {
        return packet.bytes.size() < 100 || ++fragments < 3;
    };
    const Process::Request& flush = a.flush(stream);
    CHECK(ends(flush, 10ms) == UCS_INPROGRESS);
    network.filter = [](const Packet&) { return true; };
    CHECK(ends(flush) == UCS_OK);
    CHECK(stream.is_complete());
}

TEST_CASE_METHOD(Ethernet, "a peer that has not offered it gets no padding and no long bundle") {
    a.endpoint(stream).peer_takes_any_fragment = false;
    a.send_many(stream, 2, 1501);
    a.engine().transmit();
    const std::size_t header = header_size(Format::wide, Kind::fragment);
    const std::size_t rest = 1501 - (hardware.max_datagram - header);
    std::vector<std::size_t> bodies;
    for (const Outbound& packet : a.endpoint(stream).flight->window.sent()) {
        bodies.push_back(packet.body.size);
    }
    CHECK(bodies == std::vector<std::size_t>{8, 1501 - rest, rest, 1501 - rest, rest});
}

}  // namespace
}  // namespace ucshim::simulation
