#pragma once

#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/settings.hpp"
#include "protocol/clock.hpp"
#include "protocol/completions.hpp"
#include "protocol/delivery_queue.hpp"
#include "protocol/flow_control.hpp"
#include "protocol/invariant.hpp"
#include "protocol/pending_queue.hpp"
#include "protocol/probe_floor.hpp"
#include "protocol/reorder_buffer.hpp"
#include "protocol/send_buffers.hpp"
#include "protocol/timers.hpp"
#include "protocol/tx_packet.hpp"
#include "protocol/warnings.hpp"

namespace ucshim::protocol {

struct Config {
    Settings::Ud ud;
    /// Unpredictable: ids and nonces come from it.
    std::uint64_t seed = 0;
    /// Of the wide format only.
    Token token = Token::none;
    ProcessName name;
    /// Bytes to keep free before each message that has a buffer to itself.
    std::size_t headroom = 0;
    /// Stock's is 1. Both ends must agree.
    Psn first_psn{1};
};

struct Counters {
    std::uint64_t messages = 0;
    std::uint64_t datagrams = 0;
    std::uint64_t retransmits = 0;
    std::uint64_t probes = 0;
    std::uint64_t received = 0;
    /// Packets that were taken in order.
    std::uint64_t accepted = 0;
    /// Malformed, stale, misdirected, duplicated or refused.
    std::uint64_t drops = 0;
    /// From one path to another.
    std::uint64_t moves = 0;
    /// Peers whose last move was to a stream.
    std::uint64_t stream_peers = 0;
};

class PathSelector;

/// What is known of one address of another machine, for all peers there.
struct Host {
    /// A stream to it has been accepted, so no firewall refuses ours.
    bool accepts_streams = false;
    /// Whether the last race for a peer there was won by the best path. Empty before the first.
    std::optional<bool> is_best_path_good;
    /// When a peer there last acknowledged something by datagram.
    Time heard_at;
    /// One peer races for all at the first contact, and the others wait here for its result.
    Time first_raced_at;
    List<PathSelector, Host> waiting;
};

/// State of a higher layer that has to end with a connection.
class Attachment {
public:
    virtual ~Attachment() = default;
};

class Connection;
class PacketSource;
class Sender;
struct ReceiveBuffers;

/// What all connections of one engine share: its constants, its pools, and the queues in which they
/// leave work for the engine and events for the user.
struct Context {
    Context(Link& link, TimeSource& time, const Config& config);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    /// What a datagram of this size counts for in a window.
    std::uint32_t cost(std::size_t size) const {
        return static_cast<std::uint32_t>(traits.datagram_cost + traits.byte_cost * size);
    }
    /// Objects that are out of their pools: none, once all is quiet.
    std::size_t resources_in_use() const;

    Link& link;
    const Config config;
    const LinkTraits traits;
    const std::uint32_t max_message;
    /// How many packets may follow the last one acknowledged.
    const std::int32_t max_span;
    /// UCX_UD_TIMER_TICK, but at most a second, so that its multiples stay below any sane timeout.
    const Duration timer_tick;
    /// An ACK is requested at least once in this many packets.
    const std::uint32_t ack_interval;

    CachedClock clock;
    std::mt19937_64 random;
    Counters counters;

    SendBuffers send_buffers;
    BufferPool reassembly_buffers;
    ObjectPool<TxPacket> packets;
    ObjectPool<Sender> senders;
    ObjectPool<ReceiveBuffers> receive_buffers;
    ReorderBuffer::Store reorder_store;

    List<Sender, Sender> active;
    /// Senders that have something for the link, in the order in which they are served.
    List<PacketSource, PacketSource> ready;
    Timers timers;
    FlowControl flow_control;
    /// Connections whose peers have been asked to pause.
    std::vector<ConnectionId> paused;
    ProbeFloor probe_floor;
    /// By `Path::host`.
    std::unordered_map<std::uint64_t, Host> hosts;
    /// When a sender last had packets that its window, its pacer or its stream held back.
    Time backlogged_at;
    /// When a peer last acknowledged something new.
    Time last_progress;
    bool is_shutting_down = false;
    /// A user who sleeps is woken by packets, so each completion needs an ACK.
    bool may_user_sleep = false;

    DeliveryQueue deliveries;
    Completions completions;
    PendingQueue pending;
    /// Connections that have failed, each with the cause.
    std::vector<std::pair<ConnectionId, std::string>> failures;
    Warnings warnings;
    std::unordered_map<const Connection*, std::unique_ptr<Attachment>> attachments;
};

}  // namespace ucshim::protocol
