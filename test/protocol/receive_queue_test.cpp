#include "protocol/fixture.hpp"

namespace ucshim::simulation {
namespace {

struct Receiving : Fixture {
    ~Receiving() { queue.clear(context); }

    void arrive(std::uint32_t psn, std::string_view text, Content content = {Kind::message}) {
        queue.on_packet(context, content, Psn(psn), payload(text), Caller::application);
        queue.check_invariants();
    }

    std::string delivered() {
        std::vector<Delivery> deliveries;
        context.deliveries.take_all(deliveries);
        std::string text;
        for (const Delivery& delivery : deliveries) {
            text.append(reinterpret_cast<const char*>(delivery.payload.bytes.data()),
                        delivery.payload.bytes.size()) += '|';
        }
        return text;
    }

    ReceiveQueue queue{Psn(1)};
};

TEST_CASE_METHOD(Receiving, "a gap holds back what follows it, and owes a SACK at once") {
    arrive(1, "a");
    CHECK_FALSE(queue.owes_ack());
    arrive(3, "c");
    CHECK(queue.owes_nack());
    CHECK_FALSE(queue.is_predicted(Psn(2)));
    CHECK(delivered() == "a|");
    arrive(2, "b");
    CHECK(delivered() == "b|c|");
    CHECK(queue.is_predicted(Psn(4)));
    CHECK(context.resources_in_use() == 0);
}

TEST_CASE_METHOD(Receiving, "a SACK lists the ranges that fit, and tells of a duplicate once") {
    for (const std::uint32_t psn : {2, 3, 5, 7, 3}) {
        arrive(psn, "x");
    }
    std::array<std::byte, sizeof(Sack) + 2 * sizeof(SackRange)> space{};
    const Bytes body = queue.write_sack(context, space, 0, 0);
    REQUIRE(body.size() == space.size());
    CHECK(load<Sack>(body.data()).flags == Sack::truncated);
    CHECK(load<Sack>(body.data()).duplicates == 1);
    CHECK(load<std::array<std::uint16_t, 4>>(&body[sizeof(Sack)]) ==
          std::array<std::uint16_t, 4>{2, 3, 5, 5});
    queue.on_ack_sent();
    CHECK(load<Sack>(queue.write_sack(context, space, 0, 0).data()).duplicates == 0);
}

TEST_CASE_METHOD(Receiving, "fragments are reassembled in any order of arrival") {
    const Content fragment{Kind::fragment, 0, 6};
    arrive(3, "efPADDING", fragment);
    arrive(1, "ab", fragment);
    CHECK(delivered().empty());
    arrive(2, "cd", fragment);
    CHECK(delivered() == "abcdef|");
}

TEST_CASE_METHOD(Receiving, "a FIN counts only in its turn, and a piggybacked ACK pays for it") {
    arrive(2, "", {Kind::fin});
    CHECK_FALSE(queue.take_closes().fin);
    arrive(1, "a");
    CHECK(queue.take_closes().fin);
    queue.on_ack_sent();
    arrive(3, "", {Kind::keepalive});
    CHECK(queue.owes_ack());
    queue.on_ack_piggybacked();
    CHECK_FALSE(queue.owes_ack());
}

}  // namespace
}  // namespace ucshim::simulation
