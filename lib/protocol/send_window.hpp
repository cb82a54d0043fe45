#pragma once

#include <array>
#include <optional>
#include <span>

#include "base/list.hpp"
#include "base/object_pool.hpp"
#include "protocol/packet.hpp"
#include "protocol/spot.hpp"

namespace ucshim::protocol {

/// A body, gathered from up to `max_slices` places.
struct Gather {
    std::array<Slice, max_slices> slices;
    std::uint8_t count = 0;
    std::uint32_t size = 0;

    void add(Slice slice) {
        if (slice.size != 0) {
            slices[count++] = slice;
            size += slice.size;
        }
    }
    void add(Bytes bytes, MemoryKey key) {
        add({bytes.data(), static_cast<std::uint32_t>(bytes.size()), key});
    }

    void set_to_part(const Gather& whole, std::uint32_t offset, std::uint32_t length);
    std::byte* copy_to(std::byte* to) const;
};

/// A packet that has a sequence number and is not yet acknowledged.
struct Outbound : ListHook<> {
    Outbound(Content what, BufferRef storage) : content(what), buffer(std::move(storage)) {}

    std::uint32_t size(Format format) const {
        return header_size(format, content.kind) + body.size;
    }

    Psn psn;
    Content content;
    std::uint32_t cost = 0;
    /// While it is unsent, more messages may join it until its buffer holds this many bytes.
    std::uint32_t bundle_limit = 0;
    std::uint8_t transmissions = 0;
    bool lost = false;
    bool asked_for_ack = false;
    /// It was in flight while the receiver was full.
    bool refused = false;
    /// Some of the body is the user's memory.
    bool borrowed = false;
    /// The bytes that had left in pieces when the link became full.
    PieceOffset pieces_sent = 0;
    Spot spot;
    Time sent_at;
    BufferRef buffer;
    Gather body;
    /// Holds a tiny message, or the header of a borrowed one, which then needs no buffer.
    std::array<std::byte, 32> prefix;
};

/// The packets between the last acknowledged and the next to be numbered.
///
///     acknowledged | sent: in flight, or lost | unsent | next
///
/// Both lists are in order of number. A packet is freed as soon as the peer reports it, even
/// beyond a gap, because our receivers never discard what they have reported.
///
/// Loss is judged by time, as in RACK (RFC 8985): a packet is lost once something that left
/// after it has arrived. That something is a packet sent only once, or a probe.
class SendWindow {
public:
    /// What one acknowledgement showed to have arrived.
    struct Delivered {
        std::uint32_t cost = 0;
        /// The departure of the latest such packet that was sent only once.
        std::optional<Time> sent_at;
        bool asked_for_ack = false;
    };

    SendWindow(ObjectPool<Outbound>& pool, Psn next)
        : pool_(pool), acknowledged_(next - 1), next_unsent_(next) {}
    SendWindow(const SendWindow&) = delete;
    SendWindow& operator=(const SendWindow&) = delete;
    ~SendWindow() { clear(); }

    Psn acknowledged() const { return acknowledged_; }
    Psn next_unsent() const { return next_unsent_; }
    /// How many packets have left since the last one acknowledged in order.
    std::uint32_t span() const { return next_unsent_ - acknowledged_ - 1; }
    bool empty() const { return sent_.empty() && unsent_.empty(); }
    bool has_lost() const { return lost_count_ != 0; }
    /// Whether any packet waits to go onto the link.
    bool has_backlog() const { return has_lost() || !unsent_.empty(); }
    std::uint32_t cost() const { return cost_; }
    std::uint32_t cost_in_flight() const { return cost_in_flight_; }
    List<Outbound>& sent() { return sent_; }
    List<Outbound>& unsent() { return unsent_; }
    const List<Outbound>& sent() const { return sent_; }
    const List<Outbound>& unsent() const { return unsent_; }

    void push(Outbound& packet) {
        unsent_.push_back(packet);
        cost_ += packet.cost;
    }

    /// For an unsent packet that has grown.
    void add_cost(Outbound& packet, std::uint32_t more) {
        packet.cost += more;
        cost_ += more;
    }

    /// For one that has been cut short.
    void set_cost(Outbound& packet, std::uint32_t cost) {
        cost_ += cost - std::exchange(packet.cost, cost);
    }

    /// The first unsent packet, or a lost one, is going onto the link.
    void launch(Outbound& packet) {
        if (packet.lost) [[unlikely]] {
            packet.lost = false;
            --lost_count_;
        } else {
            sent_.splice(sent_.end(), unsent_, unsent_.begin());
            ++next_unsent_;
        }
        cost_in_flight_ += packet.cost;
    }

    void mark_lost(Outbound& packet);

    /// Frees everything up to `psn`, which is past `acknowledged`.
    void acknowledge(Psn psn, Delivered& delivered);
    void acknowledge_ranges(Bytes ranges, Delivered& delivered);
    void note_arrival_of_probe(Time sent_at) { horizon_ = std::max(horizon_, sent_at); }

    /// Marks the packets before `limit` that were overtaken by more than `tolerance`. Returns
    /// when the latest of them was sent.
    std::optional<Time> detect_loss(Psn limit, Duration tolerance);

    void clear();

private:
    void retire(Outbound& packet, Delivered& delivered);

    ObjectPool<Outbound>& pool_;
    List<Outbound> sent_;
    List<Outbound> unsent_;
    Psn acknowledged_;
    Psn next_unsent_;
    std::uint32_t cost_ = 0;
    std::uint32_t cost_in_flight_ = 0;
    std::uint32_t lost_count_ = 0;
    /// The latest departure that is known to have arrived.
    Time horizon_;
};

}  // namespace ucshim::protocol
