#include <poll.h>
#include <sys/mount.h>
#include <sys/socket.h>

#include <catch2/catch.hpp>
#include <future>
#include <map>
#include <numeric>
#include <vector>

#include "kernel_spy.hpp"
#include "support/network_namespace.hpp"
#include "wire/udp/poll_throttle.hpp"
#include "wire/udp/provider.hpp"
#include "wire/udp/socket.hpp"

namespace ucshim::wire {
namespace {

using Catch::Contains;
using test::NetworkNamespace;
namespace spy = test::kernel_spy;
using Payload = std::vector<std::byte>;
using Sizes = std::vector<std::size_t>;

constexpr std::size_t headroom = 100;
constexpr int patience_ms = 20'000;

Result<std::unique_ptr<Wire>> try_open(const NetworkNamespace& host, const char* device,
                                       const Settings& settings = Settings::defaults()) {
    static const auto domain = value_or_fail(udp::provider().open_domain("udp"));
    return host.inside([&] { return domain->open_wire(device, settings, {headroom}); });
}

std::unique_ptr<Wire> open(const NetworkNamespace& host, const char* device,
                           const Settings& settings = Settings::defaults()) {
    return value_or_fail(try_open(host, device, settings));
}

std::unique_ptr<protocol::Path> path(Wire& from, const Wire& to) {
    return value_or_fail(from.resolve(to.address(), 0));
}

/// "yes", or why not.
std::string reaches(const Wire& from, const Wire& to) {
    const auto& device = to.address().device;
    const Result<void> result = from.check_reachable({device.data(), device.size()});
    return result ? "yes" : result.error().message;
}

/// Datagrams of distinct bytes, each a header and up to four slices.
struct Burst {
    Burst() = default;
    Burst(protocol::Path& to, const Sizes& sizes) {
        for (const std::size_t size : sizes) {
            add(to, size);
        }
    }

    void add(protocol::Path& to, std::size_t size) {
        Payload& payload = payloads.emplace_back(size);
        for (std::size_t index = 0; index < size; ++index) {
            payload[index] = std::byte((payloads.size() * 31 + index) % 251);
        }
        protocol::Datagram datagram{.path = &to,
                                    .header_size = std::uint8_t(std::min<std::size_t>(size, 24)),
                                    .size = std::uint32_t(size)};
        append(datagram.header.data(), Bytes(payload).first(datagram.header_size));
        for (Bytes rest = Bytes(payload).subspan(datagram.header_size); !rest.empty();) {
            const std::size_t part = std::min(rest.size(), size / protocol::max_slices + 1);
            datagram.slices[datagram.slice_count++] = {rest.data(), std::uint32_t(part)};
            rest = rest.subspan(part);
        }
        datagrams.push_back(datagram);
    }

    bool send(Wire& wire) const { return wire.send(datagrams) == datagrams.size(); }

    std::vector<Payload> payloads;
    std::vector<protocol::Datagram> datagrams;
};

bool is_readable(const Wire& wire, int timeout_ms) {
    pollfd event{.fd = wire.event_descriptor(), .events = POLLIN};
    return poll(&event, 1, timeout_ms) == 1;
}

/// Waits for `count` datagrams. Every arrival is kept, so a buffer lent twice would show.
struct Received {
    Received(Wire& wire, std::size_t count) {
        while (payloads().size() < count && is_readable(wire, patience_ms)) {
            std::array<protocol::Arrival, 5> batch;
            std::move(batch.begin(), batch.begin() + wire.receive(batch),
                      std::back_inserter(arrivals));
        }
    }

    std::vector<Payload> payloads() const {
        std::vector<Payload> all;
        for (const protocol::Arrival& arrival : arrivals) {
            for (Bytes rest = arrival.bytes; !rest.empty();) {
                const Bytes one = rest.first(std::min<size_t>(rest.size(), arrival.segment_size));
                all.emplace_back(one.begin(), one.end());
                rest = rest.subspan(one.size());
            }
        }
        return all;
    }

    std::vector<protocol::Arrival> arrivals;
};

bool carries(Wire& from, protocol::Path& way, Wire& to, const Sizes& sizes) {
    const Burst burst(way, sizes);
    return burst.send(from) && Received(to, sizes.size()).payloads() == burst.payloads;
}

/// Two hosts on one subnet, on devices named "net".
struct Subnet {
    explicit Subnet(bool is_v6 = false, unsigned near_mtu = 1500, unsigned far_mtu = 1500)
        : far_ip(is_v6 ? "2001:db8::2" : "192.0.2.2") {
        near.connect(far, "net");
        const char* suffix = is_v6 ? "/64 nodad" : "/24";
        const auto set_up = [&](const NetworkNamespace& host, std::string ip, unsigned mtu) {
            host.run(fmt::format("ip link set net mtu {}; ip address add dev net {}{}", mtu, ip,
                                 suffix));
        };
        set_up(near, is_v6 ? "2001:db8::1" : "192.0.2.1", near_mtu);
        set_up(far, far_ip, far_mtu);
    }

    std::string far_ip;
    NetworkNamespace near;
    NetworkNamespace far;
};

/// Like a container bridge: up, with an address, and leading nowhere.
void add_bridge(const NetworkNamespace& host, const NetworkNamespace& container, const char* ip) {
    host.connect(container, "docker0");
    host.run(fmt::format("ip address add {}/24 dev docker0", ip));
}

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
        CHECK(arrival.sender == path(*to, *from)->sender);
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
        REQUIRE(setsockopt(from->event_descriptor(), SOL_SOCKET, SO_NO_CHECK, &on, sizeof on) == 0);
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
        bad[2].device.pop_back();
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

TEST_CASE("udp sizes datagrams by both ends and the route") {
    const bool is_v6 = GENERATE(false, true);
    const std::size_t headers = is_v6 ? 48 : 28;
    const Subnet subnet(is_v6, 9000, 1500);
    const auto near = open(subnet.near, "net");
    const auto far = open(subnet.far, "net");
    const auto way = path(*near, *far);
    CHECK(way->max_datagram == 1500 - headers);
    CHECK(path(*far, *near)->max_datagram == 1500 - headers);

    subnet.near.run(GENERATE(true, false)
                        ? fmt::format("ip route add {} dev net mtu 1280", subnet.far_ip)
                        : "ip link set net mtu 1280");
    CHECK(path(*near, *far)->max_datagram == 1280 - headers);

    const Burst burst(*way, GENERATE(Sizes{1400, 1400, 50}, Sizes{1400, 50}, Sizes{50, 1400}));
    CHECK(burst.send(*near));
    CHECK(way->max_datagram == 1280 - headers);
    CHECK(near->drops() == burst.datagrams.size() - 1);
    CHECK(Received(*far, 1).payloads().at(0).size() == 50);
    CHECK(carries(*near, *way, *far, Sizes(3, way->max_datagram)));
}

TEST_CASE("udp never takes a local address for a remote peer") {
    const Subnet subnet;
    const std::array<NetworkNamespace, 2> containers;
    add_bridge(subnet.near, containers[0], "172.17.0.1");
    subnet.near.run("ip route add default via 192.0.2.2");
    const auto net = open(subnet.near, "net");
    const auto bridge = open(subnet.near, "docker0");
    const auto loopback = open(subnet.near, "lo");
    const auto far_net = open(subnet.far, "net");

    CHECK(reaches(*net, *far_net) == "yes");
    CHECK(reaches(*far_net, *net) == "yes");
    CHECK_THAT(reaches(*loopback, *open(subnet.far, "lo")), Contains("loopback"));
    CHECK_THAT(reaches(*loopback, *far_net), Contains("loopback"));
    CHECK_THAT(reaches(*bridge, *far_net), Contains("no route to it leaves through"));
    CHECK_THAT(reaches(*far_net, *bridge), Contains("no route"));
    CHECK_THAT(far_net->resolve(bridge->address(), 0).error().message,
               Contains("192.0.2.2") && Contains("172.17.0.1"));

    SECTION("the peer's bridge has the address of ours") {
        add_bridge(subnet.far, containers[1], "172.17.0.1");
        const auto far_bridge = open(subnet.far, "docker0");
        CHECK_THAT(reaches(*bridge, *far_bridge), Contains("also one of ours"));
        CHECK_THAT(reaches(*net, *far_bridge), Contains("also one of ours"));
        CHECK_FALSE(bridge->resolve(far_bridge->address(), 0).has_value());
    }
    SECTION("the peer's bridge matches only our default route") {
        add_bridge(subnet.far, containers[1], "172.18.0.1");
        CHECK_THAT(reaches(*net, *open(subnet.far, "docker0")), Contains("no gateway"));
    }
    SECTION("two ranks of one machine reach each other on any device") {
        for (const char* device : {"lo", "net", "docker0"}) {
            const auto neighbour = open(subnet.near, device);
            CHECK(reaches(*net, *neighbour) == "yes");
            CHECK(carries(*net, *path(*net, *neighbour), *neighbour, {8}));
        }
    }
}

TEST_CASE("udp reaches a peer through a router, and learns the path's MTU from it") {
    const NetworkNamespace left;
    const NetworkNamespace router;
    const NetworkNamespace right;
    router.connect(left, "left");
    router.connect(right, "right");
    left.run("ip address add 192.0.2.2/24 dev left; ip route add default via 192.0.2.1");
    right.run("ip address add 198.51.100.2/24 dev right; ip route add default via 198.51.100.1");
    router.run(
        "ip address add 192.0.2.1/24 dev left; ip address add 198.51.100.1/24 dev right;"
        "ip link set right mtu 1280; echo 1 >/proc/sys/net/ipv4/ip_forward");
    const auto from = open(left, "left");
    const auto to = open(right, "right");
    REQUIRE(reaches(*from, *to) == "yes");

    const auto way = path(*from, *to);
    // The router's ICMP message precedes the small datagram, and the next send learns of it.
    while (way->max_datagram == 1472) {
        REQUIRE(Burst(*way, {1472}).send(*from));
        REQUIRE(carries(*from, *way, *to, {8}));
    }
    CHECK(way->max_datagram == 1252);
    CHECK(carries(*from, *way, *to, Sizes(3, 1252)));
}

TEST_CASE("udp reaches a peer whose default route names no gateway, or a nexthop object") {
    const NetworkNamespace left;
    const NetworkNamespace right;
    left.connect(right, "net");
    left.run("ip address add 192.0.2.2/24 dev net; ip route add default via 192.0.2.1");
    right.run("ip address add 198.51.100.2/24 dev net");
    right.run(
        GENERATE("ip route add default dev net",
                 "echo 0 >/proc/sys/net/ipv4/nexthop_compat_mode;"
                 "ip nexthop add id 1 via 198.51.100.1 dev net; ip route add default nhid 1"));
    CHECK(reaches(*open(left, "net"), *open(right, "net")) == "yes");
    CHECK(reaches(*open(right, "net"), *open(left, "net")) == "yes");
}

TEST_CASE("udp takes an interface's own address, wherever the kernel lists an alias") {
    const NetworkNamespace host;
    const NetworkNamespace other;
    host.connect(other, "net");
    host.run(fmt::format("ip address add dev net {}; ip address add dev net 192.0.2.1/24",
                         GENERATE("169.254.7.1/16 scope link", "203.0.113.1/32 label net:vip")));
    const auto wire = open(host, "net");
    CHECK_THAT(path(*wire, *wire)->describe(), Contains("192.0.2.1"));
}

TEST_CASE("udp ranks a link-local address last, but uses it if there is no other") {
    const Subnet subnet;
    subnet.near.connect(subnet.far, "cable");
    subnet.near.run("ip address add 169.254.0.1/16 dev cable");
    subnet.far.run("ip address add 169.254.0.2/16 dev cable");

    SECTION("alone on its device") {
        const auto from = open(subnet.near, "cable");
        const auto to = open(subnet.far, "cable");
        CHECK(reaches(*from, *to) == "yes");
        CHECK(carries(*from, *path(*from, *to), *to, {8}));
        const Performance routable = open(subnet.near, "net")->performance();
        CHECK(from->performance().latency_seconds > 2 * routable.latency_seconds);
        CHECK(from->performance().bytes_per_second < 10e6 / 8);
    }
    SECTION("beside a routable one of either family") {
        const auto [prefix, suffix] = GENERATE(
            table<std::string, std::string>({{"2001:db8::", "/64 nodad"}, {"198.51.100.", "/24"}}));
        subnet.near.run("ip address add dev cable " + prefix + "1" + suffix);
        subnet.far.run("ip address add dev cable " + prefix + "2" + suffix);
        const auto from = open(subnet.near, "cable");
        CHECK_THAT(path(*from, *open(subnet.far, "cable"))->describe(), Contains(prefix));
        CHECK(from->performance().latency_seconds ==
              open(subnet.near, "net")->performance().latency_seconds);
    }
    SECTION("never through a router") {
        subnet.near.run("ip route add default via 192.0.2.2");
        subnet.far.run("ip route add 203.0.113.0/24 via 169.254.0.1");
        CHECK_THAT(reaches(*open(subnet.near, "net"), *open(subnet.far, "cable")),
                   Contains("link-local"));
    }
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
            CHECK(Received(*dual, 1).arrivals.at(0).sender == path(*dual, *peer)->sender);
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
            getsockopt(peer->event_descriptor(), level, option, &field, &size);
            CHECK(field == 0b10);
            CHECK_FALSE(is_marked());
            field = 0b11;  // As a router would set it.
            setsockopt(peer->event_descriptor(), level, option, &field, size);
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

TEST_CASE("udp runs where /proc is hidden, and still tells hosts apart") {
    const char* const hidden = GENERATE("/proc/sys", "/proc");
    const auto open_hidden = [&](const NetworkNamespace& host, const char* device) {
        const auto in_sandbox = [&] {
            check_errno(unshare(CLONE_NEWNS), "unshare");
            check_errno(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "mount");
            check_errno(mount("none", hidden, "tmpfs", 0, nullptr), "mount");
            const auto domain = value_or_fail(udp::provider().open_domain("udp"));
            return value_or_fail(domain->open_wire(device, Settings::defaults(), {headroom}));
        };
        return host.inside([&] { return std::async(std::launch::async, in_sandbox).get(); });
    };
    const Subnet subnet;
    const auto near = open_hidden(subnet.near, "net");
    const auto far = open_hidden(subnet.far, "net");
    CHECK(reaches(*near, *far) == "yes");
    CHECK(carries(*near, *path(*near, *far), *far, {8}));
    const auto loopback = open_hidden(subnet.near, "lo");
    CHECK(reaches(*loopback, *open_hidden(subnet.near, "lo")) == "yes");
    CHECK_THAT(reaches(*loopback, *open_hidden(subnet.far, "lo")), Contains("loopback"));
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

TEST_CASE("udp asks the kernel about a peer once, and again when its routes change") {
    const Subnet subnet;
    subnet.near.silence("net");
    const NetworkNamespace container;
    add_bridge(subnet.far, container, "172.17.0.1");
    const auto from = open(subnet.near, "net");
    const auto to = open(subnet.far, "net");
    const auto bridge = open(subnet.far, "docker0");
    const auto requests_for_endpoint = [&] {
        const std::size_t before = spy::netlink_requests;
        REQUIRE(reaches(*from, *to) == "yes");
        REQUIRE(reaches(*from, *bridge) != "yes");
        path(*from, *to);
        return spy::netlink_requests - before;
    };
    CHECK(requests_for_endpoint() > 0);
    std::size_t later = 0;
    for (int endpoint = 0; endpoint < 100; ++endpoint) {
        later += requests_for_endpoint();
    }
    CHECK(later == 0);

    const auto [breaks, mends] = GENERATE(table<const char*, const char*>(
        {{"ip route add unreachable 192.0.2.2", "ip route delete unreachable 192.0.2.2"},
         {"ip rule add to 192.0.2.2 prohibit", "ip rule delete to 192.0.2.2 prohibit"},
         {"ip link set net down", "ip link set net up"},
         {"ip address add 192.0.2.2/32 dev lo", "ip address delete 192.0.2.2/32 dev lo"}}));
    subnet.near.run(breaks);
    CHECK(reaches(*from, *to) != "yes");
    // The change that matters comes after more notifications than the kernel holds for us.
    subnet.near.run("seq -f 'route add 10.0.0.%g dev lo' 100 | ip -batch -");
    subnet.near.run(mends);
    CHECK(reaches(*from, *to) == "yes");
}

TEST_CASE("a quiet socket is read ever more seldom, but no datagram waits for long") {
    using namespace std::chrono_literals;
    udp::PollThrottle throttle;
    const Time start{1h};
    Time now = start;
    Time last_read = now;
    int reads = 0;
    for (; now < start + 10ms; now += 50ns) {
        if (throttle.allows_read([&] { return now; })) {
            REQUIRE(now - last_read <= std::min<Duration>((now - start) / 16, 10us) + 50ns);
            last_read = now;
            ++reads;
        }
    }
    CHECK(reads < 1200);
    throttle.reset();
    CHECK(throttle.allows_read([&] { return last_read; }));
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

TEST_CASE("udp says why it skips a device") {
    const NetworkNamespace host;
    const NetworkNamespace other;
    host.connect(other, "bare");
    host.connect(other, "tiny");
    host.run(
        "ip link set tiny mtu 500; ip address add 192.0.2.1/24 dev tiny;"
        "ip link add idle type veth peer name unplugged; ip link set unplugged up");

    std::map<std::string, std::string> reasons;
    for (const Device& device :
         value_or_fail(host.inside([] { return udp::provider().devices(Settings::defaults()); }))) {
        reasons[device.name] = device.skip_reason;
    }
    CHECK(reasons.at("lo").empty());
    CHECK_THAT(reasons.at("idle"), Contains("down"));
    CHECK_THAT(reasons.at("unplugged"), Contains("no carrier"));
    CHECK_THAT(reasons.at("bare"), Contains("no IPv4 or routable IPv6 address"));
    CHECK_THAT(reasons.at("tiny"), Contains("MTU of 500"));
    CHECK_THAT(try_open(host, "idle").error().message, Contains(reasons.at("idle")));
    CHECK_THAT(try_open(host, "absent").error().message, Contains("no such network interface"));
}

TEST_CASE("udp ranks above the host's tcp on the same device, and below RDMA") {
    const Subnet subnet;
    constexpr double veth_line_rate = 10e9 / 8;
    const Performance ours = open(subnet.near, "net")->performance();
    CHECK(ours.latency_seconds < 5.2e-6 + 72 / veth_line_rate);
    CHECK(ours.latency_seconds > 2e-6);
    CHECK(ours.overhead_seconds < 50e-6);
    CHECK(ours.bytes_per_second > veth_line_rate * 1460 / 1538);
    CHECK(ours.bytes_per_second < veth_line_rate);
}

}  // namespace
}  // namespace ucshim::wire
