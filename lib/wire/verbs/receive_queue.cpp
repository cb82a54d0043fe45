#include "wire/verbs/receive_queue.hpp"

#include <boost/align/align_up.hpp>

#include "base/log.hpp"
#include "wire/verbs/router.hpp"

namespace ucshim::wire::verbs {
namespace {

constexpr std::size_t grh_size = sizeof(ibv_grh);
constexpr std::size_t first_window = 2;
/// Enough for the first connection requests, the first of which activates the queue.
constexpr std::size_t standby_receives = 16;
/// Reposting normally waits for an empty poll. Steady traffic has none, so it waits only until this
/// many batches are missing.
constexpr std::size_t most_batches_missing = 2;

}  // namespace

std::size_t ReceiveQueue::locked_bytes(const Port& port, std::size_t count) {
    return count * (sizeof(Buffer) + grh_size + port.mtu());
}

// Buffers hold a whole MTU whatever SEG_SIZE says: a datagram that did not fit would stop the
// queue pair.
ReceiveQueue::ReceiveQueue(const QueuePair& pair, const Port& port, Registrar& registrar,
                           const protocol::LinkOptions& options)
    : pair_(pair),
      filter_(port),
      grh_offset_(boost::alignment::align_up(std::max(options.headroom, grh_size) - grh_size, 64)),
      initial_(std::min(port.settings().rx_queue_len_init, pair.limits().max_recv_wr)),
      windows_(initial_),
      ceiling_(pair.limits().max_recv_wr),
      pool_(grh_offset_ + grh_size + port.mtu(), &registrar),
      posted_(ceiling_),
      completions_(std::min<std::size_t>(port.settings().rx_max_poll, ceiling_)),
      requests_(std::clamp<std::size_t>(initial_ / 4, 1, port.settings().rx_max_batch)),
      entries_(requests_.size()) {
    raise_floor(std::min(initial_, standby_receives));
}

void ReceiveQueue::activate() {
    if (floor_ < initial_) {
        raise_floor(initial_);
    }
}

void ReceiveQueue::raise_floor(std::size_t receives) {
    while (posted() < receives && failure_ == IBV_WC_SUCCESS) {
        const std::size_t count = std::min(receives - posted(), requests_.size());
        target_ = std::max(target_, posted() + count);
        post_batch(count);
    }
    floor_ = target_ = receives;
    ceiling_ = posted_.capacity();
    batch_ = std::clamp<std::size_t>(receives / 4, 1, requests_.size());
}

std::size_t ReceiveQueue::receive(std::span<protocol::Arrival> arrivals) noexcept {
    if (missing() >= most_batches_missing * batch_) [[unlikely]] {
        post_missing();
    }
    // Returning 0 tells the caller that the CQ is empty, so poll again if every arrival was
    // dropped.
    std::size_t filled = 0;
    while (filled == 0) {
        const int count = ibv_poll_cq(
            pair_.receive_completions(),
            static_cast<int>(std::min(arrivals.size(), completions_.size())), completions_.data());
        if (count <= 0) {
            failure_ = count < 0 ? IBV_WC_FATAL_ERR : failure_;
            return 0;
        }
        for (const ibv_wc& completion : std::span(completions_).first(count)) {
            filled += accept(completion, arrivals[filled]) ? 1 : 0;
        }
    }
    if (target_ < windows_ && floor_ == initial_) [[unlikely]] {
        grow(filled);
    }
    return filled;
}

bool ReceiveQueue::accept(const ibv_wc& completion, protocol::Arrival& arrival) {
    BufferRef buffer = std::move(posted_.front());
    posted_.pop_front();
    if (completion.status != IBV_WC_SUCCESS) [[unlikely]] {
        drops_ += completion.status == IBV_WC_WR_FLUSH_ERR ? 0 : 1;
        failure_ = failure_ == IBV_WC_SUCCESS ? completion.status : failure_;
        return false;
    }
    // We send an empty datagram to ourselves only to get a send completion (see `drain`).
    if (completion.byte_len <= grh_size) [[unlikely]] {
        return false;
    }
    const MutableBytes written(buffer->data() + grh_offset_, completion.byte_len);
    annotate::written_by_device(written);
    if (!filter_.accepts(written.data())) [[unlikely]] {
        ++drops_;
        return false;
    }
    arrival.buffer = std::move(buffer);
    arrival.bytes = written.subspan(grh_size);
    arrival.segment_size = static_cast<std::uint32_t>(arrival.bytes.size());
    arrival.sender = sender_of(completion.src_qp);
    return true;
}

void ReceiveQueue::expect_sender() noexcept {
    allow(first_window);
    grow(first_window);
}

void ReceiveQueue::post_missing() noexcept {
    const auto outcome = attempt([&] {
        while (missing() >= batch_ && failure_ == IBV_WC_SUCCESS) {
            post_batch(batch_);
        }
    });
    if (!outcome) [[unlikely]] {
        target_ = ceiling_ = std::max(posted(), floor_);
        if (!std::exchange(warned_, true)) {
            log::warn("keeping {} receives posted, where traffic calls for more: {}", ceiling_,
                      outcome.error().message);
        }
    }
}

/// If the pool cannot grow, posts what it had and then fails.
void ReceiveQueue::post_batch(std::size_t count) {
    std::size_t ready = 0;
    auto taken = attempt([&] {
        for (; ready < count; ++ready) {
            posted_.push_back(pool_.take());
            Buffer& buffer = *posted_.back();
            entries_[ready] = {reinterpret_cast<std::uintptr_t>(buffer.data() + grh_offset_),
                               static_cast<std::uint32_t>(buffer.capacity() - grh_offset_),
                               static_cast<std::uint32_t>(buffer.key())};
            requests_[ready] = {
                .next = requests_.data() + ready + 1, .sg_list = &entries_[ready], .num_sge = 1};
        }
    });
    if (ready != 0) {
        requests_[ready - 1].next = nullptr;
        ibv_recv_wr* refused = nullptr;
        if (ibv_post_recv(pair_.get(), requests_.data(), &refused) != 0) [[unlikely]] {
            failure_ = IBV_WC_LOC_QP_OP_ERR;
        }
    }
    value_or_fail(std::move(taken));
}

void ReceiveQueue::abandon() noexcept {
    posted_.clear();
    failure_ = IBV_WC_SUCCESS;
}

}  // namespace ucshim::wire::verbs
