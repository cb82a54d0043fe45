// udp's datagrams and sockets.

#include <sys/socket.h>

#include <numeric>

#include "udp_fixture.hpp"

namespace ucshim::wire::udp_fixture {
namespace {

TEST_CASE("udp carries datagrams of any mix of sizes, whole and in order") {
    const bool is_v6 = GENERATE(false, true);
    const Subnet subnet(is_v6);
    const auto from = open(subnet.near, "net");
    const auto to = open(subnet.far, "net");
    const auto way = path(*from, *to);
    const std::size_t most = is_v6 ? 1452 : 1472;
    REQUIRE(way->max_datagram == most);

    Sizes growing(40);
    std::iota(growing.begin(), growing.end(), 1);
    for (const Sizes& sizes : {Sizes{1}, Sizes{most}, Sizes{900, 900, 10, 900, 901, 900, 899, 899},
                               Sizes(300, 200), Sizes(100, most), growing}) {
        CAPTURE(sizes);
        CHECK(carries(*from, *way, *to, sizes));
    }
    CHECK(from->drops() + to->drops() == 0);
}

TEST_CASE("udp on loopback") {
    const NetworkNamespace host;
    const auto from = open(host, "lo");
    const auto to = open(host, "lo");
    const auto way = path(*from, *to);

    SECTION("carries the largest datagram, and those around the size that is copied") {
        REQUIRE(way->max_datagram == 65'507);
        CHECK(from->traits().max_datagram == 65'507);
        for (const std::size_t size : {2047, 2048, 2049, 65'507}) {
            CHECK(carries(*from, *way, *to, {size}));
        }
        CHECK(carries(*from, *way, *to, {40'000, 40'000, 20'000}));
    }
    SECTION("sends a run as one packet, with headroom and its sender") {
        REQUIRE(Burst(*way, {1000, 1000, 1000, 7}).send(*from));
        const Received inbox(*to, 4);
        REQUIRE(inbox.arrivals.size() == 1);
        const protocol::Arrival& arrival = inbox.arrivals[0];
        CHECK(arrival.segment_size == 1000);
        CHECK(to->path_back(arrival.origin, from->address())->is_same_as(*path(*to, *from)));
        CHECK(arrival.bytes.data() >= arrival.buffer->data() + headroom);
    }
    SECTION("does not spend a large buffer on a small datagram") {
        REQUIRE(Burst(*way, {64}).send(*from));
        CHECK(Received(*to, 1).arrivals.at(0).buffer->capacity() < 4096);
    }
    SECTION("keeps the runs of different peers apart") {
        const auto other = open(host, "lo");
        const auto other_way = path(*from, *other);
        Burst burst;
        for (protocol::Path* next : {way.get(), way.get(), other_way.get(), way.get()}) {
            burst.add(*next, 500);
        }
        REQUIRE(burst.send(*from));
        const auto& sent = burst.payloads;
        CHECK((Received(*to, 3).payloads() == std::vector{sent[0], sent[1], sent[3]}));
        CHECK((Received(*other, 1).payloads() == std::vector(1, sent[2])));
    }
    SECTION("has a close-on-exec descriptor that is readable while a datagram waits") {
        CHECK(fcntl(to->event_descriptor(), F_GETFD) == FD_CLOEXEC);
        to->arm();
        CHECK_FALSE(is_readable(*to, 0));
        CHECK(carries(*from, *way, *to, {8}));
        CHECK_FALSE(is_readable(*to, 0));
    }
    SECTION("is not disturbed by a peer that has gone") {
        const auto dead_way = path(*from, *open(host, "lo"));
        REQUIRE(Burst(*dead_way, {8}).send(*from));
        CHECK(carries(*from, *way, *to, {8}));
        CHECK(from->drops() == 0);
    }
    SECTION("counts what a firewall refuses as dropped, and says so") {
        host.run(
            "nft 'add table inet t; add chain inet t c { type filter hook output priority 0; };"
            "add rule inet t c meta l4proto udp drop'");
        CHECK(Burst(*way, {100, 100, 200}).send(*from));
        CHECK(from->drops() == 3);
        CHECK_THAT(way->describe(), Contains("127.0.0.1:") && Contains("not permitted"));
        host.run("nft flush ruleset");
        CHECK(carries(*from, *way, *to, {100, 100}));
    }
    SECTION("sends unsegmented where the kernel refuses to segment") {
        const int on = 1;
        REQUIRE(setsockopt(socket_of(*way), SOL_SOCKET, SO_NO_CHECK, &on, sizeof on) == 0);
        CHECK(carries(*from, *way, *to, {700, 700, 700}));
        CHECK(from->drops() == 0);
    }
    SECTION("tells peers apart, and refuses malformed addresses") {
        const auto key = value_or_fail(from->identify(to->address(), 0));
        CHECK((key == value_or_fail(to->identify(to->address(), 0))));
        CHECK((key != value_or_fail(from->identify(from->address(), 0))));
        CHECK((key != value_or_fail(from->identify(to->address(), 1))));

        std::vector<protocol::Address> bad(6, to->address());
        bad[0].queue = 0;
        bad[1].queue = 65'536;
        bad[2].device.resize(bad[2].device.size() - 2);
        bad[3].device[0] ^= std::byte{4};    // the version
        bad[4].device[3] = std::byte{0};     // the MTU's high byte
        bad[5].device[11] = std::byte{224};  // multicast
        for (const protocol::Address& address : bad) {
            CHECK_FALSE(from->identify(address, 0).has_value());
            CHECK_FALSE(from->resolve(address, 0).has_value());
        }
    }
}

TEST_CASE("udp holds as much as its receive capacity, and counts what overflows") {
    const NetworkNamespace host;
    Settings settings = Settings::defaults();
    settings.udp.socket_buffer = 104 << 10;
    const auto from = open(host, "lo");
    const auto to = open(host, "lo", settings);
    const auto way = path(*from, *to);
    REQUIRE(to->receive_capacity() == 104 << 10);

    const std::size_t size = GENERATE(24, 200, 700, 1472, 1700, 3800, 8972, 65'507);
    const std::size_t count =
        to->receive_capacity() / (to->traits().datagram_cost + to->traits().byte_cost * size);
    const Burst one(*way, {size});
    const auto send = [&](std::size_t times) {
        while (times-- > 0 && one.send(*from)) {
        }
    };
    send(count);
    REQUIRE(to->drops() == 0);
    CHECK(Received(*to, count).arrivals.size() == count);
    send(count * 10);
    CHECK(to->drops() > 0);
}

TEST_CASE("udp stops taking datagrams while its send queue is full") {
    const Subnet subnet;
    Settings settings = Settings::defaults();
    settings.udp.socket_buffer = 4096;
    const auto from = open(subnet.near, "net", settings);
    // Datagrams wait, charged to the socket, for a neighbour that does not answer.
    const auto way = path(*from, *open(subnet.far, "net"));
    subnet.far.run("ip address flush dev net");
    subnet.near.run("ip ntable change name arp_cache dev net retrans 60000");

    Sizes growing(100);
    std::iota(growing.begin(), growing.end(), 1000);
    CHECK(from->queued_bytes(*way) == 0);
    CHECK_FALSE(Burst(*way, growing).send(*from));
    CHECK(from->queued_bytes(*way) >= 4096);
    CHECK(from->drops() == 0);
}

Settings with_families(std::vector<int> families) {
    Settings settings = Settings::defaults();
    settings.udp.families = std::move(families);
    return settings;
}

TEST_CASE("udp on a dual-stack device") {
    const Subnet subnet;
    subnet.near.run("ip address add dev net 2001:db8::1/64 nodad");
    subnet.far.run("ip address add dev net 2001:db8::2/64 nodad");
    const auto dual = open(subnet.near, "net");
    const auto only_v4 = open(subnet.far, "net", with_families({AF_INET}));
    const auto only_v6 = open(subnet.far, "net", with_families({AF_INET6}));

    SECTION("talks to peers of either family, in one burst") {
        const auto way_v4 = path(*dual, *only_v4);
        const auto way_v6 = path(*dual, *only_v6);
        CHECK(way_v4->max_datagram == 1472);
        CHECK(way_v6->max_datagram == 1452);
        Burst burst;
        for (protocol::Path* next : {way_v4.get(), way_v6.get(), way_v6.get(), way_v4.get()}) {
            burst.add(*next, 500);
        }
        REQUIRE(burst.send(*dual));
        const auto& sent = burst.payloads;
        CHECK((Received(*only_v4, 2).payloads() == std::vector{sent[0], sent[3]}));
        CHECK((Received(*only_v6, 2).payloads() == std::vector{sent[1], sent[2]}));
        for (Wire* peer : {only_v4.get(), only_v6.get()}) {
            CHECK(reaches(*dual, *peer) == "yes");
            CHECK(reaches(*peer, *dual) == "yes");
            REQUIRE(Burst(*path(*peer, *dual), {8}).send(*peer));
            CHECK(dual->path_back(Received(*dual, 1).arrivals.at(0).origin, peer->address())
                      ->is_same_as(*path(*dual, *peer)));
        }
    }
    SECTION("heeds UCX_TCP_AF_PRIO") {
        const auto peer = open(subnet.far, "net");
        const auto v6_first = open(subnet.near, "net", with_families({AF_INET6, AF_INET}));
        CHECK_THAT(path(*dual, *peer)->describe(), Contains("192.0.2.2"));
        CHECK_THAT(path(*v6_first, *peer)->describe(), Contains("2001:db8::2"));
        CHECK_THAT(reaches(*only_v4, *only_v6), Contains("UCX_TCP_AF_PRIO"));
    }
    SECTION("takes the other family if only that has a route") {
        const auto peer = open(subnet.far, "net");
        subnet.near.run("ip route delete 192.0.2.0/24");
        CHECK(reaches(*dual, *peer) == "yes");
        CHECK(carries(*dual, *path(*dual, *peer), *peer, {8}));
    }
    SECTION("makes one system call for a send, and one for an empty poll") {
        const auto way = path(*dual, *only_v6);
        std::array<protocol::Arrival, 4> arrivals;
        REQUIRE(dual->receive(arrivals) == 0);
        const std::size_t before = spy::raw_system_calls;
        for (int round = 0; round < 200; ++round) {
            REQUIRE(dual->receive(arrivals) == 0);
            REQUIRE(Burst(*way, {8}).send(*dual));
        }
        CHECK(spy::raw_system_calls - before == 400);
    }
    SECTION("hears one family while the other is never empty, and wakes for both") {
        const auto way_v4 = path(*only_v4, *dual);
        const auto way_v6 = path(*only_v6, *dual);
        const auto next_size = [&] {
            std::array<protocol::Arrival, 1> arrival;
            return dual->receive(arrival) == 1 ? arrival[0].bytes.size() : 0;
        };
        REQUIRE(next_size() == 0);
        for (int round = 0; round < 200; ++round) {
            REQUIRE(Burst(*way_v4, {4}).send(*only_v4));
            while (next_size() == 0) {
            }
        }
        REQUIRE(Burst(*way_v6, {6}).send(*only_v6));
        do {
            REQUIRE(Burst(*way_v4, {4}).send(*only_v4));
        } while (next_size() != 6);

        do {
            dual->arm();
        } while (next_size() != 0 || is_readable(*dual, 50));
        for (const auto& [from, way] : {std::pair{&*only_v6, &*way_v6}, {&*only_v4, &*way_v4}}) {
            dual->arm();
            REQUIRE(Burst(*way, {8}).send(*from));
            REQUIRE(is_readable(*dual, patience_ms));
            CHECK(next_size() == 8);
        }
    }
    SECTION("sends as ECN-capable, and sees the marks, in both families") {
        for (const auto& [peer, level, option] :
             {std::tuple<Wire*, int, int>{only_v4.get(), SOL_IP, IP_TOS},
              {only_v6.get(), SOL_IPV6, IPV6_TCLASS}}) {
            const auto is_marked = [&, from = peer] {
                REQUIRE(Burst(*path(*from, *dual), {500, 500}).send(*from));
                return Received(*dual, 2).arrivals.at(0).is_ce_marked;
            };
            int field = 0;
            socklen_t size = sizeof field;
            getsockopt(socket_of(*path(*peer, *dual)), level, option, &field, &size);
            CHECK(field == 0b10);
            CHECK_FALSE(is_marked());
            field = 0b11;  // As a router would set it.
            setsockopt(socket_of(*path(*peer, *dual)), level, option, &field, size);
            CHECK(is_marked());
        }
    }
    SECTION("learns from the peer's host that the peer has ended") {
        auto peer = open(subnet.far, "net", with_families({GENERATE(AF_INET, AF_INET6)}));
        const auto way = path(*dual, *peer);
        const auto is_refused = [&] {
            return subnet.near.inside([&] { return way->is_refused(); });
        };
        CHECK_FALSE(is_refused());
        REQUIRE(is_readable(*peer, patience_ms));
        CHECK_FALSE(is_refused());
        peer.reset();
        int asked = 0;
        while (++asked < patience_ms && !is_refused()) {
            usleep(1000);
        }
        CHECK(asked < patience_ms);
    }
    SECTION("skips a port that is taken in either family") {
        Settings settings = with_families({AF_INET6});
        settings.udp.port_range = {7000, 7001};
        const auto squatter = open(subnet.near, "net", settings);
        settings.udp.families = {AF_INET, AF_INET6};
        CHECK(open(subnet.near, "net", settings)->address().queue == 7001);
    }
}

TEST_CASE("udp runs on a kernel without GRO or GSO") {
    const NetworkNamespace host;
    const auto modern = open(host, "lo");
    const int missing = spy::unknown_udp_option = GENERATE(UDP_GRO, UDP_SEGMENT);
    const auto old = try_open(host, "lo").value_or(nullptr);
    spy::unknown_udp_option = 0;
    REQUIRE(old);

    // With both offloads, the run would arrive as one packet.
    Wire& from = missing == UDP_SEGMENT ? *old : *modern;
    Wire& to = missing == UDP_SEGMENT ? *modern : *old;
    const auto way = path(from, to);
    const Burst burst(*way, {1000, 1000, 7});
    REQUIRE(burst.send(from));
    const Received inbox(to, 3);
    CHECK((inbox.payloads() == burst.payloads));
    CHECK(inbox.arrivals.size() == 3);
}

TEST_CASE("a quiet socket is read ever more seldom, but no datagram waits for long") {
    using namespace std::chrono_literals;
    udp::PollThrottle throttle;
    const Time start{1h};
    Time now = start;
    Time last_read = now;
    int reads = 0;
    for (; now < start + 10ms; now += 50ns) {
        if (throttle.allows_read(now)) {
            REQUIRE(now - last_read <= std::min<Duration>((now - start) / 16, 10us) + 50ns);
            last_read = now;
            ++reads;
        }
    }
    CHECK(reads < 1200);
    throttle.reset();
    CHECK(throttle.allows_read(last_read));
}

TEST_CASE("udp keeps to its port range") {
    const NetworkNamespace host;
    Settings settings = Settings::defaults();
    settings.udp.port_range = {65'534, 65'535};
    auto first = open(host, "lo", settings);
    const auto second = open(host, "lo", settings);
    CHECK(first->address().queue == 65'534);
    CHECK(second->address().queue == 65'535);
    CHECK_THAT(try_open(host, "lo", settings).error().message,
               Contains("port range is full") && Contains("65534-65535"));
    first.reset();
    CHECK(try_open(host, "lo", settings).has_value());
}

TEST_CASE("udp goes on sending when vanished hosts hold its send buffer") {
    const Subnet subnet;
    Settings settings = Settings::defaults();
    settings.udp.socket_buffer = 4096;
    const auto from = open(subnet.near, "net", settings);
    const auto healthy = open(subnet.near, "net");
    const auto dead_way = path(*from, *open(subnet.far, "net"));
    subnet.far.run("ip address flush dev net");
    subnet.near.run("ip ntable change name arp_cache dev net retrans 60000");
    while (Burst(*dead_way, {1000}).send(*from)) {
    }
    const auto way = path(*from, *healthy);
    int tries = 0;
    while (!subnet.near.inside([&] { return Burst(*way, {8}).send(*from); })) {
        REQUIRE(++tries < patience_ms);
        usleep(1000);
    }
    const Received inbox(*healthy, 1);
    // It still comes from our port, and whatever is sent there still reaches us.
    const auto back = healthy->path_back(inbox.arrivals.at(0).origin, from->address());
    CHECK(back->is_same_as(*path(*healthy, *from)));
    for (int sender = 0; sender < 10; ++sender) {
        const auto other = open(subnet.near, "net");
        CHECK(carries(*other, *path(*other, *from), *from, {8}));
    }
}

TEST_CASE("udp takes no TCP port that stock's tcp may need") {
    const NetworkNamespace host;
    Settings settings = Settings::defaults();
    settings.udp.port_range = {7000, 7001};
    settings.udp.tcp_port_range = {6000, 7000};
    const auto inside = open(host, "lo", settings);
    const auto outside = open(host, "lo", settings);
    CHECK_FALSE(inside->takes_streams());
    CHECK(outside->takes_streams());
    CHECK(outside->candidates(inside->address(), token).size() == 1);
    CHECK(inside->candidates(outside->address(), token).size() == 2);
}

}  // namespace
}  // namespace ucshim::wire::udp_fixture
