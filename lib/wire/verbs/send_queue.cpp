#include "wire/verbs/send_queue.hpp"

#include <algorithm>
#include <bit>
#include <boost/align/align_up.hpp>

namespace ucshim::wire::verbs {
namespace {

using protocol::Datagram;
using protocol::Slice;

/// Below this size, copying a slice costs less than the extra DMA read for an SGE of its own.
constexpr std::uint32_t least_to_gather = 256;
constexpr std::uint32_t most_unsignaled = 64;

/// A slot's head holds a packet header and one short slice. Its size is no power of two, which
/// spreads the heads over all cache sets.
constexpr std::size_t head_size = least_to_gather + 64;

std::size_t slot_size(std::uint32_t max_datagram) {
    return boost::alignment::align_up(max_datagram, 64);
}

ibv_sge entry_for(const std::byte* data, std::uint32_t size, MemoryKey key) {
    return {reinterpret_cast<std::uintptr_t>(data), size, static_cast<std::uint32_t>(key)};
}

Bytes header_of(const Datagram& datagram) {
    return {datagram.header.data(), datagram.header_size};
}

unsigned flags_of(const Datagram& datagram, bool is_inline) {
    return (is_inline ? IBV_SEND_INLINE : 0) | (datagram.solicited ? IBV_SEND_SOLICITED : 0);
}

bool can_gather(const Datagram& datagram, std::span<const Slice> slices) {
    return slices.empty() || (datagram.stable && datagram.size >= least_to_gather &&
                              std::ranges::none_of(slices, [](const Slice& slice) {
                                  return slice.key == MemoryKey::none;
                              }));
}

}  // namespace

std::size_t SendQueue::locked_bytes(const ibv_qp_cap& limits, std::uint32_t max_datagram) {
    return limits.max_send_wr * (head_size + slot_size(max_datagram));
}

SendQueue::SendQueue(const QueuePair& pair, Registrar& registrar, std::uint32_t max_datagram)
    : pair_(pair),
      max_datagram_(max_datagram),
      inline_limit_(pair.limits().max_inline_data),
      depth_(pair.limits().max_send_wr),
      entry_limit_(pair.limits().max_send_sge),
      signal_mask_(std::bit_floor(std::clamp(pair.limits().max_send_wr / 4, 1U, most_unsignaled)) -
                   1),
      memory_(locked_bytes(pair.limits(), max_datagram), &registrar),
      handles_(depth_) {
    for (Request& request : chain_) {
        request.work.sg_list = request.entries.data();
        request.work.opcode = IBV_WR_SEND;
        request.work.wr.ud.remote_qkey = queue_key;
    }
}

void SendQueue::allocate_slots() {
    if (!slots_) {
        slots_ = memory_.take();
    }
}

std::size_t SendQueue::send(std::span<const Datagram> datagrams) noexcept {
    if (datagrams.size() != 1 || datagrams.front().slice_count != 0 ||
        datagrams.front().size > inline_limit_ || room() == 0) [[unlikely]] {
        return send_chains(datagrams);
    }
    const Datagram& tiny = datagrams.front();
    begin_request(chain_[0], path_of(tiny), flags_of(tiny, true));
    list(chain_[0], header_of(tiny), {});
    drops_ += 1 - post(1);
    return 1;
}

[[gnu::flatten]] std::size_t SendQueue::send_chains(std::span<const Datagram> datagrams) {
    std::size_t taken = 0;
    while (taken < datagrams.size()) {
        const std::size_t wanted = std::min(datagrams.size() - taken, longest_chain);
        if (room() < wanted) {
            reap();
            if (room() == 0) {
                break;
            }
        }
        taken += send_chain(datagrams.subspan(taken, std::min(wanted, room())));
    }
    return taken;
}

/// Takes at least one datagram, and stops after the first that it drops.
std::size_t SendQueue::send_chain(std::span<const Datagram> datagrams) {
    std::size_t count = 0;
    for (; count < datagrams.size() && datagrams[count].size <= max_datagram_; ++count) {
        describe(chain_[count], datagrams[count]);
    }
    const std::size_t accepted = count == 0 ? 0 : post(count);
    if (accepted == datagrams.size()) [[likely]] {
        return accepted;
    }
    ++drops_;
    return accepted + 1;
}

/// Fills in the work request's id, flags and destination, and returns its slot.
std::size_t SendQueue::begin_request(Request& request, const VerbsPath& path, unsigned flags) {
    const std::size_t slot = next_slot_;
    next_slot_ = slot + 1 == depth_ ? 0 : slot + 1;
    if (handles_[slot] != path.handle()) [[unlikely]] {
        handles_[slot] = path.handle();
    }
    ibv_send_wr& work = request.work;
    work.wr_id = ++posted_;
    work.next = &(&request + 1)->work;
    work.send_flags = flags | ((posted_ & signal_mask_) == 0 ? IBV_SEND_SIGNALED : 0);
    work.wr.ud.ah = path.handle()->handle.get();
    work.wr.ud.remote_qpn = path.queue();
    return slot;
}

/// The driver copies inline bytes during the call; the HCA reads all others after it.
void SendQueue::describe(Request& request, const Datagram& datagram) {
    const bool is_inline = datagram.size <= inline_limit_;
    const std::size_t slot =
        begin_request(request, path_of(datagram), flags_of(datagram, is_inline));

    const std::span<const Slice> body = datagram.body();
    if (is_inline && body.empty()) {
        return list(request, header_of(datagram), {});
    }
    // Each SGE costs the HCA a DMA read, so a short first slice joins the header.
    std::size_t copied = !body.empty() && body.front().size < least_to_gather ? 1 : 0;
    std::byte* start = slots_->data() + slot * head_size;
    // Inline data is always one entry: irdma in rdma-core 37 to 43 sends only the first.
    if (body.size() - copied >= (is_inline ? 1 : entry_limit_) ||
        !can_gather(datagram, body.subspan(copied))) {
        copied = body.size();
        start = slots_->data() + depth_ * head_size + slot * slot_size(max_datagram_);
    }

    append(start, datagram.header);  // A copy of fixed size is inlined.
    std::byte* end = start + datagram.header_size;
    for (const Slice& slice : body.first(copied)) {
        end = append(end, {slice.data, slice.size});
    }
    list(request, {start, end}, body.subspan(copied));
}

void SendQueue::list(Request& request, Bytes head, std::span<const Slice> rest) const {
    ibv_sge* entry = request.entries.data();
    *entry++ = entry_for(head.data(), head.size(), slots_->key());
    for (const Slice& slice : rest) {
        *entry++ = entry_for(slice.data, slice.size, slice.key);
    }
    request.work.num_sge = static_cast<int>(entry - request.entries.data());
}

/// Returns how many of the first `count` requests the driver accepted, and frees the slots of the
/// rest.
std::size_t SendQueue::post(std::size_t count) {
    chain_[count - 1].work.next = nullptr;
    ibv_send_wr* refused = &chain_[0].work;
    if (ibv_post_send(pair_.get(), &chain_[0].work, &refused) == 0) [[likely]] {
        return count;
    }
    const std::size_t unposted = refused == nullptr ? 0 : posted_ + 1 - refused->wr_id;
    posted_ -= unposted;
    next_slot_ = posted_ % depth_;
    // Our requests are within the limits, so the queue pair itself is at fault.
    failure_ = IBV_WC_LOC_QP_OP_ERR;
    return count - unposted;
}

void SendQueue::request_completion(const VerbsPath& self) noexcept {
    if (signaled_ == posted_ || (posted_ & signal_mask_) == 0 || room() == 0) {
        return;
    }
    begin_request(chain_[0], self, IBV_SEND_SIGNALED);
    chain_[0].work.num_sge = 0;
    signaled_ = posted_;
    post(1);
}

void SendQueue::reap() noexcept {
    std::array<ibv_wc, 8> completions;
    const int count = ibv_poll_cq(pair_.send_completions(), completions.size(), completions.data());
    if (count < 0) [[unlikely]] {
        failure_ = IBV_WC_FATAL_ERR;
    }
    for (int index = 0; index < count; ++index) {
        const ibv_wc& completion = completions[index];
        if (completion.status != IBV_WC_SUCCESS) [[unlikely]] {
            ++drops_;
            failure_ = failure_ == IBV_WC_SUCCESS ? completion.status : failure_;
        }
        retire(completion.wr_id);
    }
}

void SendQueue::retire(Number last) noexcept {
    if (last > retired_ && last <= posted_) {
        retired_ = last;
    }
}

void SendQueue::abandon() noexcept {
    retire(posted_);
    signaled_ = posted_;
    failure_ = IBV_WC_SUCCESS;
}

}  // namespace ucshim::wire::verbs
