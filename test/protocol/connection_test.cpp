// Connection and its Sender, driven by hand. The stories in the other files run whole engines.

#include "protocol/fixture.hpp"

namespace ucshim::simulation {
namespace {

struct Connecting : Fixture {
    static constexpr Credentials remote{Token{9}, ConnectionId{7}, Nonce{3}};

    void transmit() {
        Sender& sender = connection.sender();
        sender.PacketSource::unlink();
        sender.transmit(packetizer, Train::over);
        packetizer.send_batch();
        table.check_invariants();
    }

    void arrive(Header header, Bytes body = {}) {
        connection.on_packet(header,
                             payload({reinterpret_cast<const char*>(body.data()), body.size()}),
                             Caller::application, false);
        table.update(connection);
        table.check_invariants();
    }

    void get_crep(Credentials from = remote) {
        const EncodedHandshake crep = encode(Format::wide, Kind::crep, {from});
        arrive({.content = {Kind::crep}, .is_from_ucshim = true, .psn = Psn(1), .ack = Psn(1)},
               {crep.data(), crep.size()});
    }

    void queue_message() {
        Sender& sender = connection.sender();
        sender.enqueue(sender.make_packet({Kind::message}, 0), true);
    }

    ConnectionTable table{context};
    Packetizer packetizer{context};
    Connection& connection = table.connect(address_of(2), remote.token, 0);
};

TEST_CASE_METHOD(Connecting, "a connection takes messages once the right peer's CREP has come") {
    transmit();
    get_crep({Token{10}, remote.id});
    CHECK(connection.admit() == UCS_ERR_NO_RESOURCE);
    get_crep();
    CHECK(connection.admit() == UCS_OK);
    CHECK(connection.remote() == remote);
    CHECK(connection.on_timer());
    CHECK(connection.active_sender() == nullptr);
    CHECK(connection.next_psn() == Psn(2));
}

TEST_CASE_METHOD(Connecting, "a closed connection ends once both FINs are through") {
    transmit();
    get_crep();
    REQUIRE(connection.close() == Connection::Closed::lingers);
    transmit();
    arrive({.content = {Kind::ack}, .psn = Psn(2), .ack = Psn(2)});
    CHECK(connection.on_timer());
    arrive({.content = {Kind::fin}, .psn = Psn(2), .ack = Psn(2)});
    transmit();
    CHECK(connection.on_timer());  // TIME_WAIT
    CHECK_FALSE(connection.on_timer());
}

TEST_CASE_METHOD(Connecting, "the table forgets the number of a connection whose peer shuts down") {
    transmit();
    get_crep();
    REQUIRE(table.find(connection.peer()->key(), 0) == &connection);
    arrive({.content = {Kind::shutdown}, .psn = Psn(2), .ack = Psn(1)});
    CHECK(table.find(connection.peer()->key(), 0) == nullptr);
    CHECK(table.find(connection.id()) == &connection);
}

TEST_CASE_METHOD(Connecting, "a sender does its deferred work as soon as anything else is asked") {
    transmit();
    get_crep();
    Sender& sender = connection.sender();
    queue_message();
    CHECK(sender.extend_bundle(0, 0) == nullptr);
    REQUIRE(sender.join_bundle(0, 0) != nullptr);
    CHECK(sender.extend_bundle(0, 0) != nullptr);
    transmit();
    CHECK(sender.extend_bundle(0, 0) == nullptr);

    CHECK_FALSE(sender.apply_ack_later(Psn(2), true));
    REQUIRE(sender.apply_ack_later(Psn(2), false));
    CHECK_FALSE(sender.stale_recovery().empty());
    CHECK(connection.flush(nullptr) == UCS_OK);
    CHECK(sender.stale_recovery().empty());
}

TEST_CASE_METHOD(Connecting, "a pending request may close its own connection") {
    PendingQueue::Request request;
    REQUIRE(context.pending.add(connection, request));
    CHECK(context.pending.begin() == nullptr);
    transmit();
    get_crep();
    CHECK(connection.admit() == UCS_ERR_NO_RESOURCE);
    REQUIRE(context.pending.begin() == &request);
    CHECK(connection.admit() == UCS_OK);
    connection.close();
    CHECK_FALSE(context.pending.may_repeat());
    CHECK(context.pending.end(request, false));
    CHECK(context.pending.empty());
}

}  // namespace
}  // namespace ucshim::simulation
