#include "protocol/fixture.hpp"

namespace ucshim::simulation {
namespace {

/// The source of its own packets. It keeps the datagrams that leave.
struct Packing : Fixture, PacketSource {
    explicit Packing(const Hardware& hardware = {}) : Fixture(hardware) {
        network.filter = [this](const Packet& datagram) {
            datagrams.push_back(datagram);
            return false;
        };
    }

    void on_sent(TxPacket& packet) override { sent.push_back(packet.psn.value()); }
    void on_link_full(TxPacket* packet) override {
        refused.push_back(packet ? packet->psn.value() : 0);
    }

    TxPacket& make(std::size_t size) {
        TxPacket& packet =
            queue.make_packet({Kind::message}, context.send_buffers.take(size), size);
        std::fill_n(packet.storage(), size, std::byte{1});
        packet.use_storage(size);
        queue.push(packet);
        return packet;
    }
    bool add(TxPacket& packet) { return packetizer.add(route, {packet.content}, packet); }

    using Psns = std::vector<std::uint32_t>;
    std::unique_ptr<Path> path = std::move(link.resolve(address_of(2), 0).value());
    const Packetizer::Route route{*this, *path, 1472};
    SendQueue queue{context, Psn(1)};
    Packetizer packetizer{context};
    std::vector<Packet> datagrams;
    Psns sent;
    Psns refused;
};

TEST_CASE_METHOD(Packing, "packets that are laid end to end share a datagram") {
    for (int count = 0; count < 3; ++count) {
        TxPacket& packet = make(100);
        queue.segment_last(route.mtu);
        REQUIRE(add(packet));
    }
    CHECK(datagrams.empty());
    CHECK(packetizer.send_batch());
    REQUIRE(datagrams.size() == 1);
    CHECK(headers_of(Format::wide, datagrams[0]).size() == 3);
    CHECK(sent == Psns{1, 2, 3});
}

TEST_CASE("what a full link refuses is handed back") {
    Packing packing({.send_queue = 2, .device_delay = 1ms});
    for (int count = 0; count < 3; ++count) {
        REQUIRE(packing.add(packing.make(100)));
    }
    REQUIRE(
        packing.packetizer.add_ack(packing.route, {}, false, [](MutableBytes) { return Bytes(); }));
    CHECK_FALSE(packing.packetizer.send_batch());
    CHECK(packing.packetizer.was_link_full());
    CHECK(packing.sent == Packing::Psns{1, 2});
    CHECK(packing.refused == Packing::Psns{3, 0});
}

TEST_CASE("a split packet goes on where a full link stopped it") {
    Packing packing({.send_queue = 2, .device_delay = 1ms});
    TxPacket& packet = packing.make(4000);
    CHECK_FALSE(packing.packetizer.send_split(packing.route, {packet.content}, packet));
    packing.link.drain();
    CHECK(packing.packetizer.send_split(packing.route, {packet.content}, packet));
    packing.link.drain();
    std::vector<int> offsets;
    for (const Packet& datagram : packing.datagrams) {
        offsets.push_back(
            load<SubpacketOffset>(&datagram.bytes[header_size(Format::wide, Kind::subpacket)]));
    }
    CHECK(offsets == std::vector{0, 1442, 2884});
}

}  // namespace
}  // namespace ucshim::simulation
