#include "protocol/fixture.hpp"

namespace ucshim::simulation {
namespace {

struct Sent : Fixture {
    static constexpr std::uint32_t cost = 1000;

    void send(int count, bool requests_ack = true) {
        for (; count != 0; --count) {
            TxPacket& packet = context.packets.make(Content{Kind::message}, nullptr);
            packet.psn = recovery.next_psn();
            packet.cost = cost;
            recovery.count_in_flight(packet, requests_ack);
            recovery.on_sent(packet);
        }
    }

    void sack(std::uint32_t ack, std::vector<SackRange> ranges, Sack body = {}) {
        body.rwnd = UINT32_MAX;
        recovery.on_ack(Psn(ack));
        recovery.on_sack(Psn(ack), body, std::as_bytes(std::span(ranges)));
        recovery.check_invariants();
    }

    using Psns = std::vector<std::uint32_t>;
    Psns lost() const {
        Psns psns;
        for (const TxPacket& packet : recovery.packets()) {
            if (packet.is_lost) {
                psns.push_back(packet.psn.value());
            }
        }
        return psns;
    }

    ProbeTimer timer;
    LossRecovery recovery{context, timer, Psn(1), {{100 * cost}}};
};

TEST_CASE_METHOD(Sent, "a packet is lost once a later one is SACKed, which cuts the window once") {
    send(6);
    wait(1ms);
    sack(1, {{3, 3}});
    CHECK(lost() == Psns{2});
    CHECK(recovery.window() == 70 * cost);
    sack(1, {{3, 3}, {6, 6}});
    CHECK(lost() == Psns{2, 4, 5});
    CHECK(recovery.window() == 70 * cost);
    CHECK(recovery.cost() == 3 * cost);
}

TEST_CASE_METHOD(Sent, "a probe's echo reveals a lost tail, unless the receiver is refusing") {
    send(2);
    wait(1ms);
    const bool is_refusing = GENERATE(false, true);
    sack(1, {},
         {.flags = is_refusing ? std::uint8_t{Sack::refusing} : std::uint8_t{0},
          .echo = context.clock.now().time_since_epoch().count()});
    CHECK(lost() == (is_refusing ? Psns{} : Psns{2}));
}

TEST_CASE_METHOD(Sent, "a D-SACK of all that was retransmitted restores the window") {
    send(3);
    wait(1ms);
    sack(0, {{3, 3}});
    recovery.for_each_retransmission([&](TxPacket& packet) {
        recovery.count_in_flight(packet, true);
        recovery.on_sent(packet);
        return true;
    });
    wait(1ms);
    sack(3, {}, {.duplicates = 1});
    CHECK(recovery.window() == 70 * cost);
    sack(3, {}, {.duplicates = 1});
    CHECK(recovery.window() == 100 * cost);

    send(2);
    wait(1ms);
    sack(3, {{5, 5}});
    CHECK(lost().empty());  // The same reordering is now tolerated.
}

TEST_CASE_METHOD(Sent, "ECN marks reduce the window once for what was in flight together") {
    send(3);
    wait(1ms);
    sack(1, {}, {.flags = Sack::ecn_echo});
    sack(3, {}, {.flags = Sack::ecn_echo});
    CHECK(recovery.window() == 70 * cost);
    CHECK(lost().empty());
    send(1);
    wait(1ms);
    sack(4, {}, {.flags = Sack::ecn_echo});
    CHECK(recovery.window() == Approx(49 * cost).margin(1));
}

TEST_CASE_METHOD(Sent, "a NACK has everything sent again, once") {
    send(3);
    recovery.on_nack(Psn(0));
    CHECK(lost() == Psns{1, 2, 3});
    CHECK(recovery.for_each_retransmission([&](TxPacket& packet) {
        recovery.count_in_flight(packet, true);
        recovery.on_sent(packet);
        return true;
    }));
    recovery.on_nack(Psn(0));
    CHECK(lost().empty());
    CHECK(context.counters.retransmits == 3);
}

TEST_CASE_METHOD(Sent, "only timeouts that expired count as silence") {
    send(1);
    wait(1h);
    Duration waited{};
    for (Duration pto = recovery.pto(); recovery.on_timeout(30s) == LossRecovery::Timeout::probe;
         pto = recovery.pto()) {
        waited += pto;
    }
    CHECK(recovery.silence() == 30s);
    CHECK(waited > 29s);
    CHECK(recovery.attempts() >= 120);
}

TEST_CASE_METHOD(Sent, "an ACK is deferred unless a packet has requested it") {
    const bool requests_ack = GENERATE(false, true);
    send(2, requests_ack);
    CHECK(recovery.apply_ack_later(Psn(2)) == !requests_ack);
    CHECK(recovery.has_unapplied_ack() == !requests_ack);
    CHECK(recovery.on_ack(Psn(2)));
    CHECK_FALSE(recovery.has_unapplied_ack());
    CHECK(context.resources_in_use() == 0);
}

}  // namespace
}  // namespace ucshim::simulation
