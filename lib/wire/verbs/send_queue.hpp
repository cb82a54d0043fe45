#pragma once

#include <array>
#include <vector>

#include "wire/verbs/queue_pair.hpp"
#include "wire/verbs/router.hpp"

namespace ucshim::wire::verbs {

/// Sends are numbered from 1 and complete in order, so one completion retires all before it.
/// Until then, each owns a registered slot and a reference to its address handle, because the HCA
/// may read both long after ibv_post_send has returned.
class SendQueue {
public:
    using Number = std::uint64_t;

    SendQueue(const QueuePair&, Registrar&, std::uint32_t max_datagram);
    static std::size_t locked_bytes(const ibv_qp_cap&, std::uint32_t max_datagram);
    /// Must succeed before the first send. Until then the queue pins no memory.
    void allocate_slots();

    /// As `Link::send`, with one doorbell for each chain.
    std::size_t send(std::span<const protocol::Datagram>) noexcept;
    /// Retires what the HCA has completed.
    [[gnu::noinline]] void reap() noexcept;
    /// Frees the slots of all sends up to `last`, which the HCA must have finished with.
    /// Ignores numbers that are retired or not yet posted.
    void retire(Number last) noexcept;
    /// Makes sure that a completion will cover the newest send, if need be by an empty datagram
    /// to `self`. Does nothing while the queue is full.
    void request_completion(const VerbsPath& self) noexcept;
    /// After the queue pair was stopped.
    void abandon() noexcept;

    Number posted() const { return posted_; }
    Number retired() const { return retired_; }
    bool is_empty() const { return retired_ == posted_; }
    std::size_t room() const { return depth_ - (posted_ - retired_); }
    /// Why the queue pair has stopped sending, if it has.
    ibv_wc_status failure() const { return failure_; }
    std::uint64_t drops() const { return drops_; }

private:
    static constexpr std::size_t longest_chain = 32;

    struct Request {
        ibv_send_wr work;
        std::array<ibv_sge, 1 + protocol::max_slices> entries;
    };

    [[gnu::noinline]] std::size_t send_chains(std::span<const protocol::Datagram>);
    std::size_t send_chain(std::span<const protocol::Datagram>);
    std::size_t begin_request(Request&, const VerbsPath&, unsigned flags);
    void describe(Request&, const protocol::Datagram&);
    void list(Request&, Bytes head, std::span<const protocol::Slice> rest) const;
    std::size_t post(std::size_t count);

    const QueuePair& pair_;
    const std::uint32_t max_datagram_;
    const std::uint32_t inline_limit_;
    const std::size_t depth_;
    const std::uint32_t entry_limit_;
    /// A send is signaled if its number has none of these bits.
    const Number signal_mask_;
    Number posted_ = 0;
    Number retired_ = 0;
    Number signaled_ = 0;
    std::size_t next_slot_ = 0;
    ibv_wc_status failure_ = IBV_WC_SUCCESS;
    std::uint64_t drops_ = 0;

    BufferPool memory_;
    /// First a short head for each slot, which is all that most sends use; then room for a whole
    /// datagram for each.
    BufferRef slots_;
    /// By slot. A reference is dropped only when its slot is reused, so `retire` needs no loop.
    std::vector<HandleRef> handles_;
    std::array<Request, longest_chain> chain_{};
};

}  // namespace ucshim::wire::verbs
