// Handshakes, packets that belong to someone else, scale and limits.

#include "protocol/story.hpp"

namespace ucshim::simulation {
namespace {

using Catch::Contains;

/// Drops, repeats or delays each of the first six packets, as the digits of `fates` say in base 4.
void meddle(Network& network, unsigned fates) {
    network.filter = [&network, fates](const Packet& packet) mutable {
        enum Fate { pass, drop, repeat, delay };
        const auto fate = static_cast<Fate>(std::exchange(fates, fates / 4) % 4);
        if (fate == repeat || fate == delay) {
            network.inject(packet, 5 * network.conditions.delay);
        }
        return fate == pass || fate == repeat;
    };
}

TEST_CASE("every drop, duplicate and swap of the first six packets leaves one pair") {
    const auto [format, is_stock] = GENERATE(table<Format, bool>(
        {{Format::wide, false}, {Format::stock, false}, {Format::stock, true}}));
    const bool is_simultaneous = GENERATE(false, true);
    const bool ours_begins = GENERATE(true, false);
    for (unsigned fates = 0; fates < 1U << 12; ++fates) {
        Story story(format);
        meddle(story.network, fates);
        Process& ours = story.start(1);
        Node& other = is_stock ? static_cast<Node&>(story.start_stock(2)) : story.start(2);
        Node& first = ours_begins ? ours : other;
        Node& second = ours_begins ? other : ours;
        Stream& forth = first.connect_to(second);
        first.send_many(forth, 3, 100);
        if (!is_simultaneous) {
            story.completes(forth);
        }
        Stream& back = second.connect_to(first);
        second.send_many(back, 3, 100);
        story.network.run_for(20s);
        const Stream& own = ours_begins ? forth : back;
        if (!forth.is_complete() || !back.is_complete() ||
            ours.engine().connections().size() != 1 ||
            ours.connection(own).remote() != other.credentials(ours_begins ? back : forth)) {
            FAIL("fates " << fates);
        }
    }
    SUCCEED();
}

TEST_CASE("a message that stock sends ahead of its reply arrives, though it is lost at first") {
    Story story(Format::stock);
    Process& ours = story.start(1);
    StockPeer& stock = story.start_stock(2);
    stock.defers_replies = true;
    ours.connect_to(stock);
    story.network.run_for(story.network.conditions.delay);
    Stream& stream = stock.connect_to(ours);
    story.hold_data(GENERATE(0, 1, 4, 10));
    stock.send(stream, GENERATE(8, 1000));
    CHECK(story.completes(stream, 25s));
    CHECK(ours.take_warnings().empty());
}

TEST_CASE("a request that stock gave up in a simultaneous connect is skipped") {
    Story story(Format::stock);
    Process& ours = story.start(1);
    StockPeer& stock = story.start_stock(2);
    story.hold(1, [](const Packet& packet) { return packet.from == 2; });
    Stream& back = stock.connect_to(ours);
    Stream& forth = ours.connect_to(stock);
    stock.send(back, 100);
    ours.send(forth, 100);
    CHECK(story.completes(forth, 1ms));
    const bool is_only_late = GENERATE(false, true);
    if (is_only_late) {
        story.network.inject(story.held.at(0));
    }
    CHECK(story.completes(back, is_only_late ? 100ms : 2s));
}

TEST_CASE("that request is also skipped when stock's window keeps it from repeating its reply") {
    Story story(Format::stock);
    Process& ours = story.start(1);
    StockPeer& stock = story.start_stock(2);
    stock.defers_replies = true;
    story.hold(1, [](const Packet& packet) { return packet.from == 2; });
    Stream& back = stock.connect_to(ours);
    ours.connect_to(stock);
    for (int count = 0; count < 10; ++count) {
        stock.send(back, 100);
    }
    CHECK(story.completes(back, 2s));
}

TEST_CASE("a handshake that stock cannot finish, even with itself, fails at both ends") {
    Story story(Format::stock);
    Node& other = GENERATE(true, false) ? static_cast<Node&>(story.start(1)) : story.start_stock(1);
    StockPeer& stock = story.start_stock(2);
    stock.defers_replies = true;
    // Its CREQ and its CREP are lost, and between them goes a message that waits for a NACK.
    story.hold(2, [&](const Packet& packet) { return packet.from == 2 && !story.is_data(packet); });
    Stream& back = stock.connect_to(other);
    Stream& forth = other.connect_to(stock);
    story.network.run_for(story.network.conditions.delay);
    stock.send(back, 1000);
    story.network.run_for(1s);
    CHECK(stock.waits_for_nack_from(1));
    CHECK(story.fails(back, 40s));
    if (dynamic_cast<Process*>(&other) != nullptr) {
        CHECK(story.fails(forth));
    }
}

TEST_CASE("a connect adopts the passive connection with its number, and sends nothing") {
    Duet story(each_format());
    const std::array forth{&story.connect(story.a, story.b), &story.connect(story.a, story.b)};
    const std::uint64_t packets = story.network.packets_carried;
    for (const Stream* stream : forth) {
        const Stream& back = story.b.connect_to(story.a);
        CHECK(story.b.connection(back).remote() == story.a.credentials(*stream));
    }
    CHECK(story.network.packets_carried == packets);
    CHECK(story.b.engine().connections().size() == 2);
}

TEST_CASE("an interface connects to itself") {
    Duet story(each_format());
    story.a.close(story.connect(story.a, story.a));
    story.network.run_for(1s);
    CHECK(story.a.engine().connections().size() == 0);
}

TEST_CASE("one end of a pair may send before the other is connected, but not connect twice") {
    Duet story(each_format());
    Stream& forth = story.a.create(2);
    Stream& back = story.b.create(1);
    story.b.send(back, 100);
    story.a.pair(forth, story.b.credentials(back));
    story.a.send_many(forth, 50, 100);
    story.network.run_for(1s);
    story.b.pair(back, story.a.credentials(forth));
    CHECK(story.completes(forth));
    CHECK(story.completes(back));
    CHECK_THROWS_WITH(story.b.pair(back, story.a.credentials(forth)),
                      Contains("already connected"));
}

TEST_CASE("without a route, connecting fails, answering warns, and other peers go on") {
    Duet story(each_format());
    Process& c = story.start(3);
    story.a.link().unreachable = 3;
    CHECK_THROWS_WITH(story.a.connect_to(c), "no route");
    c.connect_to(story.a);
    story.connect(story.a, story.b);
    CHECK(story.a.take_warnings() == std::vector<std::string>{"no route"});
    CHECK(story.a.engine().connections().size() == 1);
}

TEST_CASE("connecting and sending need no locked memory") {
    Duet story(each_format());
    story.a.link().refuses_memory = story.b.link().refuses_memory = true;
    Stream& stream = story.a.connect_to(story.b);
    story.a.send(stream, 8);
    CHECK(story.completes(stream));
}

TEST_CASE("an acknowledgement from before a flap and a reconnect is dropped and counted") {
    Duet story(each_format());
    Stream& old = story.connect(story.a, story.b);
    story.hold(SIZE_MAX, [](const Packet& packet) { return packet.from == 2; });
    story.a.send(old, 8);
    REQUIRE(story.fails(old));
    story.network.filter = {};
    story.a.close(old);
    story.connect(story.a, story.b);
    CHECK(story.ignores(story.a, story.held.at(0)));
}

TEST_CASE("a peer restarts on its port 1,000 times: the old fails, the new works, memory returns") {
    Story story(each_format());
    const bool is_stock = story.hardware.format == Format::stock && GENERATE(false, true);
    Process& survivor = story.start(1);
    Stream* adopted = nullptr;
    for (int life = 0; life < 1000; ++life) {
        Node& peer = is_stock ? static_cast<Node&>(story.start_stock(2)) : story.start(2);
        Stream& stream = peer.connect_to(survivor);
        peer.send(stream, 100);
        REQUIRE(story.completes(stream));
        story.network.run_for(50ms);
        if (life == 0) {
            adopted = &survivor.connect_to(peer);
        } else if (life == 1) {
            CHECK_THAT(adopted->failure.value().message, Contains("has restarted"));
            survivor.close(*adopted);
        }
    }
    CHECK(survivor.engine().connections().size() == 1);
    CHECK(survivor.is_at_rest());
}

TEST_CASE("a request or an address from before a restart harms no live connection") {
    Duet story(each_format());
    story.hold(1, [](const Packet&) { return true; });
    story.b.connect_to(story.a);
    const Token old_token = story.b.token();
    Process& reborn = story.start(2);
    Stream& stream = story.connect(reborn, story.a);
    story.network.inject(story.held.at(0));
    story.a.connect(2, old_token);
    story.network.run_for(20min);
    reborn.send(stream, 8);
    CHECK(story.completes(stream));
}

TEST_CASE("a packet for a closed connection reaches none of its successors") {
    Duet story(each_format());
    auto [forth, back] = pair_up(story.a, story.b);
    story.hold_data(1);
    story.a.send(forth, 100);
    REQUIRE(story.completes(forth));
    story.a.close(forth);
    story.b.close(back);
    for (int reuse = 0; reuse < 16 * 256; ++reuse) {
        story.network.run_for(20ms);
        auto [next_forth, next_back] = pair_up(story.a, story.b);
        REQUIRE(story.ignores(story.b, story.held.at(0)));
        story.a.close(next_forth);
        story.b.close(next_back);
    }
}

TEST_CASE("a packet flooded to a process with the same numbers is dropped") {
    Story story(each_format());
    story.configure = [](Config& config) { config.seed = 1; };
    Process& b = story.start(2);
    Process& c = story.start(3);
    Process& a = story.start(1);
    const auto [to_b, from_b] = pair_up(a, b);
    // A token, or on stock's format the sender, is all that tells them apart.
    const auto [to_c, from_c] =
        pair_up(story.hardware.format == Format::wide ? a : story.start(4), c);
    REQUIRE(b.credentials(from_b).id == c.credentials(from_c).id);
    story.hold_data(1);
    a.send(to_b, 100);
    CHECK(story.ignores(c, story.held.at(0)));
}

TEST_CASE("a duplicate at the sequence wrap is one, and what follows is accepted") {
    Story story(each_format());
    const std::uint32_t first = GENERATE(65533U, UINT32_MAX - 2);
    story.configure = [&](Config& config) { config.first_psn = Psn(first); };
    Process& a = story.start(1);
    Process& b = story.start(2);
    Stream& stream = pair_up(a, b).first;
    story.hold(SIZE_MAX, [&](const Packet& packet) { return story.is_data(packet); });
    a.set_state(State::stopped);
    for (int count = 0; count < 5; ++count) {
        a.send(stream, 1400);
        story.network.run_for(20us);
    }
    for (const int index : {1, 3, 2, 3, 0}) {
        story.network.inject(story.held.at(index));
    }
    story.network.run_for(2us);
    CHECK(stream.delivered == 4);
    CHECK(b.engine().counters().drops == 1);
    story.network.inject(story.held.at(4));
    CHECK(story.completes(stream));
}

TEST_CASE("a duplicate that outlives 16 sequence bits is dropped") {
    Duet story(Format::wide);
    Stream& stream = story.connect(story.a, story.b);
    story.hold_data(1);
    for (int count = 0; count < 65536; ++count) {
        story.a.send(stream, 8, Method::zero_copy);  // Never bundled.
    }
    REQUIRE(story.completes(stream));
    REQUIRE(story.a.connection(stream).next_psn() - story.header_of(story.held.at(0)).psn == 65536);
    const Counters before = story.b.engine().counters();
    story.network.inject(story.held.at(0));
    story.network.run_for(1ms);
    CHECK(story.b.engine().counters().drops == before.drops + 1);
    CHECK(story.b.engine().counters().accepted == before.accepted);
}

TEST_CASE("a wide packet without the token, or the nonce, changes nothing and gets no reply") {
    Duet story(Format::wide);
    std::vector<Packet> seen;
    story.network.filter = [&](const Packet& packet) {
        if (packet.to == 2) {
            seen.push_back(packet);
        }
        return true;
    };
    Stream& stream = story.connect(story.a, story.b);
    story.a.send_many(stream, 3, 8);
    story.a.send(stream, 5000);
    story.a.check(stream);
    story.network.run_for(20ms);
    story.network.filter = {};
    const Connection& target =
        *story.b.engine().connections().find(story.a.connection(stream).remote().id);
    const Time heard_at = target.peer()->heard_at();

    const bool spoils_token = GENERATE(true, false);
    for (Packet packet : seen) {
        Header header = story.header_of(packet);
        header.ack_request = true;
        if (header.content.kind != Kind::creq) {
            header.psn = target.receive_queue().last() + 1;
        }
        if (spoils_token) {
            header.token = Token{static_cast<std::uint64_t>(header.token) ^ 1ULL << 63};
        } else {
            header.nonce = Nonce{static_cast<std::uint32_t>(header.nonce) + 1};
        }
        encode(Format::wide, header, packet.bytes.data());
        CHECK(story.ignores(story.b, packet));
    }
    CHECK(target.peer()->heard_at() == heard_at);
    CHECK(story.b.is_at_rest());
}

TEST_CASE("a packet that is cut short, or acknowledges the unsent, is dropped and counted") {
    Duet story(each_format());
    story.hold(1, [](const Packet&) { return true; });
    Stream& stream = story.connect(story.a, story.b);
    Packet request = story.held.at(0);
    while (!request.bytes.empty()) {
        request.bytes.pop_back();
        CHECK(story.ignores(story.b, request));
    }
    story.hold_data(1);
    story.a.send(stream, 8);
    story.a.set_state(State::stopped);
    Header header = story.header_of(story.held.at(0));
    ++header.ack;
    encode(story.hardware.format, header, story.held[0].bytes.data());
    CHECK(story.ignores(story.b, story.held[0]));
}

TEST_CASE("1,000 processes connect to one at once through a small receive buffer") {
    Story story(each_format());
    story.hardware.receive_capacity = 208 << 10;
    Process& hub = story.start(1);
    for (Port port = 2; port < 1002; ++port) {
        Process& process = story.start(port);
        process.send(process.connect_to(hub), 100);
    }
    story.network.run_for(1s);
    CHECK(std::ranges::all_of(story.ledger.streams(), &Stream::is_complete));
    CHECK(hub.engine().connections().size() == 1000);
    CHECK(story.network.packets_carried < 20'000);
}

TEST_CASE("100,000 idle endpoints cost no packet, timer or buffer") {
    constexpr std::size_t count = 100'000;
    Duet story(each_format());
    std::vector<Stream*> streams;
    while (streams.size() < count) {
        streams.push_back(&story.a.connect_to(story.b));
        story.network.run_for(1us);
    }
    story.network.run_for(1s);
    CHECK(story.b.engine().connections().size() == count);
    CHECK(story.network.packets_carried <= 5 * count);
    // Timers and flushes visit flights alone, and each flight counts as a resource.
    CHECK(story.a.is_at_rest());
    CHECK(story.b.is_at_rest());
    CHECK_FALSE(story.a.engine().has_timers());

    const std::uint64_t packets = story.network.packets_carried;
    story.a.send(*streams[count / 2], 8);
    CHECK(story.a.engine().flush_all() == UCS_INPROGRESS);
    CHECK(story.a.engine().resources_in_use() == 2);
    story.network.run_for(1s);
    CHECK(story.a.engine().flush_all() == UCS_OK);
    CHECK(story.network.packets_carried <= packets + 4);

    for (Stream* stream : streams) {
        story.a.close(*stream);
        story.network.run_for(1us);
    }
    story.network.run_for(1s);
    CHECK(story.a.engine().connections().size() + story.b.engine().connections().size() == 0);
}

TEST_CASE("requests that are never confirmed take a bounded number of endpoints") {
    Duet story(each_format());
    story.network.filter = [](const Packet& packet) { return packet.from == 1; };
    for (int count = 0; count < 17000; ++count) {
        story.a.connect_to(story.b);
        story.network.run_for(100ns);
    }
    story.network.run_for(5ms);
    CHECK(story.b.engine().connections().size() == 16384);
    story.network.filter = {};
    story.network.run_for(5s);
    CHECK(story.b.engine().connections().size() == 17000);
}

TEST_CASE("a connection past the table's limit is refused clearly, until another goes") {
    IdTable table(0xfffffe, 3);
    std::deque<TableEntry> endpoints;
    const auto add = [&] { table.add(endpoints.emplace_back()); };
    for (int count = 0; count < 3; ++count) {
        add();
        CHECK(endpoints.back().id() != ConnectionId::none);
    }
    CHECK_THROWS_WITH(add(), "an interface holds at most 3 endpoints");
    table.remove(endpoints.front());
    CHECK_NOTHROW(add());
}

}  // namespace
}  // namespace ucshim::simulation
