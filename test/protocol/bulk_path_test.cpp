// When large messages take a stream beside the datagrams, and what it costs when that fails.

#include "protocol/story.hpp"

namespace ucshim::simulation {
namespace {

struct LargeMessages : Story {
    static constexpr std::uint32_t size = 60'000;

    LargeMessages() : Story(Format::wide) {
        network.filter = [this](const Packet& packet) {
            (packet.route.stream != 0 ? streamed : by_datagram) += packet.bytes.size();
            return true;
        };
    }

    /// Says whether most of it went through a stream.
    bool transfer(unsigned messages = 40, Duration limit = 1s) {
        streamed = by_datagram = 0;
        a.send_many(stream, messages, size);
        REQUIRE(ends(a.flush(stream), limit) == UCS_OK);
        REQUIRE(stream.is_complete());
        return streamed > by_datagram;
    }

    Process& a = (hardware.subnets = 1, start(1));
    Process& b = start(2);
    Stream& stream = connect(a, b);
    std::size_t streamed = 0;
    std::size_t by_datagram = 0;
};

TEST_CASE_METHOD(LargeMessages,
                 "on a fast link large messages take a stream, and small ones do not") {
    CHECK_FALSE(transfer(4));
    transfer();
    CHECK(transfer());

    streamed = 0;
    a.send(stream, 8);
    CHECK(completes(stream, 1ms));
    CHECK(streamed == 0);

    SECTION("a small one does not overtake a large one, nor is anything resent") {
        for (int round = 0; round < 20; ++round) {
            a.send(stream, 8);
            a.send(stream, size);
            a.send(stream, 8);
            REQUIRE(completes(stream, 1ms));
        }
        CHECK(a.engine().counters().retransmits == 0);
    }
    SECTION("an idle stream is closed") {
        network.run_for(11s);
        CHECK_FALSE(transfer(4));
    }
    SECTION("a peer that is stopped for a while keeps it") {
        b.set_state(State::stopped);
        a.send_many(stream, 10, size);
        network.run_for(60ms);
        b.set_state(State::polling);
        CHECK(transfer());
        CHECK(a.engine().counters().retransmits == 0);
    }
    CHECK(a.engine().counters().moves == 0);
    CHECK(a.take_warnings().empty());
}

TEST_CASE_METHOD(LargeMessages, "no stream is opened on a slow or lossy link") {
    const std::uint32_t opened = network.streams_opened;
    SECTION("a gigabit") {
        network.conditions.bytes_per_second = 125e6;
        network.conditions.queue_time = 10ms;
    }
    SECTION("1% loss") {
        network.conditions.loss = 0.01;
    }
    for (int round = 0; round < 5; ++round) {
        CHECK_FALSE(transfer());
    }
    CHECK(network.streams_opened == opened);
}

TEST_CASE_METHOD(LargeMessages, "a full rwnd asks for a stream only on a link known to be clean") {
    constexpr std::uint32_t rwnd = 208 << 10;
    network.conditions.bytes_per_second = 50e6;
    network.conditions.queue_time = 1s;
    BulkPath& bulk = a.connection(stream).peer()->paths().bulk();
    CHECK_FALSE(bulk.note_full_rwnd(rwnd));
    REQUIRE_FALSE(transfer());
    CHECK(bulk.note_full_rwnd(rwnd));
    bulk.note_loss();
    CHECK_FALSE(bulk.note_full_rwnd(rwnd));
}

TEST_CASE_METHOD(LargeMessages, "a stream that is blocked or refused delays nothing") {
    GENERATE(true, false) ? b.obstacles[0].drops_tcp = true : a.link().refuses_streams = true;
    for (int round = 0; round < 5; ++round) {
        CHECK_FALSE(transfer(40, 10ms));
    }
    CHECK(a.engine().counters().retransmits == 0);
}

TEST_CASE_METHOD(LargeMessages, "a stalled stream costs milliseconds, and is tried again later") {
    transfer();
    REQUIRE(transfer());
    b.obstacles[0].drops_tcp = true;
    transfer(40, 30ms);
    b.obstacles[0].drops_tcp = false;
    CHECK_FALSE(transfer(10));
    transfer(300);
    CHECK(transfer());
    CHECK(a.take_warnings().empty());
}

TEST_CASE_METHOD(LargeMessages,
                 "datagrams finish what a stream has begun, though they are lost too") {
    transfer();
    REQUIRE(transfer());
    b.obstacles[0].drops_tcp = true;
    SECTION("at random") {
        network.conditions.loss = GENERATE(0.01, 0.05);
        transfer(40, 50ms);
    }
    SECTION("to a queue that is shorter than a message") {
        network.conditions.bytes_per_second = 1e9;
        network.conditions.queue_time = 30us;
        transfer(40, 50ms);
    }
    CHECK(a.engine().counters().moves == 0);
}

TEST_CASE_METHOD(LargeMessages, "a little zero-copy memory comes back without the peer") {
    b.set_state(State::stopped);
    CHECK(ends(a.send(stream, size, Method::zero_copy), 1ms) == UCS_OK);
    const Process::Request& flush = a.flush(stream);
    a.send(stream, size, Method::zero_copy);
    CHECK(ends(flush, 10ms) == UCS_INPROGRESS);
    b.set_state(State::polling);
    CHECK(ends(flush) == UCS_OK);
    CHECK(completes(stream));
}

}  // namespace
}  // namespace ucshim::simulation
