#include "protocol/stock_peer.hpp"

namespace ucshim::simulation {
namespace {

constexpr std::uint32_t am = 1U << 24;
constexpr std::uint32_t ack_req = 1U << 25;
constexpr std::uint32_t nack = 1U << 27;
constexpr std::uint32_t put = 1U << 28;
constexpr std::uint32_t ctl = 1U << 29;
constexpr std::uint32_t extension = 1U << 30;

struct NetHeader {
    std::uint32_t type;
    std::uint16_t psn;
    std::uint16_t ack;
};

// The control body.
constexpr std::uint8_t creq = 1;
constexpr std::uint8_t crep = 2;
constexpr std::size_t queue_offset = 4;
constexpr std::size_t replier_offset = 4;
constexpr std::size_t requester_offset = 7;
constexpr std::size_t number_offset = 12;
constexpr std::size_t path_offset = 16;
constexpr std::size_t name_offset = 20;
constexpr std::size_t pid_offset = 36;
constexpr std::size_t reply_size = 40;
constexpr std::size_t request_size = reply_size + 3;

constexpr Duration first_tick = 10ms;
constexpr Duration longest_tick = 2500ms;
constexpr Duration timeout = 30s;
constexpr unsigned max_cwnd = 1025;

int distance(std::uint16_t from, std::uint16_t to) {
    return static_cast<std::int16_t>(to - from);
}

std::uint32_t load24(const std::byte* from) {
    return load<std::uint32_t>(from) & 0xffffff;
}

}  // namespace

StockPeer::StockPeer(Network& network, Ledger& ledger, Port port, std::uint32_t max_datagram,
                     std::uint16_t first_psn)
    : Node(network, ledger, port),
      max_datagram_(max_datagram),
      first_psn_(first_psn),
      pid_(network.dice.roll() | 1) {}

std::uint32_t StockPeer::max_message() const {
    return max_datagram_ - sizeof(NetHeader);
}

StockPeer::Connection& StockPeer::add_connection(Port peer) {
    const std::uint16_t before_first = first_psn_ - 1;
    return connections_.emplace_back(
        Connection{.id = static_cast<std::uint32_t>(connections_.size()),
                   .peer = peer,
                   .psn = first_psn_,
                   .acked = before_first,
                   .max_psn = static_cast<std::uint16_t>(first_psn_ + 2),
                   .received = before_first});
}

StockPeer::Connection& StockPeer::connection_of(const Stream& stream) {
    return *std::ranges::find(connections_, &stream, &Connection::stream);
}

StockPeer::Connection* StockPeer::find(Port peer, std::uint32_t number) {
    const auto found = std::ranges::find_if(connections_, [&](const Connection& connection) {
        return !connection.paired && connection.peer == peer && connection.number == number;
    });
    return found == connections_.end() ? nullptr : &*found;
}

Stream& StockPeer::give_to_user(Connection& connection) {
    connection.stream = &ledger_.open(port(), connection.peer);
    return *connection.stream;
}

Stream& StockPeer::connect(Port to, Token) {
    const std::uint32_t number = next_numbers_[to]++;
    if (Connection* existing = find(to, number)) {
        return give_to_user(*existing);
    }
    Connection& connection = add_connection(to);
    connection.number = number;
    introduce(connection, creq);
    return give_to_user(connection);
}

Stream& StockPeer::create(Port to) {
    Connection& connection = add_connection(to);
    connection.paired = true;
    return give_to_user(connection);
}

Credentials StockPeer::credentials(const Stream& stream) {
    return {.id = ConnectionId{connection_of(stream).id}};
}

void StockPeer::pair(Stream& stream, const Credentials& remote) {
    connection_of(stream).remote_id = static_cast<std::uint32_t>(remote.id);
}

void StockPeer::send(Stream& stream, std::uint32_t size) {
    stream.sizes.push_back(size);
    send_waiting(connection_of(stream));
}

void StockPeer::check(Stream& stream) {
    Connection& connection = connection_of(stream);
    if (connection.remote_id != no_id && connection.window.empty() && !connection.failed) {
        issue(connection, put, std::vector<std::byte>(sizeof(std::uint64_t)));
    }
}

/// The user is taken to have flushed: stock would cancel what is unacknowledged, and leave a gap.
void StockPeer::close(Stream& stream) {
    stream.sizes.resize(stream.accepted);
    connection_of(stream).closed = true;
}

bool StockPeer::waits_for_nack_from(Port peer) const {
    return std::ranges::any_of(connections_, [&](const Connection& each) {
        return each.peer == peer && !each.paired && !each.was_addressed && !each.window.empty() &&
               (each.window.front().flags & am) != 0;
    });
}

void StockPeer::introduce(Connection& connection, std::uint8_t type) {
    std::vector<std::byte> body(type == creq ? request_size : reply_size);
    std::generate_n(body.begin(), name_offset, [&] { return std::byte(network_.dice.roll()); });
    body[0] = std::byte{type};
    if (type == creq) {
        append(&body[queue_offset], bytes_of(port()).first(3));
        append(&body[requester_offset], bytes_of(connection.id).first(3));
        append(&body[number_offset], bytes_of(connection.number));
        body[path_offset] = {};
    } else {
        append(&body[replier_offset], bytes_of(connection.id));
    }
    append(&body[name_offset], bytes_of("stock"));
    append(&body[pid_offset], bytes_of(pid_));
    issue(connection, type == creq ? ctl : ctl | ack_req, std::move(body));
}

void StockPeer::send_waiting(Connection& connection) {
    Stream* stream = connection.stream;
    while (stream != nullptr && stream->accepted < stream->sizes.size() && !connection.failed &&
           connection.remote_id != no_id && distance(connection.psn, connection.max_psn) > 0) {
        const bool asks = connection.psn == (3 * connection.acked + connection.max_psn) / 4 ||
                          distance(connection.psn, connection.max_psn) == 1;
        const std::uint32_t number = stream->accepted++;
        const std::uint32_t handler = Ledger::handler(*stream, number);
        issue(connection, am | handler << 27 | (asks ? ack_req : 0),
              Ledger::message(*stream, number));
    }
}

void StockPeer::issue(Connection& connection, std::uint32_t flags, std::vector<std::byte> body) {
    emit(connection, flags, connection.psn, body);
    if (connection.window.empty()) {
        connection.progress_at = network_.now();
    }
    connection.window.push_back({flags, connection.psn++, std::move(body)});
    restart_timer(connection);
}

void StockPeer::emit(Connection& connection, std::uint32_t flags, std::uint16_t psn, Bytes body) {
    Packet packet{port(), connection.peer, std::vector<std::byte>(sizeof(NetHeader) + body.size())};
    const NetHeader header{flags | connection.remote_id, psn, connection.received};
    append(append(packet.bytes.data(), bytes_of(header)), body);
    connection.owes_ack = false;
    network_.carry(std::move(packet));
}

void StockPeer::restart_timer(Connection& connection) {
    connection.tick = first_tick;
    connection.timer = network_.now() + first_tick;
    wake_at(connection.timer);
}

void StockPeer::arrive(Packet&& packet) {
    if (packet.bytes.size() < sizeof(NetHeader) || packet.bytes.size() > max_datagram_) {
        return require(false, "stock aborts on a packet of {} bytes", packet.bytes.size());
    }
    wake_at(network_.now());
    const auto [type, psn, ack] = load<NetHeader>(packet.bytes.data());
    const Bytes body = Bytes(packet.bytes).subspan(sizeof(NetHeader));
    const bool is_message = (type & am) != 0;
    require(is_message || (type & extension) == 0, "stock was sent an extension packet");
    const std::uint32_t id = type & no_id;
    if (id == no_id) {
        return on_request(psn, body);
    }
    if (id >= connections_.size()) {
        return;
    }
    Connection& connection = connections_[id];
    if (connection.failed ||
        (connection.closed && connection.paired && connection.window.empty())) {
        return;
    }
    connection.was_addressed = true;
    on_ack(connection, ack);
    connection.owes_ack = connection.owes_ack || (type & ack_req) != 0;
    connection.owes_nack = connection.owes_nack || distance(connection.received, psn) > 1;
    if (!is_message) {
        connection.saw_nack = connection.saw_nack || (type & nack) != 0;
        if ((type & nack) != 0 || body.empty()) {
            return;
        }
        if ((type & ctl) != 0) {
            return on_reply(connection, psn, body);
        }
    }
    if (distance(connection.received, psn) != 1) {
        return;
    }
    connection.received = psn;
    if (is_message || (type & put) == 0) {
        ledger_.deliver(port(), type >> 27, body);
    } else {
        require(body.size() == 8 && load<std::uint64_t>(body.data()) == 0,
                "stock was sent a real PUT");
    }
}

void StockPeer::on_request(std::uint16_t psn, Bytes body) {
    if (body.size() < request_size || body[0] != std::byte{creq}) {
        return violate("stock aborts on a null destination that is no request");
    }
    const Port peer = load24(&body[queue_offset]);
    const std::uint32_t remote_id = load24(&body[requester_offset]);
    const auto number = load<std::uint32_t>(&body[number_offset]);
    require(body[path_offset] == std::byte{}, "stock aborts on a conflicting path index");
    Connection* connection = find(peer, number);
    if (connection == nullptr) {
        connection = &add_connection(peer);
        connection->number = number;
    } else if (connection->remote_id != no_id) {
        require(connection->remote_id == remote_id, "stock aborts on a request that changes an id");
        require(distance(connection->received, psn) <= 0,
                "stock aborts on a request that is ahead");
        return;
    } else if (connection->failed) {
        return;
    } else {
        on_ack(*connection, first_psn_);
    }
    connection->remote_id = remote_id;
    connection->received = psn;
    if (defers_replies) {
        connection->owes_reply = true;
    } else {
        introduce(*connection, crep);
    }
}

void StockPeer::on_reply(Connection& connection, std::uint16_t psn, Bytes body) {
    if (body.size() < reply_size || body[0] != std::byte{crep}) {
        return violate("stock aborts on a control packet that is no reply");
    }
    const auto remote_id = load<std::uint32_t>(&body[replier_offset]);
    require(remote_id < no_id, "a reply's id spills into stock's flags");
    require(connection.remote_id == no_id || connection.remote_id == remote_id,
            "stock aborts on a reply that changes an id");
    if (distance(connection.received, psn) < 0) {
        return require(connection.accepted_reply, "stock aborts on an old first reply");
    }
    connection.received = psn;
    connection.remote_id = remote_id;
    connection.accepted_reply = true;
}

void StockPeer::on_ack(Connection& connection, std::uint16_t ack) {
    if (distance(connection.acked, ack) <= 0) {
        return;
    }
    require(distance(ack, connection.psn) > 0, "stock aborts on an acknowledgement of unsent data");
    connection.acked = ack;
    while (!connection.window.empty() && distance(connection.window.front().psn, ack) >= 0) {
        connection.window.pop_front();
    }
    connection.cwnd = std::min(connection.cwnd + 1, max_cwnd);
    connection.max_psn = ack + connection.cwnd;
    connection.progress_at = network_.now();
    restart_timer(connection);
}

void StockPeer::on_timer(Connection& connection) {
    const Duration silence = network_.now() - connection.progress_at;
    connection.timer = never;
    if (connection.window.empty()) {
        return;
    }
    if (silence > timeout) {
        connection.failed = true;
        if (connection.stream == nullptr) {
            abandoned_by.push_back(connection.peer);
        } else {
            connection.stream->failure = {UCS_ERR_ENDPOINT_TIMEOUT, "stock has timed out"};
        }
        return;
    }
    if (silence > 3 * first_tick) {
        connection.cwnd = std::max(connection.cwnd / 2, 2U);
        connection.max_psn = connection.psn;
        for (const Unacknowledged& packet : connection.window) {
            const int place = distance(connection.acked, packet.psn);
            if (place > static_cast<int>(connection.cwnd) ||
                (!connection.saw_nack && packet.body.size() > request_size)) {
                break;
            }
            const bool asks = place == 1 || packet.psn % 4 == 0;
            emit(connection, (packet.flags & ~ack_req) | (asks ? ack_req : 0), packet.psn,
                 packet.body);
        }
        connection.saw_nack = false;
    }
    if (connection.remote_id != no_id) {
        emit(connection, ack_req, connection.psn);
    }
    connection.tick = std::min(2 * connection.tick, longest_tick);
    connection.timer = network_.now() + connection.tick;
}

void StockPeer::run() {
    for (Connection& connection : connections_) {
        if (connection.timer <= network_.now()) {
            on_timer(connection);
        }
        if (std::exchange(connection.owes_reply, false)) {
            introduce(connection, crep);
        }
        send_waiting(connection);
        if (connection.remote_id != no_id && (connection.owes_ack || connection.owes_nack)) {
            emit(connection, std::exchange(connection.owes_nack, false) ? nack : 0, connection.psn);
        }
        wake_at(connection.timer);
    }
}

}  // namespace ucshim::simulation
