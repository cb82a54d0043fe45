#include <netinet/ip.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "objects.hpp"

namespace test_device {
namespace {

constexpr unsigned polls_while_held = 16;
constexpr std::uint16_t full_member = 0x8000;

std::size_t size_of(std::span<const ibv_sge> entries) {
    return std::accumulate(entries.begin(), entries.end(), std::size_t{0},
                           [](std::size_t sum, const ibv_sge& next) { return sum + next.length; });
}

std::vector<std::byte> copy_of(std::span<const ibv_sge> entries) {
    std::vector<std::byte> copy(size_of(entries));
    gather(copy.data(), entries);
    return copy;
}

std::array<ibv_sge, 1> entry_for(const std::vector<std::byte>& bytes) {
    return {{{reinterpret_cast<std::uintptr_t>(bytes.data()),
              static_cast<std::uint32_t>(bytes.size())}}};
}

/// Differs between ranks and between one process's queue pairs, but not between runs.
std::mt19937_64 seeded(unsigned seed) {
    static std::atomic<unsigned> made = 0;
    const char* rank = std::getenv("PMI_RANK") ?: std::getenv("PMIX_RANK") ?: "0";
    std::seed_seq sequence{seed, static_cast<unsigned>(std::atoi(rank)), made++};
    return std::mt19937_64(sequence);
}

bool partitions_match(std::uint16_t one, std::uint16_t other) {
    return ((one ^ other) & ~full_member) == 0 && ((one | other) & full_member) != 0;
}

bool may_enter(ibv_qp_state to, ibv_qp_state from) {
    switch (to) {
    case IBV_QPS_INIT:
        return from == IBV_QPS_RESET || from == IBV_QPS_INIT;
    case IBV_QPS_RTR:
        return from == IBV_QPS_INIT;
    case IBV_QPS_RTS:
        return from == IBV_QPS_RTR || from == IBV_QPS_RTS || from == IBV_QPS_SQE;
    default:
        return to == IBV_QPS_RESET || to == IBV_QPS_ERR;
    }
}

}  // namespace

void CompletionQueue::add(const Entry& entry) {
    overrun |= entries.full();
    entries.push_back(entry);
    notify(armed, event_socket, entry.completion.status != IBV_WC_SUCCESS);
}

int CompletionQueue::poll(std::span<ibv_wc> completions) {
    for (const auto* pairs : {&senders, &receivers}) {
        for (QueuePair* pair : *pairs) {
            pair->catch_up(false);
        }
    }
    if (overrun) {
        return -EOVERFLOW;
    }
    std::size_t count = 0;
    for (; count < completions.size() && !entries.empty(); entries.pop_front()) {
        const Entry& entry = entries.front();
        if (entry.sender != nullptr) {
            entry.sender->sends_done = entry.sends_done;
        }
        completions[count++] = entry.completion;
    }
    for (QueuePair* pair : receivers) {
        while (count < completions.size() && pair->take_receive(completions[count])) {
            ++count;
        }
    }
    return static_cast<int>(count);
}

void CompletionQueue::arm(Armed wanted) {
    armed = std::max(armed.load(), wanted);
    for (QueuePair* pair : receivers) {
        pair->arm_receives(wanted);
        pair->catch_up(true);
    }
}

QueuePair::QueuePair(ibv_pd* domain, const ibv_qp_init_attr& attributes, const Options& options,
                     Mailbox::Ref mailbox)
    : ibv_qp{.context = domain->context,
             .qp_context = attributes.qp_context,
             .pd = domain,
             .send_cq = attributes.send_cq,
             .recv_cq = attributes.recv_cq,
             .qp_num = mailbox->number,
             .state = IBV_QPS_RESET,
             .qp_type = IBV_QPT_UD},
      limits(attributes.cap),
      options_(options),
      signal_all_(attributes.sq_sig_all != 0),
      mailbox_(std::move(mailbox)),
      receives_(limits.max_recv_wr),
      random_(seeded(options.seed)) {
    mailbox_->event_socket = receive_queue().event_socket;
    mailbox_->identity = {
        .mac = options.mac,
        .lid = base_lid(context, options),
        .lid_mask = static_cast<std::uint16_t>(options.roce ? 0 : 0xffff << options.lmc)};
    send_queue().senders.push_back(this);
    receive_queue().receivers.push_back(this);
}

QueuePair::~QueuePair() {
    modify({.qp_state = IBV_QPS_RESET}, IBV_QP_STATE);
    mailbox_->close();
    std::erase(send_queue().senders, this);
    std::erase(receive_queue().receivers, this);
    if (options_.report) {
        std::fprintf(stderr,
                     "test device: sends=%" PRIu64 " doorbells=%" PRIu64 " receives=%" PRIu64
                     " lost=%" PRIu64 " overruns=%" PRIu64 " errors=%" PRIu64 "\n",
                     counters.sends, counters.doorbells, counters.receives, counters.lost,
                     counters.overruns, counters.errors);
    }
}

int QueuePair::modify(const ibv_qp_attr& attributes, int mask) {
    const ibv_qp_state next = (mask & IBV_QP_STATE) != 0 ? attributes.qp_state : state;
    const int required = state == IBV_QPS_RESET && next == IBV_QPS_INIT
                             ? IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY
                             : (state == IBV_QPS_RTR && next == IBV_QPS_RTS ? IBV_QP_SQ_PSN : 0);
    if (!may_enter(next, state) || (mask & required) != required) {
        return EINVAL;
    }
    if ((mask & IBV_QP_PKEY_INDEX) != 0) {
        if (attributes.pkey_index >= options_.pkeys.size()) {
            return EINVAL;
        }
        mailbox_->identity.pkey = options_.pkeys[attributes.pkey_index];
    }
    if ((mask & IBV_QP_QKEY) != 0) {
        mailbox_->identity.qkey = attributes.qkey;
    }

    state = next;
    if (state == IBV_QPS_RTR) {
        mailbox_->accepting = true;
    } else if (state == IBV_QPS_ERR) {
        flush_receives();
        release_delayed(true);
    } else if (state == IBV_QPS_RESET) {
        next_receive_ = mailbox_->withdraw_receives();
        receives_.clear();
        late_.clear();
        release_delayed(true);
        sends_done = counters.sends;
        for (auto* entries : {&send_queue().entries, &receive_queue().entries}) {
            const auto is_ours = [&](const auto& old) { return old.completion.qp_num == qp_num; };
            entries->erase(std::remove_if(entries->begin(), entries->end(), is_ours),
                           entries->end());
        }
    }
    return 0;
}

int QueuePair::post(const ibv_send_wr& request) {
    const bool is_inline = (request.send_flags & IBV_SEND_INLINE) != 0;
    const std::span<const ibv_sge> entries(request.sg_list, is_inline && options_.one_inline_entry
                                                                ? std::min(request.num_sge, 1)
                                                                : request.num_sge);
    if (state < IBV_QPS_RTS || request.opcode != IBV_WR_SEND || request.wr.ud.ah == nullptr ||
        entries.size() > limits.max_send_sge ||
        (is_inline && size_of(entries) > limits.max_inline_data)) {
        return EINVAL;
    }
    if (counters.sends - sends_done == limits.max_send_wr) {
        return ENOMEM;
    }
    const Send send{request.wr_id, ++counters.sends,
                    request.send_flags | (signal_all_ ? IBV_SEND_SIGNALED : 0),
                    request.wr.ud.remote_qpn, request.wr.ud.remote_qkey};
    counters.inline_sends += is_inline;
    counters.signaled_sends += (send.flags & IBV_SEND_SIGNALED) != 0;
    counters.solicited_sends += (send.flags & IBV_SEND_SOLICITED) != 0;
    counters.gather_entries += entries.size();

    const auto& route = static_cast<AddressHandle*>(request.wr.ud.ah)->route;
    if (!options_.late_read) {
        execute(send, route.get(), entries);
    } else if (is_inline) {
        late_.push_back({send, route, {}, copy_of(entries)});
    } else {
        late_.push_back({send, route, {entries.begin(), entries.end()}, {}});
    }
    return 0;
}

void QueuePair::release_delayed(bool all) {
    for (; !late_.empty(); late_.pop_front()) {
        const Delayed& next = late_.front();
        const auto copy = entry_for(next.copy);
        execute(next.send, next.route.lock().get(),
                next.copy.empty() ? std::span<const ibv_sge>(next.entries) : copy);
    }
    if (held_ && (all || --held_->polls_left == 0)) {
        deliver(held_->send, held_->route, entry_for(held_->copy));
        held_.reset();
    }
}

void QueuePair::execute(const Send& send, const Route* route, std::span<const ibv_sge> entries) {
    const ibv_wc_status status = check(send, route, entries);
    if (status == IBV_WC_SUCCESS) {
        cross_network(send, *route, entries);
    } else if (state == IBV_QPS_RTS) {
        ++counters.errors;
        state = IBV_QPS_SQE;
    }
    if (options_.silent_sends) {
        sends_done = send.number;
    } else if (status != IBV_WC_SUCCESS || (send.flags & IBV_SEND_SIGNALED) != 0) {
        send_queue().add(
            {{.wr_id = send.id, .status = status, .opcode = IBV_WC_SEND, .qp_num = qp_num},
             this,
             send.number});
    }
}

ibv_wc_status QueuePair::check(const Send& send, const Route* route,
                               std::span<const ibv_sge> entries) const {
    if (state != IBV_QPS_RTS) {
        return IBV_WC_WR_FLUSH_ERR;
    }
    if (route == nullptr || send.number == options_.fail_send) {
        return IBV_WC_LOC_QP_OP_ERR;
    }
    if (size_of(entries) > options_.mtu) {
        return IBV_WC_LOC_LEN_ERR;
    }
    const auto is_readable = [&](const ibv_sge& entry) { return is_registered(pd, entry, 0); };
    return (send.flags & IBV_SEND_INLINE) != 0 ||
                   std::all_of(entries.begin(), entries.end(), is_readable)
               ? IBV_WC_SUCCESS
               : IBV_WC_LOC_PROT_ERR;
}

bool QueuePair::happens(double percent) {
    return percent > 0 && std::uniform_real_distribution<double>(0, 100)(random_) < percent;
}

void QueuePair::cross_network(const Send& send, const Route& route,
                              std::span<const ibv_sge> entries) {
    if (happens(options_.loss)) {
        ++counters.lost;
    } else if (held_) {
        deliver(send, route, entries);
        deliver(held_->send, held_->route, entry_for(held_->copy));
        held_.reset();
    } else if (happens(options_.reorder)) {
        held_ = {send, route, copy_of(entries), polls_while_held};
    } else {
        deliver(send, route, entries);
    }
}

QueuePair::Peer* QueuePair::find_peer(std::uint32_t queue) {
    Peer& peer = peers_[queue];
    if (!peer.mailbox || !peer.mailbox->is_current()) [[unlikely]] {
        peer.mailbox = Mailbox::find(queue);
        if (!peer.mailbox) {
            peers_.erase(queue);
            return nullptr;
        }
        peer.known_posted = peer.mailbox->posted;
    }
    return &peer;
}

// Like a switch that floods, this ignores the destination GID: filtering is the receiver's job.
void QueuePair::deliver(const Send& send, const Route& route, std::span<const ibv_sge> entries) {
    Peer* peer = find_peer(send.queue);
    if (peer == nullptr || !peer->mailbox->accepting) {
        return;
    }
    Mailbox& target = *peer->mailbox;
    const Identity& port = target.identity;
    if (send.qkey != port.qkey || route.mac != port.mac ||
        (route.lid & port.lid_mask) != port.lid ||
        !partitions_match(mailbox_->identity.pkey, port.pkey)) {
        return;
    }
    Envelope envelope = route.envelope;
    envelope.source_queue = qp_num;
    envelope.size = static_cast<std::uint16_t>(size_of(entries));
    if (target.deliver(envelope, route.gids, entries, peer->known_posted)) {
        notify(target.armed, target.event_socket, (send.flags & IBV_SEND_SOLICITED) != 0);
    } else {
        ++counters.overruns;
    }
}

int QueuePair::post(const ibv_recv_wr& request) {
    if (state == IBV_QPS_RESET || request.num_sge != 1) {
        return EINVAL;
    }
    if (receives_.full()) {
        return ENOMEM;
    }
    receives_.push_back({request.wr_id, *request.sg_list});
    mailbox_->posted.store(next_receive_ + receives_.size(), std::memory_order_release);
    if (state == IBV_QPS_ERR) {
        flush_receives();
    }
    return 0;
}

bool QueuePair::take_receive(ibv_wc& completion) {
    const Mailbox::Cell* cell = receives_.empty() ? nullptr : mailbox_->peek(next_receive_);
    if (cell == nullptr) {
        return false;
    }
    const Envelope envelope = cell->envelope;
    const auto [id, entry] = receives_.front();
    completion = {.wr_id = id,
                  .opcode = IBV_WC_RECV,
                  .byte_len = static_cast<std::uint32_t>(sizeof(ibv_grh) + envelope.size),
                  .qp_num = qp_num,
                  .src_qp = envelope.source_queue,
                  .wc_flags = envelope.global ? unsigned{IBV_WC_GRH} : 0,
                  .slid = envelope.source_lid,
                  .sl = envelope.service_level};
    if (options_.roce && !options_.junk_grh) {
        completion.sl = envelope.ipv4 ? 2 : 1;  // where Mellanox HCAs report the packet's type
    }

    if (++counters.receives == options_.fail_recv || completion.byte_len > entry.length) {
        completion.status = IBV_WC_LOC_LEN_ERR;
    } else if (!is_registered(pd, entry, IBV_ACCESS_LOCAL_WRITE)) {
        completion.status = IBV_WC_LOC_PROT_ERR;
    } else {
        auto* buffer = reinterpret_cast<std::byte*>(entry.addr);
        write_grh(buffer, *cell);
        std::memcpy(buffer + sizeof(ibv_grh), mailbox_->payload(next_receive_, envelope.size),
                    envelope.size);
    }
    receives_.pop_front();
    ++next_receive_;
    if (completion.status != IBV_WC_SUCCESS) {
        ++counters.errors;
        modify({.qp_state = IBV_QPS_ERR}, IBV_QP_STATE);
    }
    return true;
}

void QueuePair::write_grh(std::byte* to, const Mailbox::Cell& cell) {
    const Envelope& envelope = cell.envelope;
    if (options_.junk_grh) {
        std::generate_n(to, sizeof(ibv_grh), [&] { return static_cast<std::byte>(random_()); });
    }
    if (envelope.ipv4) {
        iphdr header{};
        header.version = 4;
        header.ihl = 5;
        header.tos = envelope.traffic_class;
        header.protocol = IPPROTO_UDP;
        std::memcpy(&header.saddr, &cell.gids.source.raw[12], sizeof header.saddr);
        std::memcpy(&header.daddr, &cell.gids.destination.raw[12], sizeof header.daddr);
        std::memcpy(to + sizeof(ibv_grh) - sizeof header, &header, sizeof header);
    } else if (envelope.global) {
        const ibv_grh header{.version_tclass_flow = htonl(6U << 28 | envelope.traffic_class << 20),
                             .paylen = htons(envelope.size),
                             .sgid = cell.gids.source,
                             .dgid = cell.gids.destination};
        std::memcpy(to, &header, sizeof header);
    }
}

void QueuePair::flush_receives() {
    next_receive_ = mailbox_->withdraw_receives();
    for (; !receives_.empty(); receives_.pop_front()) {
        receive_queue().add(
            {{.wr_id = receives_.front().id, .status = IBV_WC_WR_FLUSH_ERR, .qp_num = qp_num}});
    }
}

}  // namespace test_device
