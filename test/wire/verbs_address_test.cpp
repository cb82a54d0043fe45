// Ports, addresses and routes. Runs in a network namespace of its own, with UCX_LOG_LEVEL=info.

#include <sys/mman.h>

#include <thread>

#include "base/descriptor.hpp"
#include "base/setting_table.hpp"
#include "wire/verbs/address.hpp"
#include "wire/verbs_fixture.hpp"

namespace ucshim::wire::verbs::test {
namespace {

std::string hex(const DeviceAddress::Packed& bytes) {
    std::string text;
    for (const std::byte byte : bytes) {
        text += fmt::format("{:02x}", std::to_integer<unsigned>(byte));
    }
    return text;
}

protocol::Address roce_peer(std::uint32_t ipv4, std::uint32_t queue = 7) {
    return {queue, DeviceAddress{RoceVersion::v2, {0, 0xffff'0000'0000ULL | ipv4}}.pack()};
}

Device listed() {
    return value_or_fail(provider().devices(Settings::from_environment())).at(0);
}

void shell(const char* command) {
    REQUIRE(std::system(command) == 0);
}

/// `up0` at 192.0.2.1/24, and `down0` at 198.51.100.1/24 without a carrier.
struct Links {
    Links() {
        shell(
            "ip link add up0 type veth peer name up1 && ip link add down0 type veth peer name down1"
            " && ip address add 192.0.2.1/24 dev up0 && ip address add 198.51.100.1/24 dev down0"
            " && ip link set up0 up && ip link set up1 up && ip link set down0 up");
        // The kernel notices a carrier in the background.
        shell("until ip link show up0 | grep -q 'state UP'; do sleep 0.05; done");
    }
    ~Links() { std::ignore = std::system("ip link delete up0; ip link delete down0"); }
};

std::string log_of(auto action) {
    const Descriptor file(memfd_create("log", 0), "memfd_create");
    const Descriptor original(dup(STDERR_FILENO), "dup");
    dup2(file.get(), STDERR_FILENO);
    std::ignore = attempt(action);
    dup2(original.get(), STDERR_FILENO);
    std::string text(1024, '\0');
    text.resize(check_errno(pread(file.get(), text.data(), text.size(), 0), "pread"));
    return text;
}

TEST_CASE("device addresses have stock's bytes") {
    const auto [variables, expected] = GENERATE(table<std::vector<const char*>, std::string>({
        {{"TEST_DEVICE_MTU", "4096"}, "000100"},
        {{"TEST_DEVICE_MTU", "1024", "TEST_DEVICE_PKEYS", "0x8012"}, "060100031280"},
        {{"UCX_IB_PATH_MTU", "2048"}, "02010004"},
        {{"UCX_IB_IS_GLOBAL", "y"}, "400100000000007e570001"},
        {{"UCX_IB_ADDR_TYPE", " IB_Global"}, "400100000000007e570001"},
        {{"TEST_DEVICE_GIDS", "v1/fec0:0:0:1234::9"}, "1001001234"},
        {{"TEST_DEVICE_GIDS", "v1/2001:db8::9"}, "600100000000000000000920010db800000000"},
        {{"TEST_DEVICE_ROCE", "y"}, "4800000000000000000000ffff7f000001"},
        {{"TEST_DEVICE_ROCE", "y", "UCX_IB_GID_INDEX", "0"}, "18fe80000000000000000000007e570001"},
    }));
    Environment environment;
    for (std::size_t index = 0; index < variables.size(); index += 2) {
        environment.set(variables[index], variables[index + 1]);
    }
    Node a;
    const DeviceAddress::Packed& packed = a.wire->address().device;
    CHECK(hex(packed) == expected);
    CHECK(a.wire->device_address_size(packed.data()) == packed.size());
    CHECK(hex(DeviceAddress::unpack({packed.data(), packed.size()}).pack()) == expected);
    CHECK(a.unreachable(a).empty());
    a.send(a.path_to(a), "to myself");
    CHECK(a.receive() == Texts{"to myself"});
}

TEST_CASE("an address from the network is refused or used, whatever its flags and length") {
    const Environment device{{"TEST_DEVICE_ROCE", GENERATE("n", "y")}};
    const Node a;
    for (unsigned flags = 0; flags < 256; ++flags) {
        for (std::size_t size = 0; size < 30; ++size) {
            protocol::Address address{7, DeviceAddress::Packed(size, std::byte{3})};
            *address.device.data() = static_cast<std::byte>(flags);
            const bool is_whole = size >= DeviceAddress::packed_size(static_cast<std::byte>(flags));
            const bool is_known = a.wire->identify(address, 0).has_value();
            if ((is_known && !is_whole) || (!is_known && a.wire->resolve(address, 0))) {
                FAIL("accepted flags " << flags << " in " << size << " bytes");
            }
        }
    }
    CHECK_THAT(a.unreachable({7, DeviceAddress::Packed(13, std::byte{0x30})}),
               Contains("malformed"));
}

TEST_CASE("paths share a numbering exactly when they share an address handle") {
    const auto [name, value, roce, first_differs, second_differs] =
        GENERATE(table<std::string, std::string, std::string, bool, bool>({
            {"UCX_IB_LID_PATH_BITS", "0", "n", false, false},
            {"UCX_IB_LID_PATH_BITS", "3-2,9", "n", true, false},
            {"UCX_IB_ROCE_PATH_FACTOR", "1", "y", true, true},
            {"UCX_IB_ROCE_PATH_FACTOR", "0", "y", false, false},
        }));
    const Environment environment{
        {name, value}, {"TEST_DEVICE_ROCE", roce}, {"TEST_DEVICE_LMC", "2"}};
    Node a;
    const Node b;
    const auto key = [&](const Node& peer, unsigned path) {
        return *a.wire->identify(peer.wire->address(), path);
    };
    CHECK((key(b, 1) != key(b, 0)) == first_differs);
    CHECK((key(b, 2) != key(b, 0)) == second_differs);
    CHECK(key(a, 0) != key(b, 0));
    a.send(a.path_to(b, 1), "on the second path");
    CHECK(b.receive().size() == 1);
}

TEST_CASE("paths to one port share one address handle, which goes with the last of them") {
    const Environment device{{"TEST_DEVICE_ROCE", GENERATE("n", "y")}, {"TEST_DEVICE_COUNT", "2"}};
    Node a;
    const std::array peers{Node("test1"), Node("test1")};
    const std::size_t before = test_device::resources().address_handles;
    const std::size_t made_before = test_device::resources().handles_made;
    for (std::uint32_t rank = 0; rank < 128; ++rank) {
        a.path_to({100 + rank, peers[rank % 2].wire->address().device});
    }
    CHECK(test_device::resources().handles_made == made_before + 1);
    CHECK(test_device::resources().address_handles == before + 1);
    a.paths.clear();
    CHECK(test_device::resources().address_handles == before);
}

/// A RoCE wire that has a path to `known`, and then meets a neighbour that is slow to answer.
struct SlowNeighbour {
    SlowNeighbour() { test_device::stall_neighbour_lookups(true); }
    ~SlowNeighbour() { test_device::stall_neighbour_lookups(false); }

    /// Retransmits as the protocol would.
    Texts send_until_received(protocol::Path& path) {
        Texts texts;
        for (const Time limit = Clock::now() + std::chrono::minutes(1);
             texts.empty() && Clock::now() < limit; texts = slow.receive()) {
            a.send(path, "resent");
            a.receive();
        }
        return texts;
    }

    Environment device{{"TEST_DEVICE_ROCE", "y"}, {"TEST_DEVICE_COUNT", "2"}};
    Node a{"test0", Settings::defaults()};
    const Node known;
    const Node slow{"test1"};
    protocol::Path& to_known = a.path_to(known);
};

TEST_CASE_METHOD(SlowNeighbour, "a slow neighbour holds up no other peer") {
    const std::size_t made_before = test_device::resources().handles_made;
    protocol::Path& to_slow = a.path_to(slow);
    a.path_to({7, slow.wire->address().device});
    const std::array burst{datagram_of(to_known, "one"), datagram_of(to_slow, "early"),
                           datagram_of(to_known, "two")};
    CHECK(a.wire->send(burst) == 3);
    CHECK(known.receive() == Texts{"one", "two"});
    CHECK(a.wire->drops() == 1);

    test_device::stall_neighbour_lookups(false);
    CHECK(send_until_received(to_slow) == Texts{"resent"});
    CHECK(test_device::resources().handles_made == made_before + 1);
}

TEST_CASE_METHOD(SlowNeighbour, "a late failure to resolve is logged, and tried again") {
    device.set("TEST_DEVICE_NO_ROUTE", "127.0.0.2");
    protocol::Path& to_slow = a.path_to(slow);
    test_device::stall_neighbour_lookups(false);
    std::string log;
    while (log.empty()) {
        log = log_of([&] { a.send(to_known, "collects the outcome"); });
        a.receive();
    }
    CHECK_THAT(log, Contains("no route from test0:1") && Contains("GID 127.0.0.2"));

    device.set("TEST_DEVICE_NO_ROUTE", "");
    CHECK(send_until_received(to_slow) == Texts{"resent"});
}

TEST_CASE("address handles carry the settings") {
    Environment environment{{"TEST_DEVICE_ROCE", "y"}};
    Node().path_to(roce_peer(0x7f000009));
    CHECK(test_device::resources().newest_handle.grh.traffic_class == 106);

    environment.set("UCX_IB_SL", "5");
    environment.set("UCX_IB_TRAFFIC_CLASS", "32");
    environment.set("UCX_IB_HOP_LIMIT", "9");
    environment.set("UCX_IB_ROCE_PATH_FACTOR", "4");
    Node().path_to(roce_peer(0x7f000009), 3);
    const ibv_ah_attr route = test_device::resources().newest_handle;
    CHECK(route.sl == 5);
    CHECK(route.grh.traffic_class == 32);
    CHECK(route.grh.hop_limit == 9);
    CHECK(route.dlid == 0xc00c);
}

TEST_CASE("a full partition is preferred, and a named one is obeyed") {
    Environment environment{{"TEST_DEVICE_PKEYS", "0,0x11,0x8022,0x8033"}};
    Node automatic;
    CHECK(hex(automatic.wire->address().device) == "0401002280");
    environment.set("UCX_IB_PKEY", "0x11");
    Node limited;
    CHECK_THAT(limited.unreachable(limited), Contains("limited members"));
    environment.set("UCX_IB_PKEY", "0x33");
    Node named;
    CHECK_THAT(named.unreachable(automatic), Contains("different partitions"));
    named.send(named.path_to(automatic), "across");
    named.send(named.path_to(named), "within");
    CHECK(automatic.receive().empty());
    CHECK(named.receive() == Texts{"within"});
    environment.set("UCX_IB_PKEY", "0x44");
    CHECK_THROWS_WITH(Node(), Contains("not a member of partition 0x44"));
}

TEST_CASE("another InfiniBand subnet is reached only by its floating LID") {
    Environment environment{{"TEST_DEVICE_GIDS", "v1/fe80::1,v1/fec0:0:11:1:14:500::1"}};
    Node a;
    const auto peer = [](std::uint64_t prefix) {
        return protocol::Address{7, DeviceAddress{.gid = {prefix, 5}, .lid = 9}.pack()};
    };
    CHECK_THAT(a.unreachable(peer(0xfec0'0000'0000'0002)), Contains("different subnets"));
    CHECK(a.unreachable(peer(0xfec0'0000'0022'0002)).empty());
    a.path_to(peer(0xfec0'0000'0022'0002));
    CHECK(test_device::resources().newest_handle.dlid == 0x22);
    CHECK(test_device::resources().newest_handle.grh.sgid_index == 1);
    CHECK_THAT(a.unreachable(roce_peer(1)), Contains("one is InfiniBand and the other RoCE"));

    environment.set("UCX_IB_FLID_ROUTE", "n");
    CHECK_THAT(Node().unreachable(peer(0xfec0'0000'0022'0002)), Contains("different subnets"));
}

TEST_CASE_METHOD(Links, "a RoCE peer needs a route or a subnet, as the settings say") {
    Environment environment{{"TEST_DEVICE_ROCE", "y"}, {"TEST_DEVICE_GIDS", "v2/192.0.2.1%up0"}};
    const protocol::Address near = roce_peer(0xc0000209);  // 192.0.2.9
    const protocol::Address far = roce_peer(0xcb007109);   // 203.0.113.9
    const auto under_old_ucx = [&] {
        auto configuration = Configuration::from_environment();
        configuration.drop_default_route_check();
        return Node("test0", configuration.settings()).unreachable(far);
    };
    CHECK(under_old_ucx().empty());
    CHECK_THAT(Node().unreachable(far), Contains("no route"));
    environment.set("UCX_IB_ROCE_REACHABILITY_MODE", "route");
    CHECK_THAT(under_old_ucx(), Contains("no route"));

    CHECK(Node().unreachable(near).empty());
    CHECK(Node().unreachable(roce_peer(0xc6336401)).empty());  // 198.51.100.1, on another link
    shell("ip route add 203.0.113.0/24 via 192.0.2.254");
    CHECK(Node().unreachable(far).empty());

    environment.set("UCX_IB_ROCE_LOCAL_SUBNET", "y");
    CHECK(Node().unreachable(near).empty());
    CHECK_THAT(Node().unreachable(far), Contains("different subnets"));
    environment.set("UCX_IB_ROCE_SUBNET_PREFIX_LEN", "4");
    CHECK(Node().unreachable(far).empty());

    const auto ipv6 = [](RoceVersion version) {
        return protocol::Address{7, DeviceAddress{version, {1, 1}}.pack()};
    };
    CHECK_THAT(Node().unreachable(ipv6(RoceVersion::v1)), Contains("versions differ"));
    CHECK_THAT(Node().unreachable(ipv6(RoceVersion::v2)), Contains("IPv4 and the other IPv6"));
}

TEST_CASE_METHOD(Links, "a routable v2 GID is picked from a cluttered table, and logged") {
    // A bond without a carrier and a VLAN on a live link are, to the GID table, just more links.
    Environment environment{
        {"TEST_DEVICE_ROCE", "y"},
        {"TEST_DEVICE_GIDS",
         ",v1/fe80::1%up0,v2/fe80::1%up0,,v2/198.51.100.1%down0,v2/169.254.0.1%up0,"
         "v2/2001:db8::1%up0,v1/192.0.2.1%up0,v2/192.0.2.1%up0,"}};
    CHECK_THAT(log_of([] { Node(); }), Contains("GID 192.0.2.1 (RoCE v2), GID index 8"));
    environment.set("UCX_IB_ROCE_SUBNETS", "^ 192.0.2.0/24, 169.254.0.0/16");
    CHECK(listed().address == "GID 2001:db8::1 (RoCE v2)");
    environment.set("UCX_IB_ROCE_SUBNETS", "198.51.0.0/16");
    CHECK(listed().address == "GID 198.51.100.1 (RoCE v2)");
    environment.set("UCX_IB_ROCE_SUBNETS", "10.0.0.0/33");
    CHECK_THROWS_WITH(listed(), Contains("UCX_IB_ROCE_SUBNETS"));
}

TEST_CASE("listing one HCA tries one GID, since a try can take a second") {
    const Environment device{{"TEST_DEVICE_ROCE", "y"}, {"TEST_DEVICE_COUNT", "4"}};
    const std::size_t before = test_device::resources().handles_made;
    const auto devices = value_or_fail(provider().devices(Settings::defaults(), "test2"));
    REQUIRE(devices.size() == 1);
    CHECK(devices.front().address == "GID 127.0.0.3 (RoCE v2)");
    CHECK(test_device::resources().handles_made == before + 1);
}

TEST_CASE("the GID filter passes ours and drops others', whatever junk lies around them") {
    Environment environment{{"TEST_DEVICE_ROCE", "y"},
                            {"TEST_DEVICE_JUNK_GRH", "y"},
                            {"TEST_DEVICE_COUNT", "2"},
                            {"UCX_IB_GID_INDEX", GENERATE("0", "1", "2", "3")}};
    Node a;
    const Node b("test1");
    protocol::Path& right = a.path_to(b);
    protocol::Path& flooded = a.path_to({b.wire->address().queue, a.wire->address().device});
    for (int round = 0; round < 300; ++round) {
        a.send(flooded, "for another port");
        a.send(right, "for this port");
        REQUIRE(b.receive() == Texts{"for this port"});
    }
    CHECK(b.wire->drops() == 300);

    environment.set("UCX_UD_ETH_DGID_CHECK", "n");
    const Node unfiltered("test1");
    a.send(a.path_to({unfiltered.wire->address().queue, a.wire->address().device}), "flooded");
    CHECK(unfiltered.receive() == Texts{"flooded"});
}

TEST_CASE("the GID filter passes the port's other addresses") {
    const Environment device{{"TEST_DEVICE_ROCE", "y"},
                             {"TEST_DEVICE_GIDS", "v2/127.0.0.1,v2/127.0.0.5"}};
    Node a;
    a.send(a.path_to(roce_peer(0x7f000005, a.wire->address().queue)), "by the other name");
    CHECK(a.receive().size() == 1);
}

TEST_CASE("an address from rdmacm is reached from the GID that it names, however new") {
    Environment device{{"TEST_DEVICE_ROCE", "y"}, {"TEST_DEVICE_GIDS", "v2/127.0.0.1"}};
    Node a;
    device.set("TEST_DEVICE_GIDS", "v2/127.0.0.1,v2/127.0.0.5,v2/2001:db8::1");
    const auto resolved = [&](Gid gid, std::uint8_t source) {
        const DeviceAddress address{.roce = RoceVersion::any, .gid = gid, .source_index = source};
        return protocol::Address{a.wire->address().queue, address.pack()};
    };
    const protocol::Address over_ipv6 = resolved({0x2001'0db8'0000'0000, 1}, 2);
    CHECK(hex(over_ipv6.device) == "7920010db800000000000000000000000102");
    a.send(a.path_to(over_ipv6), "not from the first GID");
    CHECK(a.receive() == Texts{"not from the first GID"});

    const Gid ipv4{0, 0xffff'7f00'0001};
    a.path_to(resolved(ipv4, 0));
    a.path_to(resolved(ipv4, 1));
    CHECK(test_device::resources().newest_handle.grh.sgid_index == 1);
    CHECK(*a.wire->identify(resolved(ipv4, 0), 0) != *a.wire->identify(resolved(ipv4, 1), 0));
}

TEST_CASE("a sender is known by the 16 bits that every driver reports") {
    const Environment device{{"TEST_DEVICE_ROCE", "y"}};
    Node a;
    const protocol::Path& path = a.path_to(roce_peer(0x7f000009, 0x12'3456));
    CHECK(path.sender == 0x3456);
    CHECK_THAT(path.describe(), Contains("QP 0x123456"));
}

TEST_CASE("a peer without a route is named with both GIDs, and others go on") {
    const Environment device{{"TEST_DEVICE_ROCE", "y"}, {"TEST_DEVICE_NO_ROUTE", "127.0.0.9"}};
    Node a;
    const Node b;
    CHECK_THROWS_WITH(a.path_to(roce_peer(0x7f000009)), Contains("GID 127.0.0.1") &&
                                                            Contains("GID 127.0.0.9") &&
                                                            Contains("unreachable"));
    a.send(a.path_to(b), "still here");
    CHECK(b.receive() == Texts{"still here"});
}

TEST_CASE("an unrelated address may come and go, even if ours moves") {
    Environment device{{"TEST_DEVICE_ROCE", "y"}, {"TEST_DEVICE_GIDS", "v2/127.0.0.1"}};
    Node a;
    const Node b;
    protocol::Path& old = a.path_to(b);
    for (const char* gids :
         {"v2/127.0.0.1,v2/127.0.0.7", "v2/127.0.0.1,", "v2/::7,,v2/127.0.0.1"}) {
        device.set("TEST_DEVICE_GIDS", gids);
        a.send(old, "old path");
        a.send(a.path_to(b), "new path");
        CHECK(b.receive() == Texts{"old path", "new path"});
    }
    device.set("TEST_DEVICE_GIDS", "v2/127.0.0.7");
    CHECK_THROWS_WITH(a.path_to(b), Contains("no longer has that GID"));
}

TEST_CASE("after a timeout, a new path finds a peer whose MAC address has changed") {
    Environment device{{"UCX_UD_TIMEOUT", "50ms"},
                       {"TEST_DEVICE_ROCE", "y"},
                       {"TEST_DEVICE_COUNT", "2"},
                       {"TEST_DEVICE_QPN", "1000"}};
    Node a;
    protocol::Path& old = a.path_to(Node("test1"));
    device.set("TEST_DEVICE_MAC", "1");
    const Node replaced("test1");
    REQUIRE(replaced.wire->address().queue == old.sender);
    a.send(old, "stale");
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    a.send(a.path_to(replaced), "fresh");
    a.send(old, "healed");
    CHECK(replaced.receive() == Texts{"fresh", "healed"});
}

TEST_CASE("the listing gives the reason for a skipped device, and so does opening it") {
    CHECK(listed().name == "test0:1");
    CHECK(listed().domain == "test0");
    CHECK(listed().mtu == 4096);
    CHECK(listed().skip_reason.empty());

    const auto [name, value, roce,
                reason] = GENERATE(table<std::string, std::string, std::string, std::string>({
        {"TEST_DEVICE_HIDDEN", "y", "n", "cannot open /dev/infiniband/test0: Permission denied"},
        {"TEST_DEVICE_PORT_DOWN", "y", "n", "the port is down"},
        {"TEST_DEVICE_GIDS", ",", "n", "no GID"},
        {"TEST_DEVICE_GIDS", ",", "y", "no GID; give its network interface an IP address"},
        {"UCX_IB_GID_INDEX", "9", "y", "no GID at index 9"},
        {"UCX_IB_SUBNET_PREFIX", "fec0:0:0:1", "n", "is not UCX_IB_SUBNET_PREFIX"},
    }));
    const Environment environment{{name, value}, {"TEST_DEVICE_ROCE", roce}};
    CHECK_THAT(listed().skip_reason, Contains(reason));
    CHECK_THROWS_WITH(Node(), Contains(reason));
}

TEST_CASE("libibverbs is prepared for forks before anything is pinned, unless the user says no") {
    const auto [value, calls] =
        GENERATE(table<std::string, std::size_t>({{"", 1}, {" Try", 1}, {"n", 0}}));
    const Environment environment{{"UCX_IB_FORK_INIT", value}};
    const std::size_t before = test_device::resources().fork_inits_in_time;
    const Node a;
    CHECK(test_device::resources().fork_inits_in_time == before + calls);
}

TEST_CASE("unknown devices and ports are refused by name") {
    CHECK_THROWS_WITH(Node("mlx5_9"), Contains("no verbs device named 'mlx5_9'"));
    CHECK_THROWS_WITH(value_or_fail(Node().domain->open_wire("test0:2", Settings::defaults(), {})),
                      Contains("no port named 'test0:2'"));
}

TEST_CASE("performance is what stock reports for the port") {
    const auto [roce, nanoseconds, mebibytes] =
        GENERATE(table<std::string, double, double>({{"n", 630, 11794.23}, {"y", 830, 11664.63}}));
    const Environment environment{
        {"TEST_DEVICE_ROCE", roce}, {"TEST_DEVICE_LMC", "1"}, {"UCX_IB_LID_PATH_BITS", "0-7"}};
    const Performance performance = Node().wire->performance();
    CHECK(performance.latency_seconds * 1e9 == Approx(nanoseconds));
    CHECK(performance.overhead_seconds * 1e9 == Approx(105));
    CHECK(performance.bytes_per_second / (1 << 20) == Approx(mebibytes));
    CHECK(performance.paths == (roce == "y" ? 1 : 2));
}

}  // namespace
}  // namespace ucshim::wire::verbs::test
