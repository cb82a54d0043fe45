// The udp transport on real Linux networks: small buffers, narrow links, firewalls and junk.

#include <arpa/inet.h>
#include <sys/socket.h>

#include <catch2/catch.hpp>
#include <list>

#include "node.hpp"
#include "support/network_namespace.hpp"

using namespace ucshim::test;
using namespace std::chrono_literals;
using Catch::Contains;
using ucshim::Descriptor;

namespace {

/// A number from the UCSHIM_STATS line in a log.
double statistic(const std::string& log, const std::string& name) {
    INFO(log);
    const std::size_t place = log.find(' ' + name + '=');
    REQUIRE(place != std::string::npos);
    return std::stod(log.substr(place + name.size() + 2));
}

/// Two hosts with a router between them.
struct Routed {
    Routed() {
        join(near, "near", 1);
        join(far, "far", 2);
        router.run("sysctl -qw net.ipv4.ip_forward=1");
    }

    void join(const NetworkNamespace& host, const std::string& link, int subnet) const {
        host.connect(router, link);
        router.run(fmt::format("ip address add 192.0.2.{}/30 dev {}", 4 * subnet + 1, link));
        host.run(
            fmt::format("ip address add 192.0.2.{}/30 dev {}; ip route add default via 192.0.2.{}",
                        4 * subnet + 2, link, 4 * subnet + 1));
    }

    static std::unique_ptr<Node> open(const NetworkNamespace& host, const std::string& device) {
        return host.inside([&] { return std::make_unique<Node>(Node::Options{.device = device}); });
    }

    void require_every_size_arrives() const {
        const auto from = open(near, "near");
        const auto to = open(far, "far");
        const Nodes both{from.get(), to.get()};
        uct_ep_h endpoint = near.inside([&] { return from->connect(*to); });
        std::vector<std::string> expected;
        for (std::size_t size = 1; size <= from->attributes.cap.am.max_bcopy;
             size += 1 + size / 8) {
            send(both, endpoint, expected.emplace_back(numbered(size, size)));
        }
        run_until(both, [&] { return to->received.size() == expected.size(); });
        REQUIRE((to->received == expected));
    }

    NetworkNamespace near;
    NetworkNamespace router;
    NetworkNamespace far;
};

sockaddr_in socket_address(const char* ip, std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {inet_addr(ip)}};
}

sockaddr* generic(sockaddr_in& address) {
    return reinterpret_cast<sockaddr*>(&address);
}

}  // namespace

TEST_CASE("many senders share one small socket buffer with few retransmits") {
    constexpr std::size_t sender_count = 16;
    const std::size_t size = GENERATE(1000, 60'000);
    const std::size_t count = (16 << 20) / size;
    const NetworkNamespace host;
    host.run(fmt::format("ip link set lo mtu {}", GENERATE(1500, 65536)));
    // Large messages would otherwise leave the socket for streams.
    host.run(
        "nft 'add table inet t; add chain inet t in { type filter hook input priority 0; }; "
        "add rule inet t in meta l4proto tcp drop'");
    const Variable buffer("UCSHIM_UDP_SOCKET_BUFFER", "208 KiB");
    const Variable stats("UCSHIM_STATS", "y");

    std::list<Child> senders;
    for (std::size_t id = 0; id < sender_count; ++id) {
        senders.emplace_back([&](Child& parent) {
            host.inside([&] {
                Node node;
                const auto theirs = parent.hear<Addresses>();
                uct_ep_h endpoint = node.connect(&theirs);
                for (std::size_t index = 0; index < count; ++index) {
                    send({&node}, endpoint, numbered(index, size), id);
                }
                flush({&node}, endpoint);
            });
        });
    }
    const auto receiver = Routed::open(host, "lo");
    std::array<std::size_t, sender_count> right{};
    std::size_t total = 0;
    for (std::size_t id = 0; id < sender_count; ++id) {
        receiver->on(id, [&, id](char* data, std::size_t length, unsigned) {
            right.at(id) += std::string_view(data, length) == numbered(right.at(id), size) ? 1 : 0;
            ++total;
            return UCS_OK;
        });
    }
    for (const Child& sender : senders) {
        sender.tell(receiver->addresses());
    }
    run_until({receiver.get()}, [&] { return total == sender_count * count; });
    REQUIRE(std::ranges::count(right, count) == sender_count);

    double retransmits = 0;
    double datagrams = 0;
    for (Child& sender : senders) {
        REQUIRE(sender.wait() == 0);
        retransmits += statistic(sender.log(), "resends");
        datagrams += statistic(sender.log(), "datagrams") - statistic(sender.log(), "probes");
    }
    CAPTURE(size, retransmits, datagrams);
    REQUIRE(retransmits < 0.05 * datagrams);
}

TEST_CASE("1,000 endpoints connect at once through a small socket buffer") {
    const Variable buffer("UCSHIM_UDP_SOCKET_BUFFER", "208k");
    Node from;
    Node to;
    std::vector<uct_ep_h> endpoints(1000);
    std::ranges::generate(endpoints, [&] { return from.connect(to); });
    for (uct_ep_h endpoint : endpoints) {
        send({&from, &to}, endpoint, "connected");
    }
    run_until({&from, &to}, [&] { return to.received.size() == endpoints.size(); });
    REQUIRE(from.errors.empty());
}

TEST_CASE_METHOD(Routed, "every size arrives where MTUs differ") {
    SECTION("9000 against 1500") {
        near.run("ip link set near mtu 9000");
        router.run("ip link set near mtu 9000");
        require_every_size_arrives();
    }
    SECTION("a hop of 1280 that drops in silence") {
        const int mtu = GENERATE(1500, 9000);
        near.run(fmt::format("ip link set near mtu {} gso_max_segs 1", mtu));
        far.run(fmt::format("ip link set far mtu {}", mtu));
        router.run(
            fmt::format("ip link set near mtu {}; ip link set far mtu 1280; "
                        "nft 'add table ip quiet; add chain ip quiet out "
                        "{{ type filter hook output priority 0; }}; "
                        "add rule ip quiet out meta l4proto icmp drop'",
                        mtu));
        require_every_size_arrives();
    }
}

TEST_CASE_METHOD(Routed, "a firewall gives an error with the remedy") {
    router.run(
        "nft 'add table ip wall; add chain ip wall through "
        "{ type filter hook forward priority 0; policy drop; }'");
    Child child([&](Child&) {
        const Variable timeout("UCX_UD_TIMEOUT", "300ms");
        const auto from = open(near, "near");
        const auto to = open(far, "far");
        near.inside([&] { return from->connect(*to); });
        run_until({from.get()}, [&] { return !from->errors.empty(); });
    });
    REQUIRE(child.wait() == 0);
    REQUIRE_THAT(child.log(), Contains("192.0.2.10") && Contains("never answered") &&
                                  Contains("firewalls") && Contains("UCSHIM_UDP_PORT_RANGE"));
}

TEST_CASE_METHOD(Routed, "two of our flows and one of TCP share a narrow link") {
    // The link, not the processor, must be the limit, so it is slow and the test counts bytes.
    constexpr std::size_t size = 1400;
    constexpr std::size_t warm_up = 3 << 20;
    constexpr std::size_t measured = 20 << 20;
    router.run("tc qdisc add dev far root tbf rate 40mbit burst 8k limit 64k");
    near.run("ip link set near gso_max_segs 1");

    sockaddr_in address = socket_address("192.0.2.10", 7000);
    const auto open_socket = [] { return Descriptor(socket(AF_INET, SOCK_STREAM, 0), "socket"); };
    const Descriptor listener = far.inside(open_socket);
    const Descriptor tcp_out = near.inside(open_socket);
    REQUIRE(bind(listener.get(), generic(address), sizeof address) == 0);
    REQUIRE(listen(listener.get(), 1) == 0);
    REQUIRE(connect(tcp_out.get(), generic(address), sizeof address) == 0);
    const Descriptor tcp_in(accept(listener.get(), nullptr, nullptr), "accept");

    const std::array senders{open(near, "near"), open(near, "near")};
    const std::array receivers{open(far, "far"), open(far, "far")};
    std::array<uct_ep_h, 2> endpoints{};
    std::array<std::size_t, 3> bytes{};
    for (std::size_t flow = 0; flow < 2; ++flow) {
        endpoints.at(flow) = near.inside([&] { return senders[flow]->connect(*receivers[flow]); });
        receivers[flow]->on(0, [&, flow](char*, std::size_t length, unsigned) {
            bytes.at(flow) += length;
            return UCS_OK;
        });
    }
    std::string chunk(64 << 10, 't');
    const auto carry = [&](std::size_t amount) {
        bytes = {};
        run_until(
            {senders[0].get(), receivers[0].get(), senders[1].get(), receivers[1].get()}, [&] {
                fill_window(endpoints[0], size);
                fill_window(endpoints[1], size);
                ::send(tcp_out.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
                bytes[2] +=
                    std::max(recv(tcp_in.get(), chunk.data(), chunk.size(), MSG_DONTWAIT), 0L);
                return bytes[0] + bytes[1] + bytes[2] >= amount;
            });
    };
    carry(warm_up);
    carry(measured);
    CAPTURE(bytes);
    CHECK(std::min(bytes[0], bytes[1]) * 2 > std::max(bytes[0], bytes[1]));
    CHECK(bytes[2] > measured / 10);
    CHECK(bytes[0] + bytes[1] > measured / 10);
}

TEST_CASE("junk is counted, gets no reply and changes nothing") {
    Child child([](Child&) {
        const Variable stats("UCSHIM_STATS", "y");
        Node from;
        const Variable port("UCSHIM_UDP_PORT_RANGE", "7000-7000");
        Node to;
        uct_ep_h endpoint = from.connect(to);
        const Descriptor stranger(socket(AF_INET, SOCK_DGRAM, 0), "socket");
        sockaddr_in address = socket_address("127.0.0.1", 7000);
        std::string junk;
        for (std::size_t index = 0; index < 500; ++index) {
            junk = numbered(index * 0x0101'0101'0101, 1 + index);
            sendto(stranger.get(), junk.data(), junk.size(), 0, generic(address), sizeof address);
            send({&from, &to}, endpoint, numbered(index, 50));
            run_until({&from, &to}, [&] { return to.received.size() > index; });
        }
        const bool got_reply = recv(stranger.get(), junk.data(), junk.size(), MSG_DONTWAIT) >= 0;
        check(is_stream(to.received, 50) && !got_reply ? UCS_OK : UCS_ERR_IO_ERROR);
    });
    REQUIRE(child.wait() == 0);
    REQUIRE(statistic(child.log(), "drops") >= 500);
}
