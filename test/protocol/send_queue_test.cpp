#include "protocol/fixture.hpp"

namespace ucshim::simulation {
namespace {

struct Queued : Fixture {
    TxPacket& push(std::size_t size, std::uint32_t bundle_limit = 0) {
        TxPacket& packet =
            queue.make_packet({Kind::message, 5}, context.send_buffers.take(size), size);
        std::fill_n(packet.storage(), size, std::byte{1});
        packet.use_storage(size);
        packet.bundle_limit = bundle_limit;
        queue.push(packet);
        queue.set_flush_target(packet.psn);
        return packet;
    }

    SendQueue queue{context, Psn(UINT32_MAX)};
};

TEST_CASE_METHOD(Queued, "a send queue numbers its packets across the wrap") {
    CHECK(push(10).psn == Psn(UINT32_MAX));
    CHECK(push(20).psn == Psn(0));
    CHECK(queue.cost() == context.cost(24 + 10) + context.cost(24 + 20));
    queue.check_invariants();
    queue.clear();
    CHECK(context.resources_in_use() == 0);
}

TEST_CASE_METHOD(Queued, "messages join the last packet up to its limit, and keep their handlers") {
    const TxPacket& packet = push(10, 4 + 10 + 4 + 6);
    CHECK_FALSE(queue.reserve_in_bundle(7));
    CHECK(packet.content.kind == Kind::message);
    REQUIRE(queue.reserve_in_bundle(6));
    queue.grow_bundle(
        std::fill_n(start_record(queue.bundle_space().data(), 9, 6), 6, std::byte{2}));
    CHECK(queue.bundle_space().empty());

    MutableBytes records = packet.buffer->bytes().first(packet.body.size);
    for (const auto& [handler, size, fill] : {std::tuple(5, 10, 1), std::tuple(9, 6, 2)}) {
        const Record record = take_record(records);
        CHECK(record.handler == handler);
        CHECK(std::ranges::equal(record.bytes, std::vector(size, std::byte(fill))));
    }
    CHECK(records.empty());
    queue.check_invariants();
}

TEST_CASE_METHOD(Queued, "whoever waits for a packet that is cut waits for its last fragment") {
    int cookie = 0;
    const Psn first = push(3000).psn;
    queue.add_waiter(ConnectionId{1}, &cookie, false);
    queue.segment_last(1028);
    queue.check_invariants();
    CHECK(queue.next_psn() == first + 3);
    CHECK(queue.flush_target() == first + 2);
    queue.complete(first + 1, UCS_OK);
    CHECK_FALSE(context.completions.has_due());
    queue.complete(first + 2, UCS_OK);
    CHECK(context.completions.take(ConnectionId::none).value().cookie == &cookie);
}

}  // namespace
}  // namespace ucshim::simulation
