#pragma once

#include <list>

#include "rma/channel.hpp"
#include "rma/stream_server.hpp"

namespace ucshim::rma {

/// The puts and gets of one interface. It routes the user's calls and the peers' messages to a
/// Channel for each connection, serves the streams that peers open, and schedules both. Calls must
/// not overlap with each other or with the engine's.
///
/// Channels belong to their connections, and may outlive this only to be destroyed.
class Transfers {
public:
    Transfers(protocol::Engine& engine, protocol::Link& link, RegionTable& regions)
        : shared_{engine, link, regions} {}

    /// The most that `put_copy` takes.
    std::size_t max_put_copy() const {
        return shared_.engine.max_message() - sizeof(Prefix) - sizeof(Target);
    }
    /// Received through streams.
    std::uint64_t stream_bytes() const { return stream_bytes_; }

    // As Channel's. A put or get of no bytes is not passed here.

    void put_copy(protocol::Connection& connection, const Target& target, Bytes data);
    void put(protocol::Connection& connection, const Target& target, Bytes data, void* cookie);
    void get(protocol::Connection& connection, const Target& source, MutableBytes destination,
             void* cookie);
    /// For all connections, if it is given none.
    void fence(protocol::Connection* connection);
    void cancel(protocol::Connection& connection);

    /// As the engine's, which they include.
    ucs_status_t flush(protocol::Connection& connection, void* cookie);
    ucs_status_t flush_all();

    /// A message for `protocol::rma_handler`.
    void on_message(Bytes message);

    /// Whether any channel or stream is in the middle of something.
    bool is_busy() const { return !busy_.empty() || has_more_ || shared_.link.has_stream_events(); }
    /// Whether something is due very soon. That is not so while it merely waits for a peer that is
    /// slow or stopped, nor while a stream moves data, for which the kernel has buffers.
    bool is_active(Time now) const {
        return is_busy() && now - streamed_at_ >= longest_pause &&
               (has_more_ || now - active_at_ < longest_pause);
    }
    /// Call it while `is_busy` after the engine has received or expired timers, and by
    /// `next_deadline`. Returns how many bytes the streams have moved.
    std::size_t progress(Time now);
    Time next_deadline() const;
    /// Completes the operations of connections that have failed.
    void end_failed();

    void check_invariants() const;

private:
    /// Several RTTs of a data centre, and about when the background thread would take over anyway.
    static constexpr Duration longest_pause = std::chrono::milliseconds(2);

    Channel& channel_of(protocol::Connection& connection);
    void note_operation(Channel& channel);
    bool end_if_failed(Channel& channel);
    std::size_t serve_streams();
    void close_idle_streams(Time now);

    const Shared shared_;
    List<Channel, Busy> busy_;
    List<Channel, Unflushed> unflushed_;
    List<Channel, Streaming> streaming_;
    std::list<StreamServer> servers_;
    /// There is work that needs no further event.
    bool has_more_ = false;
    bool has_more_to_serve_ = false;
    std::uint64_t fences_ = 0;
    std::uint64_t stream_bytes_ = 0;
    Time active_at_;
    Time streamed_at_;
    Time next_idle_check_ = never;
};

}  // namespace ucshim::rma
