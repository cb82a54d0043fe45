// Each uct_ud_* function, through the C ABI and by its effect on traffic.

#include <infiniband/verbs.h>
#include <uct/ib/ud/base/ud_iface.h>

#include <catch2/catch.hpp>
#include <cstring>

#include "node.hpp"

using namespace ucshim::test;
using namespace std::chrono_literals;
using Messages = std::vector<std::string>;

namespace {

uct_ud_ep_t* ud(uct_ep_h endpoint) {
    return reinterpret_cast<uct_ud_ep_t*>(endpoint);
}

uct_ep_h uct(uct_ud_ep_t* endpoint) {
    return reinterpret_cast<uct_ep_h>(endpoint);
}

struct UdNode : Node {
    Addresses own = addresses();
    uct_ud_iface_t* iface = reinterpret_cast<uct_ud_iface_t*>(interface);
    const uct_ib_address_t* device = reinterpret_cast<uct_ib_address_t*>(own.device.data());
    const uct_ud_iface_addr_t* address =
        reinterpret_cast<uct_ud_iface_addr_t*>(own.interface.data());

    uct_ud_ep_t* get(const UdNode& peer, std::uint32_t number, int is_private = 0) const {
        return uct_ud_iface_cep_get_ep(iface, peer.device, peer.address, 0, number, is_private);
    }
    uct_ud_ep_t* lookup(const UdNode& peer, std::uint32_t number) const {
        return uct_ud_iface_cep_lookup(iface, peer.device, peer.address, number, 0);
    }
};

struct UdPair {
    uct_ep_h connected() {
        uct_ep_h endpoint = left.connect(right);
        flush(both, endpoint);
        return endpoint;
    }

    void require_carries(uct_ep_h endpoint, Node& to) {
        to.received.clear();
        send(both, endpoint, "through");
        run_until(both, [&] { return !to.received.empty(); });
        REQUIRE(to.received == Messages{"through"});
    }

    /// Long enough for a message to arrive, if it is going to.
    void idle(const Nodes& nodes) {
        const auto end = std::chrono::steady_clock::now() + 100ms;
        run_until(nodes, [&] { return std::chrono::steady_clock::now() > end; });
    }

    UdNode left;
    UdNode right;
    const Nodes both{&left, &right};
};

}  // namespace

// These also run on stock's own ud_verbs, which they then reach through our forwarding.
TEST_CASE_METHOD(UdPair, "the uct_ud_ names of UCT's operations", "[forwarded]") {
    uct_iface_attr_t attributes;
    REQUIRE(uct_ud_iface_query(left.iface, &attributes, 1, 16) == UCS_OK);
    CHECK(attributes.cap.am.max_bcopy == left.attributes.cap.am.max_bcopy);
    CHECK(attributes.cap.am.max_iov == 1);
    CHECK(attributes.cap.am.max_hdr == 16);
    // Only ours has an event descriptor, which proves whose interface this is.
    CHECK(((attributes.cap.event_flags & UCT_IFACE_FLAG_EVENT_FD) == 0) ==
          (std::getenv("UCSHIM_UD_VERBS") != nullptr));

    Addresses theirs{.device = right.own.device};
    check(uct_ud_iface_get_address(right.interface,
                                   reinterpret_cast<uct_iface_addr_t*>(theirs.interface.data())));
    uct_ep_h endpoint = left.connect(&theirs);
    require_carries(endpoint, right);

    char* retained = nullptr;
    right.on(1, [&](char* data, std::size_t, unsigned) {
        retained = data;
        return UCS_INPROGRESS;
    });
    const unsigned all = UCT_PROGRESS_SEND | UCT_PROGRESS_RECV;
    uct_ud_iface_progress_disable(right.interface, all);
    send(both, endpoint, "retained", 1);
    idle(both);
    REQUIRE(retained == nullptr);
    uct_ud_iface_progress_enable(right.interface, all);
    run_until(both, [&] { return retained != nullptr; });
    uct_ud_iface_release_desc(uct_recv_desc(retained), retained);

    run_until(both, [&] { return uct_ud_iface_flush(left.interface, 0, nullptr) == UCS_OK; });
    run_until(both,
              [&] { return uct_ud_iface_event_arm(right.interface, UCT_EVENT_RECV) == UCS_OK; });
    require_carries(endpoint, right);
    CHECK(left.get(right, 0) == ud(endpoint));
    uct_ep_destroy(endpoint);
}

TEST_CASE_METHOD(UdPair, "deferred messages and completions are dispatched on request") {
    uct_ep_h endpoint = connected();
    uct_ep_h other = connected();
    uct_ud_iface_remove_async_handlers(right.iface);
    send({}, endpoint, "deferred");
    Completion flushed;
    REQUIRE(uct_ep_flush(endpoint, 0, &flushed) == UCS_INPROGRESS);
    idle({});
    REQUIRE(uct_ud_iface_dispatch_pending_rx_do(right.iface) == 0);
    REQUIRE(uct_ud_iface_dispatch_async_comps_do(left.iface, nullptr) == 0);

    REQUIRE(uct_ud_iface_complete_init(right.iface) == UCS_OK);
    run_until({}, [&] { return uct_ud_iface_dispatch_pending_rx_do(right.iface) == 1; });
    REQUIRE(right.received == Messages{"deferred"});
    run_until({}, [&] {
        REQUIRE(uct_ud_iface_dispatch_async_comps_do(left.iface, ud(other)) == 0);
        return uct_ud_iface_dispatch_async_comps_do(left.iface, ud(endpoint)) == 1;
    });
    REQUIRE(flushed.calls == 1);
}

TEST_CASE_METHOD(UdPair, "control buffers come from the pool that connecting uses") {
    uct_ud_send_skb_t* first = uct_ud_iface_ctl_skb_get(left.iface);
    require_carries(connected(), right);
    run_until(both, [&] { return uct_iface_flush(left.interface, 0, nullptr) == UCS_OK; });
    uct_ud_send_skb_t* second = uct_ud_iface_ctl_skb_get(left.iface);
    REQUIRE(second != first);
    uct_ud_iface_ctl_skb_complete(left.iface, reinterpret_cast<uct_ud_ctl_desc_t*>(first), 0);
    REQUIRE(uct_ud_iface_ctl_skb_get(left.iface) == first);
}

TEST_CASE("retiring sends frees their slots") {
    // As for a caller that polls the CQ itself, the interface sees no send complete.
    const Variable silent("TEST_DEVICE_SILENT_SENDS", "y");
    const Variable depth("UCX_UD_TX_QUEUE_LEN", "16");
    const Variable no_probes("UCX_UD_TIMER_TICK", "1s");
    UdPair pair;
    const auto retire = [](const UdNode& node) {
        for (std::uint16_t number = 1; number < 1000; ++number) {
            uct_ud_iface_send_completion(node.iface, number, 0);
        }
    };
    uct_ep_h endpoint = pair.connected();

    // No two of these fit in one datagram of ud_verbs.
    constexpr std::size_t count = 20;
    constexpr std::size_t size = 3000;
    std::size_t sent = 0;
    const auto send_more = [&] {
        sent += sent < count && try_send(endpoint, numbered(sent, size)) == UCS_OK ? 1 : 0;
        retire(pair.right);
    };
    const auto end = std::chrono::steady_clock::now() + 200ms;
    run_until(pair.both, [&] {
        send_more();
        return std::chrono::steady_clock::now() > end;
    });
    // A send on udp ends within its system call, and has no slot.
    CHECK((pair.right.received.size() < 16 || transport_name() == "udp"));

    run_until(pair.both, [&] {
        send_more();
        retire(pair.left);
        return pair.right.received.size() == count;
    });
    CHECK(is_stream(pair.right.received, size));
}

TEST_CASE_METHOD(UdPair, "retiring sends that have completed disturbs no traffic") {
    uct_ep_h endpoint = connected();
    for (std::uint16_t round = 0; round < 600; ++round) {
        require_carries(endpoint, right);
        uct_ud_iface_send_completion(left.iface, round + 1, 0);
    }
}

TEST_CASE_METHOD(UdPair, "an endpoint's id decides whether it hears") {
    uct_ep_h there = left.connect(nullptr);
    uct_ep_h original = right.connect(nullptr);
    uct_ep_h successor = right.connect(nullptr);
    check(pair(there, right, original));

    SECTION("a replacement hears what was meant for the original") {
        uct_ud_iface_replace_ep(right.iface, ud(original), ud(successor));
        check(pair(successor, left, there));
        require_carries(there, right);
    }
    SECTION("a removed one hears nothing, until a peer learns its new id") {
        check(pair(original, left, there));
        uct_ud_iface_remove_ep(right.iface, ud(original));
        send(both, there, "unheard");
        idle(both);
        REQUIRE(right.received.empty());

        uct_ud_iface_add_ep(right.iface, ud(original));
        uct_ep_h anew = left.connect(nullptr);
        check(pair(anew, right, original));
        require_carries(anew, right);
    }
}

TEST_CASE_METHOD(UdPair, "the connection table, by the names of UCX 1.13") {
    std::array<std::array<char, UCSHIM_UD_PEER_ADDRESS_LENGTH>, 2> keys{};
    check(uct_ud_iface_cep_get_peer_address(left.iface, left.device, left.address, 0, &keys[0]));
    check(uct_ud_iface_cep_get_peer_address(left.iface, right.device, right.address, 0, &keys[1]));
    CHECK(keys[0] != keys[1]);

    uct_ud_ep_conn_sn_t number = 99;
    check(uct_ud_iface_cep_get_conn_sn(left.iface, right.device, right.address, 0, &number));
    REQUIRE(number == 0);
    uct_ep_h endpoint = connected();
    REQUIRE(left.get(right, 1) == ud(endpoint));
    REQUIRE(left.get(right, 1, 1) == nullptr);

    REQUIRE(right.get(left, 0, 1) == nullptr);
    uct_ud_ep_t* passive = right.get(left, 1, 1);
    REQUIRE(right.get(left, 1) == nullptr);
    require_carries(uct(passive), left);

    uct_ud_iface_cep_remove_ep(left.iface, ud(endpoint));
    REQUIRE(left.get(right, 1) == nullptr);
    REQUIRE(uct_ud_iface_cep_insert_ep(left.iface, left.device, left.address, 0, 7, ud(endpoint)) ==
            UCS_ERR_INVALID_PARAM);
    check(uct_ud_iface_cep_insert_ep(left.iface, right.device, right.address, 0, 7, ud(endpoint)));
    REQUIRE(left.lookup(right, 7) == ud(endpoint));
    require_carries(endpoint, right);
}

TEST_CASE_METHOD(UdPair, "the same table, by the names of UCX 1.9") {
    REQUIRE(right.lookup(left, UCT_UD_EP_CONN_ID_MAX) == nullptr);
    uct_ep_h endpoint = connected();
    uct_ud_ep_t* passive = right.lookup(left, UCT_UD_EP_CONN_ID_MAX);
    require_carries(uct(passive), left);
    uct_ep_h next = right.connect(left);
    REQUIRE(right.get(left, 1) == ud(next));
    require_carries(next, left);

    uct_ud_iface_cep_remove(ud(endpoint));
    REQUIRE(left.lookup(right, 0) == nullptr);
    left.connect(right);  // Adopts number 1.
    check(uct_ud_iface_cep_insert(left.iface, right.device, right.address, ud(endpoint),
                                  UCT_UD_EP_CONN_ID_MAX, 0));
    REQUIRE(left.get(right, 2) == ud(endpoint));
    uct_ud_iface_cep_rollback(left.iface, right.device, right.address, ud(endpoint));
    uct_ep_h reusing = connected();
    REQUIRE(left.get(right, 2) == ud(reusing));

    uct_ud_iface_cep_cleanup(left.iface);
    REQUIRE(left.get(right, 2) == nullptr);
    uct_ud_iface_cep_init(right.iface);
    uct_ep_h from_zero = connected();
    REQUIRE(left.get(right, 0) == ud(from_zero));
    require_carries(from_zero, right);
    require_carries(reusing, right);
}

TEST_CASE_METHOD(UdPair, "a packet is described") {
    // To endpoint 5 for handler 3, asking for an acknowledgement: psn 7, ack 6.
    std::array<std::uint32_t, 8> packet{5 | 1 << 24 | 1 << 25 | 3 << 27, 7 | 6 << 16};
    std::array<char, 100> text{};
    auto* const iface = reinterpret_cast<uct_base_iface_t*>(left.iface);
    uct_ud_dump_packet(iface, UCT_AM_TRACE_TYPE_RECV, &packet, 100, sizeof packet, text.data(),
                       text.size());
    CHECK(std::string(text.data()) ==
          "message of 100 bytes to 5, psn 7, ack 6, handler 3, asks for an ack");
    uct_ud_dump_packet(iface, UCT_AM_TRACE_TYPE_RECV, &packet, 4, 4, text.data(), 10);
    CHECK(std::string(text.data()) == "malformed");
}

TEST_CASE("an IPv4 destination becomes a GID, and an IPv6 one stays") {
    ibv_grh header;
    std::memset(&header, 0x55, sizeof header);
    CHECK(uct_ud_grh_get_dgid(&header, 16)->global.subnet_prefix == 0x5555'5555'5555'5555);
    const ibv_gid* gid = uct_ud_grh_get_dgid(&header, 4);
    CHECK(gid->global.subnet_prefix == 0);
    CHECK(be64toh(gid->global.interface_id) == 0xffff'5555'5555);
}
