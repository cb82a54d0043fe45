#include "rma/channel.hpp"

namespace ucshim::rma {
namespace {

using namespace std::chrono_literals;

// The user's sends wait beyond this. It is twice the requests that one window of rendezvous has.
constexpr std::size_t most_operations = 2048;
// What a peer may leave us to do: far more than its operations, since cancelled ones stay here.
constexpr std::size_t most_for_peer = 64 * most_operations;
// The engine notices a dead peer only by a packet that goes unanswered, so one is sent this often.
constexpr Duration check_interval = 250ms;

// Ids have 31 bits and a mark, so that none is `none`.
constexpr std::uint32_t id_mark = 1U << 31;

ucs_status_t status_of(bool is_refused) {
    return is_refused ? UCS_ERR_INVALID_ADDR : UCS_OK;
}

Type answer(bool is_refused) {
    return is_refused ? Type::refused : Type::done;
}

}  // namespace

Channel::Channel(const Shared& shared, protocol::Connection& connection)
    : shared_(shared), connection_(connection), fetcher_(shared, connection) {}

Channel::~Channel() {
    for (const Operation& operation : operations_) {
        shared_.regions.remove(operation.lent);
    }
}

/// `begin` is given the operation's id. If it fails, there has been no operation.
void Channel::start(const Operation& operation, const auto& begin) {
    const OperationId id{(first_id_ + static_cast<std::uint32_t>(operations_.size())) | id_mark};
    operations_.push_back(operation);
    try {
        begin(id);
    } catch (const std::exception&) {
        shared_.regions.remove(operations_.back().lent);
        operations_.pop_back();
        throw;
    }
    update_fence();
}

void Channel::put_copy(const Target& target, Bytes data) {
    send(shared_.engine, connection_, Type::put, OperationId::none, bytes_of(target), data);
    has_unflushed_puts_ = has_sent_puts_ = true;
}

void Channel::put(const Target& target, Bytes data, void* cookie) {
    start({Operation::Kind::put, cookie}, [&](OperationId id) {
        if (data.size() < Fetcher::least_for_stream) {
            has_sent_puts_ = true;
            return send(shared_.engine, connection_, Type::put, id, bytes_of(target), data);
        }
        const Key key = operations_.back().lent =
            shared_.regions.add({const_cast<std::byte*>(data.data()), data.size()}, {.read = true});
        const PullRequest request{
            target, {key, reinterpret_cast<std::uintptr_t>(data.data()), data.size()}};
        send(shared_.engine, connection_, Type::pull, id, bytes_of(request));
    });
}

void Channel::get(const Target& source, MutableBytes destination, void* cookie,
                  std::uint64_t fences) {
    if (destination.size() >= Fetcher::least_for_stream &&
        (has_sent_puts_ || fences != fences_seen_)) {
        fetcher_.wait_for_messages();
        has_sent_puts_ = false;
        fences_seen_ = fences;
    }
    start({Operation::Kind::get, cookie}, [&](OperationId id) {
        fetcher_.add(id, {source.key, source.address, destination.size()},
                     {Key::none, reinterpret_cast<std::uintptr_t>(destination.data())});
    });
}

void Channel::fence() {
    is_fenced_ = true;
    update_fence();
}

void Channel::update_fence() {
    is_fenced_ = is_fenced_ && !operations_.empty();
    connection_.set_fenced(is_fenced_ || operations_.size() >= most_operations);
}

ucs_status_t Channel::flush(void* cookie) {
    // A peer may leave as soon as it has seen a put. Its ACKs then tell all that can be known.
    if (has_unflushed_puts_ && !connection_.has_peer_left()) {
        start({Operation::Kind::flush_message},
              [&](OperationId id) { send(shared_.engine, connection_, Type::flush, id); });
    }
    has_unflushed_puts_ = false;
    if (operations_.empty()) {
        return std::exchange(put_status_, UCS_OK);
    }
    if (cookie != nullptr) {
        start({.kind = Operation::Kind::flush, .cookie = cookie, .status = UCS_OK},
              [](OperationId) {});
    }
    return UCS_INPROGRESS;
}

void Channel::cancel(ucs_status_t status) {
    fetcher_.cancel_own();
    for (Operation& operation : operations_) {
        shared_.regions.remove(std::exchange(operation.lent, Key::none));
        operation.status = status;
    }
    has_unflushed_puts_ = false;
    retire();
    put_status_ = UCS_OK;
}

/// An id that is not awaited is that of a cancelled operation. Only the fetcher can end a get,
/// since it writes the buffer until then.
void Channel::finish(OperationId id, bool is_get, bool is_refused) {
    const std::uint32_t index = (static_cast<std::uint32_t>(id) - first_id_) & ~id_mark;
    if (index >= operations_.size() || operations_[index].status != UCS_INPROGRESS ||
        (operations_[index].kind == Operation::Kind::get) != is_get) {
        return;
    }
    operations_[index].status = status_of(is_refused);
    if (const Key lent = std::exchange(operations_[index].lent, Key::none); lent != Key::none) {
        shared_.regions.remove(lent);
    }
    if (is_refused) {
        shared_.engine.warnings().add(
            protocol::Warnings::Kind::access_refused,
            fmt::format("{} refused a put or get: the remote key is wrong or deregistered, or "
                        "does not allow that access to the whole range",
                        connection_.peer()->describe()));
    }
}

void Channel::retire() {
    for (; !operations_.empty() && operations_.front().status != UCS_INPROGRESS; ++first_id_) {
        const auto [kind, cookie, lent, status] = operations_.front();
        if (kind == Operation::Kind::flush) {
            const ucs_status_t outcome = status != UCS_OK ? status : put_status_;
            if (outcome != UCS_OK || connection_.wait_for_acks(cookie) == UCS_OK) {
                shared_.engine.complete(connection_, cookie, outcome);
            }
            put_status_ = UCS_OK;
        } else if (cookie != nullptr) {
            shared_.engine.complete(connection_, cookie, status);
        } else {
            put_status_ = put_status_ != UCS_OK ? put_status_ : status;
        }
        operations_.pop_front();
    }
    update_fence();
}

bool Channel::on_message(const Prefix& prefix, Bytes body) {
    next_check_ = never;
    if (replies_.size() + fetcher_.size() > most_for_peer) {
        return false;
    }
    switch (prefix.type) {
    case Type::put:
        return on_put(prefix.id, body);
    case Type::pull:
        if (body.size() != sizeof(PullRequest)) {
            return false;
        } else if (const auto [target, source] = load<PullRequest>(body.data());
                   source.length != 0 &&
                   shared_.regions.access({{target.key, target.address, source.length}},
                                          Access::write, [](MutableBytes) {})) {
            fetcher_.add(prefix.id, source, target);
        } else {
            replies_.push_back({Type::refused, prefix.id});
        }
        return true;
    case Type::flush:
        replies_.push_back({answer(std::exchange(has_refused_put_, false)), prefix.id});
        return true;
    case Type::done:
    case Type::refused:
        finish(prefix.id, false, prefix.type == Type::refused);
        return true;
    case Type::read:
        if (body.size() == sizeof(Part)) {
            replies_.push_back({.type = Type::data, .part = load<Part>(body.data())});
        }
        return body.size() == sizeof(Part);
    case Type::data:
        return fetcher_.on_data(body);
    case Type::no_data:
        return fetcher_.on_no_data();
    case Type::ping:
        shared_.link.look_for_streams();
        replies_.push_back({Type::pong});
        return true;
    case Type::pong:
        return fetcher_.on_pong();
    }
    return false;
}

bool Channel::on_put(OperationId id, Bytes body) {
    if (body.size() < sizeof(Target)) {
        return false;
    }
    const bool is_refused = !apply_put(shared_.regions, body);
    if (id != OperationId::none) {
        replies_.push_back({answer(is_refused), id});
    } else {
        has_refused_put_ = has_refused_put_ || is_refused;
    }
    return true;
}

std::size_t Channel::progress(Time now) {
    const std::size_t bytes = fetcher_.progress(now);
    fetcher_.take_ended([this](const Fetcher::Pull& pull) {
        if (pull.is_for_peer()) {
            replies_.push_back({answer(pull.is_refused), pull.id});
        } else {
            finish(pull.id, true, pull.is_refused);
        }
    });
    if (connection_.has_peer_left()) {
        forget_peer();
    }
    send_replies();
    retire();

    was_used_ = true;
    if (bytes != 0 || next_check_ == never || !is_busy()) {
        next_check_ = is_busy() ? now + check_interval : never;
    } else if (now >= next_check_) {
        next_check_ = now + check_interval;
        shared_.engine.check(connection_, nullptr);
    }
    return bytes;
}

Time Channel::deadline() const {
    return !replies_.empty() && connection_.has_buffer_space()
               ? Time{}
               : std::min(fetcher_.deadline(), next_check_);
}

/// What the user has not sent must not fail their endpoint by going unanswered.
void Channel::forget_peer() {
    replies_.clear();
    for (Operation& operation : operations_) {
        if (operation.kind == Operation::Kind::flush_message &&
            operation.status == UCS_INPROGRESS) {
            operation.status = UCS_OK;
        }
    }
}

/// Data waits for room in the send buffer, and takes turns there with the user's pending requests.
/// The other replies are tiny, and wait only for those before them.
void Channel::send_replies() {
    if (connection_.has_room() && std::exchange(has_had_turn_, false) &&
        !connection_.pending().empty()) {
        return;
    }
    while (!replies_.empty()) {
        Reply& reply = replies_.front();
        if (reply.type != Type::data) {
            send(shared_.engine, connection_, reply.type, reply.id);
        } else if (!connection_.has_buffer_space()) {
            return;
        } else if (send_data(reply.part); reply.part.length != 0) {
            continue;
        }
        replies_.pop_front();
    }
}

/// The engine keeps a copy, so a retransmission never reads memory that has been deregistered.
void Channel::send_data(Part& part) {
    has_had_turn_ = true;
    const std::size_t size =
        std::min<std::size_t>(part.length, shared_.engine.max_message() - sizeof(Prefix));
    if (shared_.regions.access(part, Access::read, [&](Bytes bytes) {
            send(shared_.engine, connection_, Type::data, OperationId::none, {}, bytes.first(size));
        })) {
        part.offset += size;
        part.length -= size;
    } else {
        send(shared_.engine, connection_, Type::no_data);
        part.length = 0;
    }
}

bool Channel::release_idle_stream() {
    if ((!std::exchange(was_used_, false) && !is_busy()) || connection_.has_failed()) {
        fetcher_.close_idle_stream();
    }
    return !has_stream();
}

}  // namespace ucshim::rma
