// Delivery, loss recovery, congestion, bundling, and what users wait for.

#include <set>

#include "protocol/story.hpp"

namespace ucshim::simulation {
namespace {

/// Too large for two to share a datagram.
std::uint32_t lone_size(const Story& story) {
    return story.hardware.max_datagram - 100;
}

TEST_CASE("every size arrives once and in order through a hostile network") {
    Duet story(each_format());
    story.network.conditions = {
        .loss = 0.3, .bursts = 0.01, .duplication = 0.2, .stragglers = 0.05, .jitter = 100us};
    const auto [forth, back] = pair_up(story.a, story.b);
    const Method method = GENERATE(Method::copy, Method::fill, Method::zero_copy);
    for (std::uint32_t size = 8; size < story.a.max_message(); size += 1 + size / 16) {
        story.a.send(forth, size, method);
        story.b.send(back, size, method);
    }
    story.a.send(forth, story.a.max_message(), method);
    CHECK(story.completes(forth, 60s));
    CHECK(story.completes(back, 60s));
}

TEST_CASE("empty messages arrive, alone and in bundles") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.b.set_state(State::stopped);
    for (int count = 0; count < 7; ++count) {
        story.a.engine().send(story.a.connection(stream), 7, {}, 0);
    }
    story.a.engine().transmit();
    story.network.run_for(15us);
    story.b.engine().receive(Caller::application);
    std::vector<Delivery> deliveries;
    story.b.engine().deliveries().take_all(deliveries);
    REQUIRE(deliveries.size() == 4);
    CHECK(deliveries[0].payload.bytes.empty());
    CHECK(deliveries[3].payload.bytes.size() == 4 * sizeof(RecordHeader));
}

TEST_CASE("early packets are kept, and only the lost ones are resent, before any timer") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    const Counters before = story.a.engine().counters();
    story.hold_data(2);
    story.a.send_many(stream, 8, lone_size(story));
    REQUIRE(story.completes(stream, 3 * story.network.conditions.delay + 10us));
    CHECK(story.a.engine().counters().retransmits == before.retransmits + 2);
    CHECK(story.a.engine().counters().probes == before.probes);
}

TEST_CASE("a probe finds a lost tail within a few measured round trips") {
    Duet story(each_format());
    const Duration delay = story.network.conditions.delay = GENERATE(Duration(20us), Duration(1ms));
    Stream& stream = story.connect(story.a, story.b);
    const Counters before = story.a.engine().counters();
    story.hold_data(1);
    story.a.send(stream, 8);
    CHECK_FALSE(story.completes(stream, 4 * delay));
    CHECK(story.completes(stream, 6 * delay));
    CHECK(story.a.engine().counters().probes > before.probes);
    CHECK(story.a.engine().counters().retransmits == before.retransmits + 1);
}

TEST_CASE("a slow receiver is probed, not sent its data again") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.b.set_state(State::stopped);
    story.a.send_many(stream, 5, lone_size(story));
    story.network.run_for(1s);
    story.b.set_state(State::polling);
    CHECK(story.ends(story.a.flush(stream)) == UCS_OK);
    CHECK(story.a.engine().counters().retransmits == 0);
}

TEST_CASE("the window starts small, doubles each round trip and shrinks on loss") {
    Duet story(each_format());
    story.network.conditions = {.delay = 1ms, .bytes_per_second = 2e9};
    Stream& stream = story.connect(story.a, story.b);
    const std::uint32_t earlier = stream.delivered;
    story.a.send_many(stream, 2000, lone_size(story));
    story.network.run_for(1500us);
    const std::uint32_t first_round = stream.delivered - earlier;
    CHECK(first_round <= 11);
    story.network.run_for(7ms);  // Three more round trips, and the last window is paced.
    CHECK(stream.delivered - earlier >= 12 * first_round);

    story.hold_data(1);
    const auto has_shrunk = [&, peak = 0U]() mutable {
        const std::uint32_t size = story.a.connection(stream).statistics().cwnd;
        peak = std::max(peak, size);
        return size < peak;
    };
    CHECK(story.network.run_until(has_shrunk, 10ms));
    CHECK(story.completes(stream));
}

TEST_CASE("two flows share a slow link evenly, with few resends") {
    Duet story(each_format());
    Process& c = story.start(3);
    story.network.conditions = {.delay = 50us, .bytes_per_second = 1e8, .queue_time = 2ms};
    Stream& first = story.connect(story.a, c);
    Stream& second = story.connect(story.b, c);
    // Long enough for several reductions, since slow start leaves the two unequal.
    constexpr int count = 80'000;
    story.a.send_many(first, count, lone_size(story));
    story.b.send_many(second, count, lone_size(story));
    const Time start = story.network.now();
    REQUIRE(
        story.network.run_until([&] { return first.is_complete() || second.is_complete(); }, 10s));
    CHECK(std::min(first.delivered, second.delivered) > count * 6 / 10);
    const double bytes = double(first.delivered + second.delivered) * lone_size(story);
    CHECK(bytes / in_seconds(story.network.now() - start) > 0.85e8);
    CHECK(story.a.engine().counters().retransmits < count / 20);
}

TEST_CASE("many senders to a small receive buffer finish with under 5% resends") {
    Story story(each_format());
    story.hardware.receive_capacity = 208 << 10;
    Process& sink = story.start(1);
    std::vector<std::pair<Process*, Stream*>> flows;
    for (Port port = 2; port < 18; ++port) {
        Process& sender = story.start(port);
        flows.emplace_back(&sender, &sender.connect_to(sink));
        sender.send_many(*flows.back().second, 1000, lone_size(story));
    }
    // It reads its buffer only now and then.
    for (int round = 0; round < 2000; ++round) {
        sink.set_state(State::stopped);
        story.network.run_for(200us);
        sink.set_state(State::polling);
        story.network.run_for(2us);
    }
    std::uint64_t resends = 0;
    for (const auto& [sender, stream] : flows) {
        CHECK(stream->is_complete());
        resends += sender->engine().counters().retransmits;
    }
    CHECK(resends < 16000 / 20);
}

TEST_CASE("a lone message leaves in its call, and a burst shares datagrams") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    const Counters& counters = story.a.engine().counters();
    const std::uint64_t before = counters.datagrams;
    story.a.send(stream, 8);
    CHECK(counters.datagrams == before + 1);
    story.a.send_many(stream, 1000, 8);
    story.a.set_state(State::computing);
    const std::uint32_t accepted = stream.accepted;
    CHECK(story.network.run_until([&] { return stream.delivered >= accepted; }, 1ms));
    story.a.set_state(State::polling);
    CHECK(story.completes(stream));
    CHECK(counters.datagrams - before < 1000 / 12);
}

TEST_CASE("a full send queue and a device that reads late lose and mix nothing") {
    Story story(each_format());
    story.hardware.send_queue = 2;
    story.hardware.device_delay = 200us;
    Process& hub = story.start(1);
    std::vector<Stream*> streams;
    for (Port port = 2; port < 5; ++port) {
        streams.push_back(&hub.connect_to(story.start(port)));
        for (int count = 0; count < 20; ++count) {
            hub.send(*streams.back(), 3000, count % 2 == 0 ? Method::zero_copy : Method::copy);
        }
    }
    for (const Stream* stream : streams) {
        CHECK(story.completes(*stream));
    }
}

TEST_CASE("a bulk flow does not keep others off a full link") {
    Story story(each_format());
    story.hardware.send_queue = 2;
    story.hardware.device_delay = 100us;
    story.configure = [](Config& config) { config.ud.max_window = 20; };
    Process& a = story.start(1);
    Process& b = story.start(2);
    Stream& bulk = story.connect(a, b);
    Stream& other = story.connect(a, b);
    a.send_many(bulk, 1000, lone_size(story));
    story.network.run_for(2ms);
    a.send(other, 8);
    CHECK(story.completes(other, 500us));
    CHECK(story.completes(bulk));
    CHECK(a.engine().counters().retransmits == 0);
}

TEST_CASE("every size passes a 1280 hop that drops silently, even a slow one") {
    Story story(Format::wide);
    story.hardware.max_datagram = GENERATE(1472, 8972);
    story.network.conditions = {
        .black_hole = 1280 - 48, .bytes_per_second = GENERATE(0.0, 1e6), .queue_time = 1s};
    Process& a = story.start(1);
    Stream& stream = story.connect(a, story.start(2));
    for (std::uint32_t size = a.max_message(); size >= 8; size = size * 7 / 8) {
        a.send(stream, size);
    }
    CHECK(story.completes(stream, 4s));
}

TEST_CASE("pieces of attempts with different steps join into the right bytes") {
    Story story(Format::wide, GENERATE(range(0, 40)));
    story.hardware.max_datagram = 8972;
    story.hardware.send_queue = 2;
    story.hardware.device_delay = 1us;
    Process& a = story.start(1);
    Stream& stream = story.connect(a, story.start(2));
    story.network.conditions = {.loss = 0.3, .stragglers = 0.2, .black_hole = 1232};
    // A middle piece of the smaller step is as long as the last piece of the larger.
    a.send_many(stream, 4, ethernet_datagram + BlackHoleDetector::base_datagram - 2 * 30 - 24);
    a.send(stream, 8900);
    CHECK(story.completes(stream, 30s));
}

TEST_CASE("every size arrives where the two ends' MTUs differ") {
    Story story(each_format());
    story.hardware.max_datagram = 4096;
    Process& large = story.start(1);
    story.hardware.max_datagram = GENERATE(256, 1024);
    Stream& stream = pair_up(large, story.start(2)).first;
    for (std::uint32_t size = GENERATE(1100, 4000); size >= 8; size = size * 7 / 8) {
        large.send(stream, size);
    }
    CHECK(story.completes(stream));
}

TEST_CASE("the smallest segment sizes survive loss") {
    Story story(Format::stock);
    story.hardware.max_datagram = GENERATE(128, 200, 255);
    Process& a = story.start(1);
    Stream& stream = story.connect(a, story.start(2));
    a.send_many(stream, 3000, a.max_message());
    story.network.run_for(150us);
    story.network.conditions.loss = 0.3;
    CHECK(story.completes(stream));
}

TEST_CASE("waiting endpoints are served in turn, and nothing overtakes a queue") {
    Duet story(each_format());
    Stream& first = story.connect(story.a, story.b);
    Stream& second = story.connect(story.a, story.b);
    story.a.set_state(State::computing);
    story.a.send_many(first, 400, lone_size(story));
    story.a.send_many(second, 400, lone_size(story));
    story.network.run_for(10ms);
    REQUIRE(first.accepted == first.delivered);

    Engine& engine = story.a.engine();
    CHECK(story.a.connection(first).admit() == UCS_ERR_NO_RESOURCE);
    CHECK(engine.flush(story.a.connection(first), nullptr) == UCS_ERR_NO_RESOURCE);
    const Stream* last = nullptr;
    for (int count = 0; count < 6; ++count) {
        auto& request = static_cast<Process::Request&>(*engine.pending().begin());
        CHECK(std::exchange(last, request.stream) != request.stream);
        CHECK(story.a.connection(*request.stream).admit() == UCS_OK);
        engine.pending().end(request, false);
    }
    story.a.set_state(State::polling);
    CHECK(story.completes(first));
    CHECK(story.completes(second));
}

TEST_CASE("a flush waits for the acknowledgement, and polling it sends nothing more") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    CHECK(story.a.flush(stream).status == UCS_OK);
    story.b.set_state(State::stopped);
    story.a.send(stream, 100);
    const Process::Request& flush = story.a.flush(stream);
    const std::uint64_t datagrams = story.a.engine().counters().datagrams;
    CHECK(story.a.engine().flush_all() == UCS_INPROGRESS);
    CHECK(story.a.engine().counters().datagrams == datagrams);
    CHECK(story.ends(flush, 1s) == UCS_INPROGRESS);
    story.b.set_state(State::polling);
    CHECK(story.ends(flush) == UCS_OK);
    CHECK(story.a.engine().flush_all() == UCS_OK);
}

TEST_CASE("a cancel returns the user's memory at once and leaves no gap") {
    Story story(each_format());
    story.hardware.device_delay = 100us;
    Process& a = story.start(1);
    Stream& stream = story.connect(a, story.start(2));
    story.hold_data(GENERATE(0, 1));
    const Process::Request& send = a.send(stream, 3000, Method::zero_copy);
    const Process::Request& flush = a.flush(stream);
    a.cancel(stream);
    CHECK(send.status == UCS_ERR_CANCELED);
    CHECK(flush.status == UCS_ERR_CANCELED);
    a.send(stream, 8);
    CHECK(story.completes(stream));
}

TEST_CASE("a flush covers a message that joined a cancelled bundle") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    story.a.send_many(stream, 2, 8);
    story.a.cancel(stream);
    story.a.send(stream, 8);
    const Process::Request& flush = story.a.flush(stream);
    CHECK_FALSE(flush.status);
    CHECK(story.ends(flush) == UCS_OK);
}

TEST_CASE("an acknowledgement that contradicts earlier ranges strands no flush") {
    Duet story(each_format());
    Stream& stream = story.connect(story.a, story.b);
    const Psn first = story.a.connection(stream).next_psn();
    story.hold(SIZE_MAX, [&](const Packet& packet) {
        return packet.from == 2 || (story.is_data(packet) && story.header_of(packet).psn == first);
    });
    story.a.send_many(stream, 2, lone_size(story));
    story.network.run_for(15us);
    Packet report = story.held.at(1);
    story.network.inject(report);
    Header header = story.header_of(report);
    header.ack = first;
    encode(story.hardware.format, header, report.bytes.data());
    story.network.inject(report);
    story.network.run_for(2us);
    CHECK(story.a.engine().flush_all() == UCS_OK);
}

TEST_CASE("a stock peer talks with us in both modes under loss, and sees no extension") {
    Story story(Format::stock, GENERATE(range(0, 20)));
    Process& ours = story.start(1);
    StockPeer& stock = story.start_stock(2);
    story.network.conditions = {.loss = GENERATE(0.0, 0.05), .duplication = 0.02, .jitter = 5us};
    const auto [forth, back] = pair_up(ours, stock);
    const std::array<std::pair<Node*, Stream*>, 4> flows{{{&ours, &forth},
                                                          {&stock, &back},
                                                          {&ours, &ours.connect_to(stock)},
                                                          {&stock, &stock.connect_to(ours)}}};
    for (const auto& [node, stream] : flows) {
        node->check(*stream);
        node->send_many(*stream, 100, 8);
        node->send_many(*stream, 20, node->max_message());
    }
    for (const auto& [node, stream] : flows) {
        CHECK(story.completes(*stream, 100s));
    }
    CHECK(ours.connection(forth).peer_kind() != PeerKind::ucshim);
}

TEST_CASE("the link hears of each window that may be sent to it, and no grant is wider") {
    Duet story(Format::stock);
    const std::size_t ours = story.a.link().traits().max_rwnd;
    const std::size_t stocks = Settings::defaults().ud.max_window;
    const auto newly_expected = [&] { return std::exchange(story.a.link().expected_datagrams, 0); };
    const Stream& stream = story.connect(story.b, story.a);
    CHECK(newly_expected() == ours);
    CHECK(story.b.connection(stream).statistics().rwnd ==
          ours * story.a.link().traits().datagram_cost);

    story.connect(story.a, story.start_stock(3));
    CHECK(newly_expected() == stocks);
    story.start_stock(4).connect_to(story.a);
    story.network.run_for(20ms);
    CHECK(newly_expected() == stocks);
    pair_up(story.a, story.b);  // Nothing has shown whose the other end is.
    CHECK(newly_expected() == stocks);

    const Process& crowd = story.start(5);
    for (int count = 0; count < 10; ++count) {
        story.a.connect_to(crowd);
    }
    story.network.run_for(20ms);
    CHECK(newly_expected() == 4 * ours);
}

TEST_CASE("a gap that only stock's probe reveals is answered with a NACK") {
    Story story(Format::stock);
    Process& ours = story.start(1);
    StockPeer& stock = story.start_stock(2);
    Stream& stream = stock.connect_to(ours);
    story.hold_data(1);
    stock.send(stream, 1000);
    CHECK(story.completes(stream, 100ms));
}

TEST_CASE("a gap in each direction starts no duel of NACKs with stock") {
    Story story(Format::stock);
    Process& ours = story.start(1);
    StockPeer& stock = story.start_stock(2);
    const auto [forth, back] = pair_up(ours, stock);
    story.hold_data(SIZE_MAX);
    ours.send(forth, 1000);
    stock.send(back, 1000);
    story.network.run_for(1s);
    CHECK(story.network.packets_carried < 1000);
}

TEST_CASE("paired endpoints of ours find each other out on stock's format") {
    Duet story(Format::stock);
    const auto [forth, back] = pair_up(story.a, story.b);
    std::set<Kind> kinds;
    story.network.filter = [&](const Packet& packet) {
        kinds.insert(story.header_of(packet).content.kind);
        return true;
    };
    story.a.send_many(forth, 200, 8);
    CHECK_FALSE(kinds.contains(Kind::bundle));
    CHECK(story.completes(forth));
    CHECK(kinds.contains(Kind::bundle));
    CHECK(story.b.connection(back).peer_kind() == PeerKind::ucshim);
}

}  // namespace
}  // namespace ucshim::simulation
