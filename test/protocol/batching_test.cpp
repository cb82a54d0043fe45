// Which messages wait for those that follow, and for how long.

#include "protocol/story.hpp"

namespace ucshim::simulation {
namespace {

/// A connection whose window is wide open, and whose last train was short.
struct Sending : Duet {
    explicit Sending(Format format) : Duet(format) {
        a.send_many(stream, 4000, 1400);
        REQUIRE(ends(a.flush(stream)) == UCS_OK);
        network.run_for(20ms);
        a.send(stream, 8);
        network.run_for(20ms);
    }

    /// How many datagrams each of these sends let go, leaving out those that let none go.
    std::vector<std::uint64_t> batches(int count, std::uint32_t size) {
        std::vector<std::uint64_t> sizes;
        for (int index = 0; index < count; ++index) {
            const std::uint64_t before = engine.counters().datagrams;
            a.send(stream, size, Method::zero_copy);
            sizes.push_back(engine.counters().datagrams - before);
        }
        std::erase(sizes, 0);
        return sizes;
    }

    bool holds_after_poll() {
        engine.transmit_at_poll();
        return engine.is_holding();
    }

    Stream& stream = connect(a, b);
    Engine& engine = a.engine();
};

TEST_CASE("a short train is not held, unless the train before it was long") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    const auto leave_at_once = [&](int count) {
        const std::uint64_t before = story.a.engine().counters().datagrams;
        story.a.send_many(stream, count, 8);
        const std::uint64_t sent = story.a.engine().counters().datagrams - before;
        story.network.run_for(20ms);
        return sent;
    };
    CHECK(leave_at_once(3) == 3);
    CHECK(leave_at_once(10) == 3);
    CHECK(leave_at_once(10) == 1);
    CHECK(leave_at_once(3) == 1);
    CHECK(leave_at_once(3) == 3);
    CHECK(stream.is_complete());
}

TEST_CASE("a sender that computes after its bursts is no longer held, until it polls again") {
    Sending story(each_format());
    const auto is_held = [&](int count, Duration until_poll) {
        story.a.send_many(story.stream, count, 8);
        const bool is_holding = story.engine.is_holding();
        story.network.skip(until_poll);
        story.engine.transmit_at_poll();
        story.network.run_for(20ms);
        return is_holding;
    };
    CHECK(is_held(9, 300us));
    for (int round = 0; round < 10; ++round) {
        CHECK_FALSE(is_held(9, 300us));
    }
    CHECK(is_held(1000, 0us));
    for (int round = 0; round < 20; ++round) {
        is_held(9, 0us);
    }
    CHECK(is_held(9, 0us));
    CHECK(story.stream.is_complete());
}

TEST_CASE("a message is held only behind another to the same peer") {
    Duet story(each_format());
    std::vector<Stream*> streams;
    for (Port port = 3; port < 13; ++port) {
        streams.push_back(&story.connect(story.a, story.start(port)));
    }
    const Counters& counters = story.a.engine().counters();
    const std::uint64_t before = counters.datagrams;
    for (Stream* stream : streams) {
        story.a.send_many(*stream, stream == streams[5] ? 3 : 1, 8);
    }
    CHECK(counters.datagrams - before == 10);
    CHECK(story.completes(*streams[5], 1ms));
}

TEST_CASE("an HCA's batches grow with each train, and start small again") {
    Sending story(Format::stock);
    using Sizes = std::vector<std::uint64_t>;
    CHECK(story.batches(50, 4000) == Sizes{1, 1, 1, 7, 14, 16});
    REQUIRE(story.completes(story.stream));
    story.network.run_for(20ms);
    CHECK(story.batches(7, 4000) == Sizes{1, 5});
}

TEST_CASE("a socket's batches grow with each burst") {
    Sending story(Format::wide);
    using Sizes = std::vector<std::uint64_t>;
    CHECK(story.batches(14, story.engine.max_message()) == Sizes{45, 45, 45, 135, 180, 180});
}

TEST_CASE("what a full link has refused is known to be waiting") {
    Story story(Format::stock);
    story.hardware.send_queue = 2;
    story.hardware.device_delay = 100us;
    Process& a = story.start(1);
    Stream& stream = story.connect(a, story.start(2));
    a.send_many(stream, 3, 4000);
    a.engine().transmit();
    CHECK(a.engine().is_stalled());
    REQUIRE(story.completes(stream));
    story.network.run_for(5ms);
    a.engine().expire_timers(story.network.now());
    CHECK_FALSE(a.engine().is_stalled());
}

TEST_CASE("a poll ends a train, but a stream only once it pauses") {
    Sending story(each_format());
    story.a.send_many(story.stream, 6, 8);
    REQUIRE(story.engine.is_holding());
    CHECK_FALSE(story.holds_after_poll());

    for (int count = 0; count < 3; ++count) {
        story.a.send(story.stream, 8);
        CHECK(story.holds_after_poll());
    }
    CHECK_FALSE(story.holds_after_poll());

    story.a.send(story.stream, 8);
    REQUIRE(story.engine.is_holding());
    story.network.skip(25us);
    CHECK_FALSE(story.holds_after_poll());

    story.network.run_for(20ms);
    story.a.send_many(story.stream, 6, 8);
    CHECK_FALSE(story.holds_after_poll());
    CHECK(story.completes(story.stream));
}

}  // namespace
}  // namespace ucshim::simulation
