// What a lone message skips, and that nothing depends on it.

#include "protocol/story.hpp"

namespace ucshim::simulation {
namespace {

/// `a` has had the answer to a message, and with it an acknowledgement that it has not yet applied.
struct Answered : Duet {
    Answered() : Duet(each_format()) {
        for (int round = 0; round < 20; ++round) {
            exchange();
        }
        REQUIRE_FALSE(a.connection(forth).active_sender()->stale_recovery().empty());
    }

    void exchange(std::uint32_t size = 8) {
        a.send(forth, size);
        REQUIRE(completes(forth));
        b.send(back, size);
        REQUIRE(completes(back));
    }

    Stream& forth = connect(a, b);
    Stream& back = connect(b, a);
};

TEST_CASE("an exchange of messages needs no other packet") {
    Answered story;
    const std::uint32_t size = GENERATE(8U, 1400U, 4000U);
    for (int losses = GENERATE(0, 3); losses > 0; --losses) {
        story.hold_data(1);
        story.exchange();
    }
    int others = 0;
    story.network.filter = [&](const Packet& packet) {
        others += story.is_data(packet) ? 0 : 1;
        return true;
    };
    for (int round = 0; round < 1000; ++round) {
        others = round == 100 ? 0 : others;  // By now the window has grown to the size.
        story.exchange(size);
    }
    CHECK(others == 0);
}

TEST_CASE("nor do messages that cross, though one is then always unacknowledged") {
    Answered story;
    int requests = 0;
    story.network.filter = [&](const Packet& packet) {
        requests += story.header_of(packet).ack_request ? 1 : 0;
        return true;
    };
    for (int round = 0; round < 1000; ++round) {
        requests = round == 100 ? 0 : requests;
        story.a.send(story.forth, 8);
        story.b.send(story.back, 8);
        REQUIRE((story.completes(story.forth) && story.completes(story.back)));
    }
    CHECK(requests == 0);
}

TEST_CASE("lone messages stop at the window's end") {
    Answered story;
    Engine& engine = story.a.engine();
    const Connection& connection = story.a.connection(story.forth);
    story.a.set_state(State::stopped);  // No timer or answer comes between the messages.
    for (int count = 0; count < 200; ++count) {
        story.a.send(story.forth, 8);
        story.network.run_for(2 * engine.link_traits().train_gap);
    }
    const LossRecovery& window = connection.active_sender()->stale_recovery();
    CHECK(window.in_flight() >= window.window());
    CHECK(window.cost() - window.packets().back().cost < window.window());
    CHECK(window.packets().back().requested_ack);
}

TEST_CASE("a sender of lone messages heeds a request to pause") {
    Answered story;
    Engine& engine = story.a.engine();
    story.b.set_state(State::computing);
    Process& crowd = story.start(3);
    crowd.send_many(crowd.connect_to(story.b), 3000, 4000);
    story.network.run_for(1s);
    REQUIRE(story.b.engine().deliveries().is_above_high_water());

    story.a.set_state(State::stopped);
    story.a.send(story.forth, 8);
    story.network.run_for(1ms);
    REQUIRE(engine.receive(Caller::application) != 0);
    CHECK(story.a.connection(story.forth).admit() == UCS_ERR_NO_RESOURCE);
}

TEST_CASE("a lone message skips the delivery queue only if nothing waits there") {
    Answered story;
    Engine& engine = story.b.engine();
    story.b.set_state(State::stopped);
    const auto send = [&] {
        story.a.send(story.forth, 8);
        story.network.run_for(20us);
    };
    const bool one_waits = GENERATE(false, true);
    if (one_waits) {
        send();
        REQUIRE(engine.receive(Caller::application) == 1);
    }
    send();
    std::optional<Delivery> lone;
    REQUIRE(engine.receive_or_hand_over(lone) == 1);
    CHECK(lone.has_value() == !one_waits);
    CHECK(engine.deliveries().empty() == !one_waits);
}

TEST_CASE("an acknowledgement that came with an answer counts, though the peer then dies") {
    Answered story;
    const std::uint64_t probes = story.a.engine().counters().probes;
    story.kill(story.b.port());
    SECTION("for a flush") {
        CHECK(story.a.flush(story.forth).status == UCS_OK);
    }
    SECTION("for a flush of the interface") {
        CHECK(story.a.engine().flush_all() == UCS_OK);
    }
    SECTION("for the timer") {
        CHECK_FALSE(story.fails(story.forth));
    }
    CHECK(story.a.engine().counters().probes == probes);
}

TEST_CASE("a flush that a reply will end needs no probe, and is prompt if none comes") {
    Duet story(each_format());
    Stream& forth = story.connect(story.a, story.b);
    Stream& back = story.connect(story.b, story.a);
    const auto ask = [&] {
        story.a.send(forth, 8);
        story.network.run_for(5us);
        const Process::Request& flush = story.a.flush(forth);
        REQUIRE(story.completes(forth));
        story.b.send(back, 8);
        REQUIRE(story.ends(flush) == UCS_OK);
    };
    ask();
    const std::uint64_t probes = story.a.engine().counters().probes;
    for (int round = 0; round < 20; ++round) {
        ask();
    }
    CHECK(story.a.engine().counters().probes == probes);

    story.a.send(forth, 8);
    CHECK(story.ends(story.a.flush(forth), 100us) == UCS_OK);
}

}  // namespace
}  // namespace ucshim::simulation
