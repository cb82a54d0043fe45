#include "protocol/connection_table.hpp"

#include <limits>

namespace ucshim::protocol {
namespace {

using Queue = ConnMatch::Queue;

// Like a listen backlog, it bounds what a flood of CREQs can take: about 10 MiB. Honest peers that
// are refused retransmit.
constexpr std::size_t max_half_open = 16384;

/// A replacement shares its number with the connection that it may replace, so it gets more bits.
ConnMatch::Number replacement_key(std::uint32_t number, ConnectionId remote) {
    return (static_cast<ConnMatch::Number>(remote) + 1) << 32 | number;
}

}  // namespace

ConnectionTable::ConnectionTable(Context& context)
    : context_(context),
      peers_(context),
      ids_(static_cast<std::uint32_t>(context.random())),
      match_(sizeof(PeerKey), std::numeric_limits<ConnMatch::Number>::max(), match_key) {}

ConnectionTable::~ConnectionTable() {
    unmatch_all();
    for_each([this](Connection& connection) { destroy(connection); });
}

auto ConnectionTable::make(unsigned path_index) -> std::unique_ptr<Connection, Destroy> {
    std::unique_ptr<Connection, Destroy> connection(&pool_.make(context_), {this});
    ids_.add(*connection);
    connection->path_index_ = static_cast<std::uint8_t>(path_index);
    if (context_.traits.format == Format::wide) {
        connection->nonce_ = Nonce{static_cast<std::uint32_t>(context_.random())};
    }
    return connection;
}

void ConnectionTable::destroy(Connection& connection) {
    half_open_count_ -= connection.is_half_open_ ? 1 : 0;
    unmatch(connection);
    ids_.remove(connection);
    pool_.destroy(connection);
}

Connection& ConnectionTable::connect(const Address& address, Token token, unsigned path_index) {
    const PeerKey key = value_or_fail(context_.link.identify(address, path_index));
    // Resolving comes first, so that a failure uses up no number.
    context_.clock.read();
    PeerRef peer =
        value_or_fail(peers_.acquire(key, address, {token, static_cast<std::uint8_t>(path_index)}));
    const std::uint32_t number = take_number(key);
    if (Connection* passive = find_passive(key, number)) {
        if (passive->remote().token == token) {
            match(*passive, number);
            adopt(*passive);
            return *passive;
        }
        // One of the two tokens is from before a restart, and only time can tell which.
        unmatch(*passive);
    }
    auto connection = make(path_index);
    connection->number_ = number;
    connection->connect(std::move(peer), token);
    match(*connection, number);
    return *connection.release();
}

void ConnectionTable::adopt(Connection& connection) {
    connection.is_adoptable_ = false;
    connection.adopt();
}

void ConnectionTable::pair(Connection& connection, const Address& address,
                           const Credentials& remote) {
    if (connection.state() != Connection::State::unconnected) {
        fail(UCS_ERR_INVALID_PARAM, "the endpoint is already connected to {}",
             connection.peer()->describe());
    }
    if (remote.id == ConnectionId::none) {
        fail(UCS_ERR_INVALID_ADDR, "the address names no endpoint");
    }
    const std::uint8_t path_index = connection.path_index();
    const PeerKey key = value_or_fail(context_.link.identify(address, path_index));
    context_.clock.read();
    connection.pair(value_or_fail(peers_.acquire(key, address, {remote.token, path_index})),
                    remote);
}

bool ConnectionTable::on_creq(const Header& header, Bytes body, const Arrival& from,
                              Caller caller) {
    const auto creq = decode_handshake(context_.traits.format, Kind::creq, body);
    if (!creq || context_.is_shutting_down || header.psn.low() != context_.config.first_psn.low()) {
        return false;
    }
    const Result<PeerKey> key = context_.link.identify(creq->address, creq->path_index);
    if (!key) {
        return false;
    }
    Connection* const known = find(*key, creq->number);
    if (known == nullptr) {
        return accept(*key, header, *creq, from, MatchState::unexpected);
    }
    const Connection::CreqMatch outcome = known->on_creq(header, *creq, from.sender, caller);
    if (outcome != Connection::CreqMatch::from_another_process) {
        known->peer()->paths().on_request_from(context_.link.path_back(from.origin, creq->address),
                                               creq->sender.token, false);
    }
    update(*known);
    return outcome == Connection::CreqMatch::from_another_process
               ? accept(*key, header, *creq, from, MatchState::replacement)
               : outcome == Connection::CreqMatch::taken;
}

bool ConnectionTable::accept(const PeerKey& key, const Header& header, const Handshake& creq,
                             const Arrival& from, MatchState state) {
    if (half_open_count_ >= max_half_open || ids_.is_full() ||
        match_.find(key, replacement_key(creq.number, creq.sender.id), Queue::unexpected)) {
        return false;
    }
    Result<PeerRef> peer =
        peers_.acquire(key, creq.address, {creq.sender.token, creq.path_index}, &from.origin);
    if (!peer) {
        context_.warnings.add(Warnings::Kind::no_route, peer.error().message);
    }
    if (!peer || (*peer)->path().sender != from.sender) {
        return false;
    }
    // If any step fails, the peer will retransmit.
    auto connection = make(creq.path_index);
    connection->number_ = creq.number;
    connection->is_half_open_ = connection->is_adoptable_ = true;
    ++half_open_count_;
    connection->accept(std::move(*peer), header, creq);
    set_match_state(*connection, state);
    std::ignore = connection.release();
    return true;
}

void ConnectionTable::follow_up(Connection& connection) {
    const PeerKey& key = connection.peer()->key();
    if (connection.is_half_open_ && connection.is_confirmed()) {
        connection.is_half_open_ = false;
        --half_open_count_;
        if (connection.match_state_ == MatchState::replacement) {
            if (Connection* former = find(key, connection.number_)) {
                former->on_peer_restarted();
                unmatch(*former);
            }
            set_match_state(connection, MatchState::unexpected);
        }
    }
    // A stale CREQ could make this connection again, and no connect must adopt that one. But a wild
    // number from the network must not use up the rest.
    if (connection.has_peer_finished() && std::exchange(connection.is_adoptable_, false) &&
        connection.number_ < UINT32_MAX / 2) {
        match_.skip_past(key, connection.number_);
    }
    // Another process may come to live at the peer's address.
    if (connection.is_over()) {
        unmatch(connection);
    }
}

std::uint32_t ConnectionTable::take_number(const PeerKey& peer) {
    const ConnMatch::Number number = match_.next_number(peer);
    if (number >= UINT32_MAX) {
        fail(UCS_ERR_EXCEEDS_LIMIT, "all {} connection numbers for a peer are used", UINT32_MAX);
    }
    return static_cast<std::uint32_t>(number);
}

Connection* ConnectionTable::find(const PeerKey& peer, std::uint32_t number) const {
    return static_cast<Connection*>(match_.find(peer, number, Queue::any));
}

Connection* ConnectionTable::find_passive(const PeerKey& peer, std::uint32_t number) const {
    return static_cast<Connection*>(match_.find(peer, number, Queue::unexpected));
}

ConnMatch::Number ConnectionTable::match_key(const ConnMatch::Element* element) {
    const auto& connection = static_cast<const Connection&>(*element);
    return connection.match_state_ == MatchState::replacement
               ? replacement_key(connection.number_, connection.remote().id)
               : connection.number_;
}

void ConnectionTable::match(Connection& connection, std::uint32_t number) {
    unmatch(connection);
    connection.number_ = number;
    set_match_state(connection, MatchState::expected);
}

void ConnectionTable::unmatch(Connection& connection) {
    set_match_state(connection, MatchState::unmatched);
}

void ConnectionTable::set_match_state(Connection& connection, MatchState state) {
    const auto queue_of = [](MatchState of) {
        return of == MatchState::expected ? Queue::expected : Queue::unexpected;
    };
    if (const MatchState former = std::exchange(connection.match_state_, MatchState::unmatched);
        former != MatchState::unmatched) {
        match_.remove(connection.peer()->key(), connection, queue_of(former));
    }
    if (state != MatchState::unmatched) {
        connection.match_state_ = state;
        try {
            match_.insert(connection.peer()->key(), match_key(&connection), connection,
                          queue_of(state));
        } catch (const std::bad_alloc&) {
            connection.match_state_ = MatchState::unmatched;
            throw;
        }
    }
}

void ConnectionTable::unmatch_all() {
    match_.cleanup([](Bytes, Queue, ConnMatch::Element& element) {
        static_cast<Connection&>(element).match_state_ = MatchState::unmatched;
    });
}

void ConnectionTable::check_invariants() const {
    std::size_t half_open = 0;
    std::size_t senders = 0;
    for_each([&](const Connection& connection) {
        connection.check_invariants();
        invariant(!connection.is_over() || connection.match_state_ == MatchState::unmatched,
                  "a connection that is over cannot be found by its number");
        half_open += connection.is_half_open_ ? 1 : 0;
        senders += connection.active_sender() != nullptr ? 1 : 0;
    });
    invariant(half_open == half_open_count_, "the half-open connections are counted");
    invariant(size() == pool_.alive() && senders == context_.senders.alive(),
              "every connection and sender can be found");
}

}  // namespace ucshim::protocol
