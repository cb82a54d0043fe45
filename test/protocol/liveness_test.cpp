// Silence, pauses, back-pressure and the ends of connections.

#include "protocol/story.hpp"

namespace ucshim::simulation {
namespace {

using Catch::Contains;

TEST_CASE("a pause of the whole job is no one's death") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.hold_data(1);
    story.a.send(stream, 100);
    story.a.set_state(State::stopped);
    story.b.set_state(State::stopped);
    story.network.run_for(1h);
    story.a.set_state(State::polling);
    story.network.run_for(5s);
    story.b.set_state(State::polling);
    CHECK(story.completes(stream, 1s));
    CHECK_FALSE(stream.failure);
}

TEST_CASE("a dead peer gives one error, a timeout after the oldest send, however we go on") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.kill(2);
    const Time start = story.network.now();
    const Process::Request& oldest = story.a.send(stream, 1000, Method::zero_copy);
    story.a.flush(stream);  // Or else the memory might come back at once.
    for (int count = 0; count < 400 && !story.fails(stream, 100ms); ++count) {
        story.a.send(stream, 1000, Method::zero_copy);
    }
    CHECK(in_seconds(story.network.now() - start) == Approx(30).margin(0.1));
    CHECK(stream.failure.value().status == UCS_ERR_ENDPOINT_TIMEOUT);
    CHECK(oldest.status == UCS_ERR_ENDPOINT_TIMEOUT);
    CHECK(story.a.send(stream, 8, Method::copy).status == UCS_ERR_ENDPOINT_TIMEOUT);
    story.network.run_for(1min);
    CHECK(story.a.is_at_rest());
}

TEST_CASE("a timeout names the peer, the silence, the attempts and the setting") {
    Duet story(each_format());
    Stream& known = story.connect(story.a, story.b);
    story.b.is_cut_off = true;
    story.a.check(known);
    Stream& unknown = story.a.connect(9, story.b.token());
    REQUIRE(story.fails(known));
    REQUIRE(story.fails(unknown));
    CHECK_THAT(known.failure.value().message,
               Catch::Matches(R"(port 2 \(host simulated, pid \d+\) answered before.* for 30 s, )"
                              R"(through \d{3} resends and probes \(UCX_UD_TIMEOUT=30s\).*)"));
    CHECK_THAT(unknown.failure.value().message,
               Contains("port 9 never answered") &&
                   Contains(story.hardware.format == Format::wide ? "firewalls" : "fabric"));
}

TEST_CASE("a keepalive to a live peer completes and delivers nothing") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.a.check(stream);
    CHECK(story.a.open_requests() == 1);
    CHECK_FALSE(story.fails(stream));
    CHECK(story.a.is_at_rest());
}

TEST_CASE("a flush ends within a second though its peer is blocked and the last ACK is lost") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.b.set_state(State::computing);
    story.hold(3, [](const Packet& packet) { return packet.from == 2; });
    story.a.send(stream, 100);
    CHECK(story.ends(story.a.flush(stream), 1s) == UCS_OK);
    CHECK(story.held.size() == 3);
}

TEST_CASE("a process that leaves first settles the acknowledgement that it owes") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.hold(GENERATE(0, 1, 2, 3), [](const Packet& packet) { return packet.from == 2; });
    story.a.send(stream, 100);
    const Process::Request& flush = story.a.flush(stream);
    REQUIRE(story.completes(stream));
    CHECK(story.b.leave(100ms));
    story.kill(2);
    CHECK(story.ends(flush, 1s) == UCS_OK);
    CHECK(story.a.leave(1ms));
    CHECK_FALSE(stream.failure);
}

TEST_CASE("a process that leaves repeats its last acknowledgement to a stock peer") {
    Story story(Format::stock);
    Process& ours = story.start(1);
    StockPeer& stock = story.start_stock(2);
    Stream& stream = stock.connect_to(ours);
    story.network.run_for(1ms);
    story.hold(2, [](const Packet& packet) { return packet.from == 1; });
    stock.send(stream, 100);
    REQUIRE(story.completes(stream));
    CHECK(ours.leave(100ms));
    story.kill(1);
    CHECK_FALSE(story.fails(stream, 1min));
}

TEST_CASE("sending to a peer that has said goodbye fails at once") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    REQUIRE(story.b.leave(100ms));
    story.kill(2);
    story.a.send(stream, 8);
    REQUIRE(story.fails(stream, 10ms));
    CHECK(stream.failure.value().status == UCS_ERR_CONNECTION_RESET);
}

TEST_CASE("a flush that is queued or waiting while the application is away runs on its return") {
    Duet story(each_format());
    story.a.set_state(State::computing);
    Stream& stream = story.a.connect_to(story.b);
    const Process::Request& queued = story.a.flush(stream);
    CHECK(story.ends(queued, 1s) == UCS_INPROGRESS);
    CHECK(story.a.engine().has_events());
    story.a.set_state(State::polling);
    CHECK(story.ends(queued, 1us) == UCS_OK);

    story.a.send(stream, 8);
    const Process::Request& waiting = story.a.flush(stream);
    story.a.set_state(State::computing);
    CHECK(story.ends(waiting, 1s) == UCS_INPROGRESS);
    CHECK(story.a.engine().has_events());
    story.a.set_state(State::polling);
    CHECK(story.ends(waiting, 1us) == UCS_OK);
}

TEST_CASE("an idle connection causes no wake-up, and its next message is prompt") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    const std::uint64_t wake_ups = story.network.wake_ups;
    story.network.run_for(5s);
    CHECK(story.network.wake_ups == wake_ups);
    CHECK(story.a.is_at_rest());
    CHECK(story.b.is_at_rest());
    story.a.send(stream, 8);
    CHECK(story.completes(stream, story.network.conditions.delay + 2us));
}

TEST_CASE("a receiver that never progresses holds our senders back, without an error") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.b.set_state(State::computing);
    story.a.send_many(stream, 8000, 4000);
    story.network.run_for(10min);
    CHECK(stream.accepted < 3000);
    CHECK_FALSE(stream.failure);

    SECTION("and lets them go on, even if the word is lost") {
        story.hold(GENERATE(0, 1), [](const Packet& packet) { return packet.from == 2; });
        story.b.set_state(State::polling);
        CHECK(story.completes(stream, 1s));
    }
    SECTION("but its death is still noticed") {
        story.kill(2);
        CHECK(story.fails(stream));
    }
}

TEST_CASE("a receiver that never progresses still acknowledges a stock sender") {
    Story story(Format::stock);
    Process& ours = story.start(1);
    StockPeer& stock = story.start_stock(2);
    ours.set_state(State::computing);
    Stream& stream = stock.connect_to(ours);
    stock.send_many(stream, 20000, 4000);
    CHECK_FALSE(story.fails(stream, 10min));
    CHECK(stream.accepted == 20000);
    CHECK(ours.link().buffers_on_loan() == 0);
    ours.set_state(State::polling);
    CHECK(story.completes(stream, 1ms));
}

TEST_CASE("waiting for a peer's missing packet never counts as that peer's silence") {
    Duet story(each_format());
    Stream& forth = story.connect(story.a, story.b);
    Stream& back = story.b.connect_to(story.a);
    story.hold_data(2);
    story.a.send_many(forth, 2, 1000);
    story.a.set_state(State::stopped);
    story.network.run_for(GENERATE(Duration(1ms), Duration(25s)));
    story.b.send(back, 8);
    story.network.run_for(20s);
    story.a.set_state(State::polling);
    CHECK(story.completes(back, 1s));
    CHECK(story.completes(forth, 1s));
}

TEST_CASE("closing delivers what was accepted, and frees both ends without lingering") {
    Duet story(each_format(), GENERATE(range(0, 10)));
    Stream& stream = story.connect(story.a, story.b);
    story.network.conditions.loss = 0.2;
    story.a.send_many(stream, 5, 1000);
    story.a.close(stream);
    story.network.run_for(31s);
    CHECK(stream.delivered == 8 + 5);
    for (Process* process : {&story.a, &story.b}) {
        CHECK(process->engine().connections().size() == 0);
        CHECK(process->is_at_rest());
    }
}

TEST_CASE("the second to close learns that its messages arrived, though the last ACK is lost") {
    Duet story(each_format());
    Stream& forth = story.connect(story.a, story.b);
    Stream& back = story.b.connect_to(story.a);
    story.a.close(forth);
    story.network.run_for(20ms);
    const Time resumes = story.network.now() + 50ms;
    story.network.filter = [&](const Packet& packet) {
        return packet.from == 2 || story.network.now() >= resumes;
    };
    story.b.send(back, 8);
    story.b.close(back);
    CHECK(story.b.shut_down() < 500ms);
    CHECK(story.b.take_warnings().empty());
}

TEST_CASE("a closed connection receives for as long as its peer uses the other direction") {
    Duet story(each_format());
    Stream& forth = story.connect(story.a, story.b);
    Stream& back = story.b.connect_to(story.a);
    story.a.close(forth);
    story.network.run_for(1h);
    story.b.send(back, 8);
    CHECK(story.completes(back));
    story.kill(2);
    story.network.run_for(20min);
    CHECK(story.a.engine().connections().size() == 0);
}

TEST_CASE("a closed connection lingers for a stock peer, and answers its reply") {
    Story story(Format::stock);
    Process& ours = story.start(1);
    StockPeer& stock = story.start_stock(2);
    ours.close(ours.connect_to(stock));
    story.network.run_for(4min);
    CHECK(stock.abandoned_by.empty());
    CHECK(ours.engine().connections().size() == 1);
    story.network.run_for(7min);
    CHECK(ours.engine().connections().size() == 0);
}

TEST_CASE("a linger time of 0 ends no connection that is in use") {
    Story story(each_format());
    story.configure = [](Config& config) { config.ud.linger_timeout = {}; };
    Process& a = story.start(1);
    Stream& stream = story.connect(a, story.start(2));
    story.network.run_for(1s);
    a.send(stream, 8);
    CHECK(story.completes(stream));
}

TEST_CASE("the second of a pair to close waits for no one") {
    Duet story(each_format());
    const auto [forth, back] = pair_up(story.a, story.b);
    story.a.send(forth, 8);
    REQUIRE(story.ends(story.a.flush(forth)) == UCS_OK);
    story.a.close(forth);
    story.network.run_for(20ms);
    story.b.close(back);
    CHECK(story.b.leave(0ms));
    story.network.run_for(20ms);
    CHECK(story.a.engine().connections().size() + story.b.engine().connections().size() == 0);
}

TEST_CASE("the peer of a closed pair times out, without a storm of probes") {
    Duet story(each_format());
    const auto [forth, back] = pair_up(story.a, story.b);
    story.a.send(forth, 8);
    REQUIRE(story.ends(story.a.flush(forth)) == UCS_OK);
    // Its unanswered finish keeps the closed end there to answer.
    story.network.filter = [&](const Packet& packet) {
        return story.header_of(packet).content.kind != Kind::fin;
    };
    story.a.close(forth);
    story.b.send(back, 8);
    CHECK(story.fails(back, 35s));
    CHECK(back.delivered == 0);
    CHECK(story.network.packets_carried < 5000);
}

TEST_CASE("an interface that closes unflushed outwaits a pause of the link") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    const Time resumes = story.network.now() + GENERATE(Duration(1s), Duration(20s));
    story.network.filter = [&](const Packet&) { return story.network.now() >= resumes; };
    story.a.send_many(stream, 5, 1000);
    if (GENERATE(false, true)) {
        story.a.close(stream);
    }
    story.a.shut_down();
    CHECK(stream.is_complete());
    CHECK(story.a.take_warnings().empty());
}

TEST_CASE("it outwaits a pause of a second towards stock too, but not a peer that has left") {
    Story story(Format::stock);
    Process& ours = story.start(1);
    Stream& stream = story.connect(ours, story.start_stock(2));
    const bool has_left = GENERATE(false, true);
    const Time resumes = has_left ? never : story.network.now() + 1s;
    story.network.filter = [&](const Packet&) { return story.network.now() >= resumes; };
    ours.send(stream, 1000);
    CHECK(ours.shut_down() < 2100ms);
    CHECK(stream.is_complete() == !has_left);
    CHECK(ours.take_warnings().size() == (has_left ? 1 : 0));
}

TEST_CASE("messages that are given up after a close are logged") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.kill(2);
    story.a.send(stream, 1000);
    SECTION("of the interface") {
        CHECK(in_seconds(story.a.shut_down()) == Approx(30).margin(0.1));
    }
    SECTION("of the interface, which does not wait if the peer's host says that it has ended") {
        story.network.conditions.reports_closed_ports = true;
        CHECK(story.a.shut_down() < 200ms);
    }
    SECTION("of the interface, which does not wait for those that were cancelled") {
        story.a.cancel(stream);
        story.a.close(stream);
        CHECK(story.a.shut_down() < 200ms);
    }
    SECTION("of the connection") {
        story.a.close(stream);
        story.network.run_for(10min);
    }
    const std::vector<std::string> warnings = story.a.take_warnings();
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], Contains("gave up on messages") && Contains("port 2"));
}

TEST_CASE("an interface closes promptly though the other end of its pair has closed") {
    Duet story(each_format());
    const auto [forth, back] = pair_up(story.a, story.b);
    const bool sends_first = GENERATE(false, true);
    const Duration pause = GENERATE(Duration(0us), Duration(12us), Duration(1s));
    CAPTURE(sends_first, pause.count());
    if (sends_first) {
        story.a.send(forth, 8);
        story.network.run_for(pause);
    }
    story.b.close(back);
    story.network.run_for(pause);
    story.a.send(forth, 8);
    CHECK(story.a.shut_down() < 1ms);
}

TEST_CASE("messages that a full receiver refuses are not taken for packet loss") {
    Story story(Format::wide);
    story.hardware.receive_capacity = 1 << 30;
    Process& a = story.start(1);
    Process& b = story.start(2);
    std::vector<Stream*> streams;
    while (streams.size() < 2000) {
        streams.push_back(&a.connect_to(b));
    }
    story.network.run_for(20ms);
    b.set_state(State::computing);
    for (Stream* stream : streams) {
        a.send_many(*stream, 3, a.max_message());
        story.network.run_for(100us);
    }
    story.network.run_for(1s);
    REQUIRE(b.engine().deliveries().is_full());
    b.set_state(State::polling);
    for (const Stream* stream : streams) {
        REQUIRE(story.completes(*stream));
    }
    CHECK(a.take_warnings().empty());
}

TEST_CASE("every timer setting recovers a loss, and times out on time") {
    Story story(each_format());
    const double backoff = GENERATE(1.0, 1e20, 1e308);
    const Duration tick =
        GENERATE(Duration(1ns), Duration(10ms), Duration(std::chrono::years(100)));
    CAPTURE(backoff, tick.count());
    story.configure = [&](Config& config) {
        config.ud.timer_backoff = backoff;
        config.ud.timer_tick = tick;
        config.ud.timeout = 1s;
    };
    Process& a = story.start(1);
    Stream& stream = story.connect(a, story.start(2));
    story.hold(4, [](const Packet&) { return true; });
    a.send(stream, 100);
    CHECK(story.completes(stream, 1s));
    story.kill(2);
    a.send(stream, 100);
    CHECK(story.fails(stream, 1100ms));
}

TEST_CASE("heavy loss gives one warning, which names the peer") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.network.conditions.loss = 0.3;
    story.a.send_many(stream, 12000, story.hardware.max_datagram - 300);
    REQUIRE(story.completes(stream, 10min));
    const std::vector<std::string> warnings = story.a.take_warnings();
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], Contains("heavy packet loss") && Contains("port 2"));
}

}  // namespace
}  // namespace ucshim::simulation
