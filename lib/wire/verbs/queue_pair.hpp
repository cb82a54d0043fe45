#pragma once

#include "wire/verbs/port.hpp"

namespace ucshim::wire::verbs {

/// The queue key of all UCX datagrams.
inline constexpr std::uint32_t queue_key = 0x1ee7a330;

/// A UD queue pair with its two completion queues, as large as the settings ask and the HCA
/// allows.
class QueuePair {
public:
    explicit QueuePair(const Port&);

    ibv_qp* get() const { return pair_.get(); }
    std::uint32_t number() const { return pair_->qp_num; }
    ibv_cq* send_completions() const { return send_completions_.get(); }
    ibv_cq* receive_completions() const { return receive_completions_.get(); }
    const ibv_qp_cap& limits() const { return limits_; }

    /// Abandons all work requests: the HCA touches their memory no more, and none completes.
    void stop() noexcept;
    /// Makes a stopped queue pair ready, under the same number.
    void start();

    int event_descriptor() const { return channel_->fd; }
    /// Makes the descriptor unreadable, until the next completion of a receive or, if asked, a
    /// send.
    void arm(bool for_sends) noexcept;

    /// What a queue pair on this port will be given, but for the inline size.
    static ibv_qp_cap plan(const Port&);

private:
    Owned<ibv_cq> make_completion_queue(std::uint32_t depth) const;
    Owned<ibv_qp> make_pair();

    const Port& port_;
    ibv_qp_cap limits_;
    Owned<ibv_comp_channel> channel_;
    Owned<ibv_cq> send_completions_;
    Owned<ibv_cq> receive_completions_;
    Owned<ibv_qp> pair_;
};

}  // namespace ucshim::wire::verbs
