#pragma once

#include <boost/circular_buffer.hpp>
#include <vector>

#include "wire/verbs/gid_filter.hpp"
#include "wire/verbs/queue_pair.hpp"

namespace ucshim::wire::verbs {

/// Keeps receives posted: a handful until `activate`, then RX_QUEUE_LEN_INIT, and more before
/// they are needed.
///
/// A stock sender knows nothing of our queue. Its window starts at 2 and grows by one for each
/// acknowledgement, so by at most one for each datagram that we have received, up to a maximum.
/// Posting one more receive for each datagram, up to the windows that we were told to allow, stays
/// ahead of it. Those posted at first are the reserve for acknowledgements and late reposting.
class ReceiveQueue {
public:
    ReceiveQueue(const QueuePair&, const Port&, Registrar&, const protocol::LinkOptions&);
    /// For that many receives.
    static std::size_t locked_bytes(const Port&, std::size_t count);
    /// Posts RX_QUEUE_LEN_INIT receives. Fails if their memory cannot be locked.
    void activate();

    /// As `Link::receive`.
    std::size_t receive(std::span<protocol::Arrival>) noexcept;
    /// Posts receives if a batch is missing. Called on an empty poll.
    void replenish() noexcept {
        if (missing() >= batch_) {
            post_missing();
        }
    }
    /// Buffers are used in rotation, so the next one is cold. Prefetches it, on an empty poll.
    void warm_next() const noexcept {
        if (!posted_.empty()) {
            Buffer& next = *posted_.front();
            __builtin_prefetch(&next, 1);
            __builtin_prefetch(next.data() + grh_offset_ - 1, 1);
            __builtin_prefetch(next.data() + grh_offset_, 1);
            __builtin_prefetch(next.data() + grh_offset_ + 64, 1);
        }
    }
    /// Makes room for one more sender's first packets.
    void expect_sender() noexcept;
    /// Lets traffic add this many more receives.
    void allow(std::size_t more) { windows_ = std::min(windows_ + more, posted_.capacity()); }
    void refresh_filter() { filter_.refresh(); }
    /// After the queue pair was stopped.
    void abandon() noexcept;

    std::size_t posted() const { return posted_.size(); }
    /// Why the queue pair has stopped receiving, if it has.
    ibv_wc_status failure() const { return failure_; }
    std::uint64_t drops() const { return drops_; }

private:
    std::size_t missing() const { return target_ - posted_.size(); }
    void grow(std::size_t by) { target_ = std::min({target_ + by, windows_, ceiling_}); }
    void raise_floor(std::size_t receives);
    bool accept(const ibv_wc&, protocol::Arrival&);
    [[gnu::noinline]] void post_missing() noexcept;
    void post_batch(std::size_t count);

    const QueuePair& pair_;
    GidFilter filter_;
    /// Where in a buffer the HCA writes the GRH, which is part of the datagram's headroom.
    const std::size_t grh_offset_;
    const std::size_t initial_;
    /// The receives for which the pool has memory for certain.
    std::size_t floor_ = 0;
    /// The receives that we aim to keep posted.
    std::size_t target_ = 0;
    /// Limits on `target_`: what the peers' windows call for, and what the QP and memory allow.
    std::size_t windows_;
    std::size_t ceiling_;
    std::size_t batch_ = 1;
    ibv_wc_status failure_ = IBV_WC_SUCCESS;
    std::uint64_t drops_ = 0;
    bool warned_ = false;

    BufferPool pool_;
    /// Receives complete in this order.
    boost::circular_buffer<BufferRef> posted_;
    std::vector<ibv_wc> completions_;
    std::vector<ibv_recv_wr> requests_;
    std::vector<ibv_sge> entries_;
};

}  // namespace ucshim::wire::verbs
