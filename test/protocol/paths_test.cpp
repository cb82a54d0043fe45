// How a peer's traffic finds a path, keeps one, and tells a stopped peer from a dead one.

#include "protocol/story.hpp"

namespace ucshim::simulation {
namespace {

/// Two processes with an address on each of two subnets.
struct TwoSubnets : Story {
    TwoSubnets() : Story(Format::wide) {}

    static std::string path_of(Process& process, const Stream& stream) {
        return process.connection(stream).peer()->path().describe();
    }
    static void block_udp(Station& station, bool is_blocked = true) {
        for (Station::Obstacles& each : station.obstacles) {
            each.drops_udp_in = is_blocked;
        }
    }

    Process& a = (hardware.subnets = 2, start(1));
    Process& b = start(2);
};

TEST_CASE_METHOD(TwoSubnets, "on a healthy network nothing moves, and one stream is tried") {
    Stream& stream = connect(a, b);
    a.send_many(stream, 100, 1000);
    CHECK(completes(stream));
    const std::uint64_t wake_ups = (network.run_for(20s), network.wake_ups);
    network.run_for(100s);
    CHECK(network.wake_ups == wake_ups);
    CHECK(network.streams_opened == 2);
    CHECK(a.engine().counters().moves + b.engine().counters().moves == 0);
    CHECK(a.take_warnings().empty());
}

TEST_CASE_METHOD(TwoSubnets, "the first message finds the best path that works") {
    std::string expected = "port 2 on subnet 0 by TCP";
    SECTION("UDP is blocked towards the peer") {
        block_udp(b);
    }
    SECTION("UDP is blocked on the way back") {
        block_udp(a);
    }
    SECTION("the best link is dead") {
        b.obstacles[0].is_unplugged = true;
        expected = "port 2 on subnet 1";
    }
    SECTION("both") {
        b.obstacles[0].is_unplugged = b.obstacles[1].drops_udp_in = true;
        expected = "port 2 on subnet 1 by TCP";
    }
    Stream& stream = a.connect_to(b);
    a.send_many(stream, 100, 1000);
    CHECK(completes(stream, 300ms));
    CHECK(path_of(a, stream) == expected);
    const std::vector<std::string> warnings = a.take_warnings();
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], Catch::EndsWith("moved to " + expected));
}

TEST_CASE_METHOD(TwoSubnets, "traffic survives the loss of its link, and returns to it") {
    Stream& forth = connect(a, b);
    Stream& back = connect(b, a);
    const bool has_other_link = GENERATE(true, false);
    b.obstacles[0].drops_udp_in = true;
    b.obstacles[1].is_unplugged = !has_other_link;
    a.send_many(forth, 500, 1000);
    b.send_many(back, 500, 1000);
    CHECK(completes(forth, 1s));
    CHECK(completes(back, 1s));
    CHECK(path_of(a, forth) != "port 2 on subnet 0");

    b.obstacles = {};
    for (int round = 0; round < 30; ++round) {
        a.send(forth, 100);
        CHECK(completes(forth, 1s));
        network.run_for(100ms);
    }
    CHECK(path_of(a, forth) == "port 2 on subnet 0");
    CHECK(path_of(b, back) == "port 1 on subnet 0");
}

TEST_CASE_METHOD(TwoSubnets, "a second peer on a machine with a fault waits for no race") {
    block_udp(b);
    a.close(connect(a, b));
    network.run_for(10s);
    REQUIRE(a.engine().connections().size() == 0);
    Stream& stream = a.connect_to(b);
    a.send(stream, 100);
    CHECK(completes(stream, 1ms));
}

TEST_CASE_METHOD(TwoSubnets, "traffic leaves a network that polices UDP, and is slow to return") {
    Stream& stream = connect(a, b);
    Time next_token;
    network.filter = [&](const Packet& packet) {
        if (packet.to != 2 || packet.route.stream != 0) {
            return true;
        }
        next_token = std::max(next_token, network.now() - 25ms);
        return next_token <= network.now() && (next_token += 5ms, true);
    };
    a.send_many(stream, 5000, 1000);
    CHECK(completes(stream, 2s));
    for (int second = 0; second < 60; ++second) {
        a.send_many(stream, 500, 1000);
        CHECK(completes(stream, 2s));
        network.run_for(1s);
    }
    CHECK(a.engine().counters().moves < 10);
}

TEST_CASE_METHOD(TwoSubnets, "peers that connect at once without UDP agree on a stream") {
    block_udp(b);
    block_udp(a, GENERATE(true, false));
    Stream& there = a.connect_to(b);
    Stream& back = b.connect_to(a);
    a.send_many(there, 10, 8);
    b.send_many(back, 10, 8);
    CHECK(completes(there, 100ms));
    CHECK(completes(back, 10ms));
    for (int round = 0; round < 300; ++round) {
        a.send_many(there, 1, 8);
        b.send_many(back, 1, 8);
        REQUIRE(completes(there, 10ms));
        REQUIRE(completes(back, 10ms));
        network.run_for(10ms);
    }
    CHECK(a.engine().counters().moves == 1);
    CHECK(b.engine().counters().moves == 1);
}

TEST_CASE_METHOD(TwoSubnets, "a path that passes only small packets is left") {
    network.conditions.black_hole = 1000;
    Stream& stream = a.connect_to(b);
    a.send_many(stream, 100, 5000);
    CHECK(completes(stream, 1s));
    CHECK_THAT(path_of(a, stream), Catch::Contains("TCP"));
}

TEST_CASE_METHOD(TwoSubnets, "answers go to where a NAT has put the peer, also after it moves") {
    a.nat_mapping = 1;
    b.link().unreachable = GENERATE(0, 1);
    Stream& stream = connect(a, b);
    a.nat_mapping = 2;
    a.send_many(stream, 100, 1000);
    CHECK(ends(a.flush(stream), 1s) == UCS_OK);

    // The mapping is kept alive, though neither has anything to say.
    network.run_for(5s);
    hold(1, [](const Packet& packet) { return packet.from == 2; });
    network.run_for(16s);
    CHECK(held.size() == 1);
}

TEST_CASE_METHOD(TwoSubnets, "a paired connection can speak first to a peer behind a NAT") {
    a.nat_mapping = 1;
    a.close(connect(a, b));
    network.run_for(10s);
    const auto [from_b, from_a] = pair_up(b, a);
    b.send(from_b, 100);
    CHECK(completes(from_b, 1s));
}

TEST_CASE_METHOD(TwoSubnets, "an address that has not answered gets nothing but small tests") {
    Stream& forth = connect(a, b);
    Stream& back = connect(b, a);
    // A challenge is replayed from another address, where nobody listens.
    b.obstacles[0].drops_udp_in = true;
    hold(1,
         [&](const Packet& packet) { return header_of(packet).content.kind == Kind::challenge; });
    a.send(forth, 100);
    REQUIRE(network.run_until([&] { return !held.empty(); }, 1s));
    b.obstacles = {};
    Packet replayed = held.at(0);
    replayed.route.from_mapping = 7;
    std::size_t sent_there = 0;
    network.filter = [&](const Packet& packet) {
        if (packet.route.to_mapping == 7) {
            CHECK(is_path_test(header_of(packet).content.kind));
            sent_there += packet.bytes.size();
        }
        return true;
    };
    network.inject(replayed);
    b.send_many(back, 1000, 1000);
    CHECK(completes(back));
    network.run_for(100s);
    CHECK(sent_there != 0);
    CHECK(sent_there <= 3 * replayed.bytes.size());
}

TEST_CASE_METHOD(TwoSubnets, "a stopped peer is waited for, with one line") {
    block_udp(b, GENERATE(false, true));
    Stream& stream = connect(a, b);
    a.take_warnings();
    b.set_state(State::stopped);
    a.send(stream, 100);
    CHECK_FALSE(fails(stream, 10min));
    const std::vector<std::string> warnings = a.take_warnings();
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], Catch::Contains("is stopped"));

    SECTION("until it goes on") {
        b.set_state(State::polling);
        CHECK(completes(stream, 1s));
    }
    SECTION("until it is killed") {
        kill(2);
        CHECK(fails(stream, 1s));
    }
    SECTION("until its machine vanishes") {
        b.is_cut_off = true;
        CHECK(fails(stream, 31s));
    }
}

TEST_CASE_METHOD(TwoSubnets, "a killed peer is reported within a second, with no help from ICMP") {
    block_udp(b, GENERATE(false, true));
    Stream& stream = connect(a, b);
    kill(2);
    a.send(stream, 100);
    REQUIRE(fails(stream, 1s));
    CHECK_THAT(stream.failure->message, Catch::Contains("has ended"));
}

TEST_CASE_METHOD(TwoSubnets, "a firewall's resets are not taken for the peer's end") {
    network.conditions.reports_closed_ports = true;
    b.obstacles[0].resets_tcp = b.obstacles[1].resets_tcp = true;
    Stream& stream = connect(a, b);
    b.set_state(State::stopped);
    a.send(stream, 100);
    CHECK_FALSE(fails(stream, 20s));
    b.set_state(State::polling);
    CHECK(completes(stream, 1s));
}

TEST_CASE_METHOD(TwoSubnets, "a timeout names both machines and each path") {
    Stream& stream = connect(a, b);
    b.is_cut_off = true;
    a.send(stream, 100);
    CHECK_FALSE(fails(stream, 29s));
    REQUIRE(fails(stream, 2s));
    CHECK_THAT(stream.failure->message,
               Catch::Contains("port 2 on subnet 0 (host simulated") &&
                   Catch::Contains("from host simulated") &&
                   Catch::Contains("tried port 2 on subnet 0, port 2 on subnet 1, port 2 on subnet "
                                   "0 by TCP, port 2 on subnet 1 by TCP"));
}

}  // namespace
}  // namespace ucshim::simulation
