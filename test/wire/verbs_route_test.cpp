// What RoCE's reachability check asks of the kernel.

#include "kernel_spy.hpp"
#include "support/network_namespace.hpp"
#include "wire/verbs/address.hpp"
#include "wire/verbs_fixture.hpp"

namespace ucshim::wire::verbs::test {
namespace {

using ucshim::test::NetworkNamespace;
using ucshim::test::kernel_spy::netlink_requests;

TEST_CASE("RoCE asks the kernel about a peer once, and again when its routes change") {
    const NetworkNamespace host;
    const NetworkNamespace other;
    host.connect(other, "net");
    host.silence("net");
    host.run("ip address add 192.0.2.1/24 dev net");
    const auto [mode, change] = GENERATE(table<const char*, const char*>(
        {{"route", "ip route add 192.0.3.0/24 via 192.0.2.254"},
         {"local_subnet", "ip address flush dev net; ip address add 192.0.2.1/16 dev net"}}));
    const Environment environment{{"TEST_DEVICE_ROCE", "y"},
                                  {"TEST_DEVICE_GIDS", "v2/192.0.2.1%net"},
                                  {"UCX_IB_ROCE_REACHABILITY_MODE", mode}};
    const auto node = host.inside([] { return std::make_unique<Node>(); });
    const protocol::Address peer{
        7, DeviceAddress{RoceVersion::v2, {0, 0xffff'c000'0309ULL}}.pack()};  // 192.0.3.9

    const std::size_t at_first = netlink_requests;
    REQUIRE_FALSE(node->unreachable(peer).empty());
    const std::size_t once_known = netlink_requests;
    CHECK(once_known > at_first);
    for (int endpoint = 0; endpoint < 100; ++endpoint) {
        REQUIRE_FALSE(node->unreachable(peer).empty());
    }
    CHECK(netlink_requests == once_known);

    host.run(change);
    CHECK(node->unreachable(peer).empty());
}

}  // namespace
}  // namespace ucshim::wire::verbs::test
