#include "wire/verbs/queue_pair.hpp"

#include <fcntl.h>

#include <algorithm>

namespace ucshim::wire::verbs {

ibv_qp_cap QueuePair::plan(const Port& port) {
    const ibv_device_attr& hca = port.hca().limits();
    const Settings::Verbs& settings = port.settings();
    const auto deepest = static_cast<unsigned>(std::min(hca.max_qp_wr, hca.max_cqe));
    return {.max_send_wr = std::min(settings.tx_queue_len, deepest),
            .max_recv_wr = std::min(settings.rx_queue_len, deepest),
            .max_send_sge = std::min<unsigned>(settings.tx_min_sge, hca.max_sge),
            .max_recv_sge = 1,
            .max_inline_data = static_cast<std::uint32_t>(settings.tx_min_inline)};
}

QueuePair::QueuePair(const Port& port)
    : port_(port),
      limits_(plan(port)),
      channel_(own(ibv_create_comp_channel(port.hca().context()), "create a completion channel")),
      send_completions_(make_completion_queue(limits_.max_send_wr)),
      receive_completions_(make_completion_queue(limits_.max_recv_wr)),
      pair_(make_pair()) {
    check_errno(fcntl(channel_->fd, F_SETFL, O_NONBLOCK), "fcntl");
    start();
}

Owned<ibv_cq> QueuePair::make_completion_queue(std::uint32_t depth) const {
    return own(
        ibv_create_cq(port_.hca().context(), static_cast<int>(depth), nullptr, channel_.get(), 0),
        "create a completion queue");
}

Owned<ibv_qp> QueuePair::make_pair() {
    // Verbs has no query for the largest inline size.
    for (;; limits_.max_inline_data /= 2) {
        ibv_qp_init_attr attributes{.send_cq = send_completions(),
                                    .recv_cq = receive_completions(),
                                    .cap = limits_,
                                    .qp_type = IBV_QPT_UD};
        if (Owned<ibv_qp> pair{ibv_create_qp(port_.hca().domain(), &attributes)}) {
            limits_.max_inline_data = attributes.cap.max_inline_data;
            return pair;
        }
        if (const int error = errno; limits_.max_inline_data == 0) {
            fail_to(
                fmt::format("create a queue pair for {} sends (UCX_UD_TX_QUEUE_LEN) of {} entries "
                            "(UCX_UD_TX_MIN_SGE) and {} receives (UCX_UD_RX_QUEUE_LEN)",
                            limits_.max_send_wr, limits_.max_send_sge, limits_.max_recv_wr),
                error);
        }
    }
}

void QueuePair::start() {
    ibv_qp_attr attributes{
        .qkey = queue_key, .pkey_index = port_.pkey_index(), .port_num = port_.number()};
    const auto enter = [&](ibv_qp_state state, int fields) {
        attributes.qp_state = state;
        check(ibv_modify_qp(get(), &attributes, IBV_QP_STATE | fields), "start the queue pair");
    };
    enter(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
    enter(IBV_QPS_RTR, 0);
    enter(IBV_QPS_RTS, IBV_QP_SQ_PSN);
}

void QueuePair::stop() noexcept {
    ibv_qp_attr attributes{.qp_state = IBV_QPS_RESET};
    ibv_modify_qp(get(), &attributes, IBV_QP_STATE);
    // Not every driver removes the completions that were already there.
    for (ibv_cq* queue : {send_completions(), receive_completions()}) {
        for (ibv_wc stale; ibv_poll_cq(queue, 1, &stale) > 0;) {
        }
    }
}

void QueuePair::arm(bool for_sends) noexcept {
    ibv_cq* queue = nullptr;
    for (void* unused = nullptr; ibv_get_cq_event(channel_.get(), &queue, &unused) == 0;) {
        ibv_ack_cq_events(queue, 1);
    }
    ibv_req_notify_cq(receive_completions(), 0);
    if (for_sends) {
        ibv_req_notify_cq(send_completions(), 0);
    }
}

}  // namespace ucshim::wire::verbs
