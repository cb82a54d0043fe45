// Which devices udp uses, and by which paths it reaches a peer.

#include <sys/mount.h>

#include <future>
#include <map>

#include "udp_fixture.hpp"

namespace ucshim::wire::udp_fixture {
namespace {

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

TEST_CASE("udp's candidates go over the devices that are allowed, and then over TCP") {
    const Subnet subnet;
    for (const auto& [device, prefix] :
         {std::pair{"spare", "198.51.100"}, {"barred", "203.0.113"}}) {
        subnet.near.connect(subnet.far, device);
        subnet.near.run(fmt::format("ip address add {}.1/24 dev {}", prefix, device));
        subnet.far.run(fmt::format("ip address add {}.2/24 dev {}", prefix, device));
    }
    const auto from = open(subnet.near, "net");
    const auto to = value_or_fail(try_open(subnet.far, "net", Settings::defaults(),
                                           {headroom, token, {"lo", "net", "spare"}}));
    std::string listed;
    for (const auto& way : from->candidates(to->address(), token)) {
        listed += way->describe().substr(0, way->describe().find(':')) + "; ";
        subnet.near.inside([&] { way->connect(true); });
        CHECK(carries(*from, *way, *to, {1000, 1000, 7}));
    }
    CHECK(listed == "UDP 192.0.2.2; UDP 198.51.100.2; TCP 192.0.2.2; TCP 198.51.100.2; ");
}

TEST_CASE("udp sends from its own device's address, where the kernel would pick another") {
    const Subnet subnet;
    subnet.near.connect(subnet.far, "second");
    subnet.near.run("ip address add 192.0.2.11/24 dev second");
    const auto from = open(subnet.near, "second");
    const auto to = open(subnet.far, "net");
    const auto way = path(*from, *to);
    for (const Sizes& sizes : {Sizes{8}, Sizes{1000, 1000}}) {
        REQUIRE(Burst(*way, sizes).send(*from));
        CHECK_THAT(to->path_back(Received(*to, sizes.size()).arrivals.at(0).origin, from->address())
                       ->describe(),
                   Contains("192.0.2.11:"));
    }
}

}  // namespace
}  // namespace ucshim::wire::udp_fixture
