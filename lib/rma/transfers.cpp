#include "rma/transfers.hpp"

namespace ucshim::rma {
namespace {

using protocol::Connection;

// An idle stream lasts one to two of these. A new one costs an RTT and TCP's slow start, which is
// about a thousandth of that within a data centre.
constexpr Duration idle_check_interval = std::chrono::seconds(5);

template <class Tag>
void enlist(List<Channel, Tag>& list, Channel& channel) {
    if (!channel.ListHook<Tag>::is_linked()) {
        list.push_back(channel);
    }
}

Channel* find_channel(const Connection& connection) {
    return static_cast<Channel*>(connection.attachment());
}

}  // namespace

Channel& Transfers::channel_of(Connection& connection) {
    Channel* const channel = find_channel(connection);
    return channel != nullptr ? *channel
                              : static_cast<Channel&>(connection.attach(
                                    std::make_unique<Channel>(shared_, connection)));
}

void Transfers::note_operation(Channel& channel) {
    enlist(unflushed_, channel);
    enlist(busy_, channel);
    has_more_ = true;
}

void Transfers::put_copy(Connection& connection, const Target& target, Bytes data) {
    Channel& channel = channel_of(connection);
    channel.put_copy(target, data);
    enlist(unflushed_, channel);
}

void Transfers::put(Connection& connection, const Target& target, Bytes data, void* cookie) {
    Channel& channel = channel_of(connection);
    channel.put(target, data, cookie);
    note_operation(channel);
}

void Transfers::get(Connection& connection, const Target& source, MutableBytes destination,
                    void* cookie) {
    Channel& channel = channel_of(connection);
    channel.get(source, destination, cookie, fences_);
    note_operation(channel);
}

void Transfers::fence(Connection* connection) {
    ++fences_;
    if (connection == nullptr) {
        std::ranges::for_each(busy_, &Channel::fence);
    } else if (Channel* const channel = find_channel(*connection)) {
        channel->fence();
    }
}

void Transfers::cancel(Connection& connection) {
    if (Channel* const channel = find_channel(connection)) {
        channel->cancel(UCS_ERR_CANCELED);
        has_more_ = has_more_ || channel->is_busy();
    }
}

ucs_status_t Transfers::flush(Connection& connection, void* cookie) {
    Channel* const channel = find_channel(connection);
    if (channel != nullptr && !end_if_failed(*channel) && channel->has_unflushed()) {
        if (!shared_.engine.pending().is_first_in_line(connection.pending())) {
            return UCS_ERR_NO_RESOURCE;
        }
        if (const ucs_status_t status = channel->flush(cookie); status != UCS_OK) {
            note_operation(*channel);
            shared_.engine.transmit();
            return status;
        }
    }
    return shared_.engine.flush(connection, cookie);
}

ucs_status_t Transfers::flush_all() {
    ucs_status_t outcome = UCS_OK;
    for (auto next = unflushed_.begin(); next != unflushed_.end();) {
        Channel& channel = *next++;
        const ucs_status_t status = end_if_failed(channel) ? UCS_OK : channel.flush(nullptr);
        if (status == UCS_INPROGRESS) {
            note_operation(channel);
            outcome = status;
            continue;
        }
        channel.ListHook<Unflushed>::unlink();
        if (status != UCS_OK) {
            return status;
        }
    }
    const ucs_status_t of_messages = shared_.engine.flush_all();
    return outcome != UCS_OK ? outcome : of_messages;
}

void Transfers::on_message(Bytes message) {
    if (message.size() < sizeof(Prefix)) {
        return;
    }
    const auto prefix = load<Prefix>(message.data());
    Connection* const connection = shared_.engine.connections().find(prefix.destination);
    if (connection == nullptr || connection->nonce() != prefix.nonce ||
        connection->state() != Connection::State::connected) {
        // It has waited longer than its connection, and a message behind it may say that it is
        // done.
        if (prefix.type == Type::put) {
            apply_put(shared_.regions, message.subspan(sizeof prefix));
        }
        return;
    }
    // The message has been acknowledged, so if it cannot be taken, its sender would wait for ever.
    const Result<bool> is_valid = attempt([&] {
        Channel& channel = channel_of(*connection);
        enlist(busy_, channel);
        has_more_ = true;
        return channel.on_message(prefix, message.subspan(sizeof prefix));
    });
    if (!is_valid.value_or(false)) {
        shared_.engine.abort(*connection, is_valid ? "has sent a malformed put or get"
                                                   : "has sent a put or get that found no memory");
    }
}

std::size_t Transfers::progress(Time now) {
    const bool had_more = std::exchange(has_more_, false);
    std::size_t bytes =
        shared_.link.take_stream_events() || has_more_to_serve_ ? serve_streams() : 0;
    for (auto next = busy_.begin(); next != busy_.end();) {
        Channel& channel = *next++;
        if (end_if_failed(channel)) {
            continue;
        }
        const Result<std::size_t> moved = attempt([&] { return channel.progress(now); });
        if (!moved) {
            shared_.engine.abort(channel.connection(), "has a put or get that found no memory");
            continue;
        }
        bytes += *moved;
        stream_bytes_ += *moved;
        if (channel.has_stream()) {
            enlist(streaming_, channel);
        }
        if (!channel.is_busy()) {
            channel.ListHook<Busy>::unlink();
        }
    }
    close_idle_streams(now);
    active_at_ = had_more ? now : active_at_;
    streamed_at_ = bytes != 0 ? now : streamed_at_;
    return bytes;
}

std::size_t Transfers::serve_streams() {
    while (std::unique_ptr<protocol::ByteStream> stream = shared_.link.accept_stream()) {
        // Without memory it is closed, and the peer asks by message.
        (void)attempt([&] { servers_.emplace_back(std::move(stream)); });
    }
    std::size_t bytes = 0;
    has_more_to_serve_ = false;
    servers_.remove_if([&](StreamServer& server) {
        const StreamServer::Outcome outcome = server.serve(shared_.regions);
        bytes += outcome.bytes;
        has_more_to_serve_ = has_more_to_serve_ || outcome.bytes >= stream_turn;
        return outcome.has_ended;
    });
    has_more_ = has_more_ || has_more_to_serve_;
    return bytes;
}

void Transfers::close_idle_streams(Time now) {
    if (now >= next_idle_check_) {
        for (auto next = streaming_.begin(); next != streaming_.end();) {
            if (Channel& channel = *next++; channel.release_idle_stream()) {
                channel.ListHook<Streaming>::unlink();
            }
        }
        next_idle_check_ = never;
    }
    if (next_idle_check_ == never && !streaming_.empty()) {
        next_idle_check_ = now + idle_check_interval;
    }
}

Time Transfers::next_deadline() const {
    if (has_more_ || shared_.link.has_stream_events()) {
        return {};
    }
    Time deadline = next_idle_check_;
    for (const Channel& channel : busy_) {
        deadline =
            std::min(deadline, channel.connection().has_failed() ? Time{} : channel.deadline());
    }
    return deadline;
}

void Transfers::end_failed() {
    for (auto next = busy_.begin(); next != busy_.end();) {
        end_if_failed(*next++);
    }
}

/// True if it has failed. It then never does anything again.
bool Transfers::end_if_failed(Channel& channel) {
    if (!channel.connection().has_failed()) {
        return false;
    }
    channel.cancel(channel.connection().failure_status());
    channel.ListHook<Busy>::unlink();
    return true;
}

void Transfers::check_invariants() const {
    std::ranges::for_each(busy_, &Channel::check_invariants);
}

}  // namespace ucshim::rma
