#include "wire/udp/receiver.hpp"

#include <algorithm>

namespace ucshim::wire::udp {
namespace {

/// A reply often has an acknowledgement beside it, so two in a row do not yet mean bulk traffic.
constexpr std::size_t full_reads_before_batching = 3;
/// What one read brings should still be in the core's cache when it is handled.
constexpr std::size_t batch_bytes = 2 * ArrivalBuffers::large_size;

/// Takes the GRO segment size and the ECN field from the control messages.
void read_control(const msghdr& message, protocol::Arrival& arrival) {
    constexpr std::uint8_t ecn_ce = 3;
    for (cmsghdr* control = CMSG_FIRSTHDR(&message); control != nullptr;
         control = CMSG_NXTHDR(const_cast<msghdr*>(&message), control)) {
        if (control->cmsg_level == SOL_UDP) {
            arrival.segment_size = load<int>(CMSG_DATA(control));
        } else {
            // IPv4's byte, or the low byte of IPv6's int.
            arrival.is_ce_marked = (load<std::uint8_t>(CMSG_DATA(control)) & ecn_ce) == ecn_ce;
        }
    }
}

}  // namespace

Receiver::Receiver(const Socket& socket, ArrivalBuffers& buffers)
    : socket_(socket), buffers_(buffers) {
    for (std::size_t index = 0; index < max_batch; ++index) {
        Slot& slot = slots_[index];
        messages_[index].msg_hdr = {.msg_name = &slot.source,
                                    .msg_iov = &slot.piece,
                                    .msg_iovlen = 1,
                                    .msg_control = slot.control.data()};
    }
}

std::size_t Receiver::receive(std::span<protocol::Arrival> arrivals) noexcept {
    const std::size_t asked = prepare(std::min(batch_, arrivals.size()));
    const long received = asked > 0 ? socket_.receive({messages_.data(), asked}) : 0;
    if (received <= 0) {
        batch_ = 1;
        full_reads_ = 0;
        return 0;
    }
    plan_next_batch(received, asked);

    std::size_t delivered = 0;
    for (long index = 0; index < received; ++index) {
        if (deliver(index, arrivals[delivered])) [[likely]] {
            ++delivered;
        } else {
            ++drops_;
        }
    }
    return delivered;
}

// Slots are refilled only now, so that they get the buffers that have just been in use.
std::size_t Receiver::prepare(std::size_t wanted) {
    for (std::size_t index = 0; index < wanted; ++index) {
        Slot& slot = slots_[index];
        if (!slot.buffer) {
            slot.buffer = buffers_.take(ArrivalBuffers::large_size);
            if (!slot.buffer) [[unlikely]] {
                return index;
            }
            slot.piece = {buffers_.start_of(slot.buffer), ArrivalBuffers::large_size};
        }
        messages_[index].msg_hdr.msg_namelen = sizeof slot.source;
        messages_[index].msg_hdr.msg_controllen = slot.control.size();
    }
    return wanted;
}

bool Receiver::deliver(std::size_t index, protocol::Arrival& arrival) {
    const mmsghdr& message = messages_[index];
    const std::size_t size = message.msg_len;
    if (size == 0 || (message.msg_hdr.msg_flags & (MSG_TRUNC | MSG_CTRUNC)) != 0) [[unlikely]] {
        return false;
    }
    Slot& slot = slots_[index];
    const MutableBytes bytes(buffers_.start_of(slot.buffer), size);
    if (size > ArrivalBuffers::small_size || !buffers_.copy_into(arrival, bytes)) {
        arrival.buffer = std::move(slot.buffer);
        arrival.bytes = bytes;
    }
    arrival.segment_size = size;
    arrival.is_ce_marked = arrival.is_from_stream = false;
    read_control(message.msg_hdr, arrival);
    arrival.origin = load<protocol::Origin>(&slot.source);
    return true;
}

void Receiver::plan_next_batch(std::size_t received, std::size_t asked) {
    full_reads_ = received == asked ? full_reads_ + 1 : 0;
    const std::size_t last_size = messages_[received - 1].msg_len;
    backlog_batch_ = std::min(std::max(backlog_batch_, 2 * received),
                              batch_bytes / std::max(last_size, batch_bytes / max_batch));
    const bool has_more =
        full_reads_ >= full_reads_before_batching || (received > 1 && received == asked);
    batch_ = has_more ? backlog_batch_ : 1;
}

}  // namespace ucshim::wire::udp
