#include "protocol/send_window.hpp"

#include <algorithm>

namespace ucshim::protocol {

void Gather::set_to_part(const Gather& whole, std::uint32_t offset, std::uint32_t length) {
    count = 0;
    size = 0;
    for (const Slice& slice : std::span(whole.slices).first(whole.count)) {
        const std::uint32_t skipped = std::min(offset, slice.size);
        offset -= skipped;
        add({slice.data + skipped, std::min(slice.size - skipped, length - size), slice.key});
    }
}

std::byte* Gather::copy_to(std::byte* to) const {
    for (const Slice& slice : std::span(slices).first(count)) {
        to = append(to, {slice.data, slice.size});
    }
    return to;
}

void SendWindow::mark_lost(Outbound& packet) {
    if (!packet.lost) {
        packet.lost = true;
        ++lost_count_;
        cost_in_flight_ -= packet.cost;
    }
}

void SendWindow::acknowledge(Psn psn, Delivered& delivered) {
    while (!sent_.empty() && sent_.front().psn <= psn) {
        retire(sent_.front(), delivered);
    }
    // Past `psn` only if the peer lags behind its own ranges, whose packets are gone.
    acknowledged_ = (sent_.empty() ? next_unsent_ : sent_.front().psn) - 1;
}

void SendWindow::acknowledge_ranges(Bytes ranges, Delivered& delivered) {
    // The oldest packet is never in a true range, and keeping it keeps the timer running.
    auto next = sent_.empty() ? sent_.end() : std::next(sent_.begin());
    for (; !ranges.empty(); ranges = ranges.subspan(sizeof(Range))) {
        const auto range = load<Range>(ranges.data());
        const Psn first = acknowledged_.nearest(range.first);
        const Psn last = acknowledged_.nearest(range.last);
        while (next != sent_.end() && next->psn <= last) {
            Outbound& packet = *next++;
            if (packet.psn >= first) {
                retire(packet, delivered);
            }
        }
    }
}

std::optional<Time> SendWindow::detect_loss(Psn limit, Duration tolerance) {
    std::optional<Time> latest;
    for (Outbound& packet : sent_) {
        if (packet.psn >= limit) {
            break;
        }
        if (packet.lost) {
            continue;
        }
        if (packet.sent_at < horizon_ - tolerance) {
            mark_lost(packet);
            latest = std::max(packet.sent_at, latest.value_or(packet.sent_at));
        } else if (packet.transmissions == 1) {
            break;  // All that follow left later still.
        }
    }
    return latest;
}

void SendWindow::clear() {
    sent_.clear_and_dispose(pool_.disposer());
    unsent_.clear_and_dispose(pool_.disposer());
    cost_ = cost_in_flight_ = lost_count_ = 0;
}

void SendWindow::retire(Outbound& packet, Delivered& delivered) {
    if (packet.lost) [[unlikely]] {
        --lost_count_;
    } else {
        cost_in_flight_ -= packet.cost;
    }
    cost_ -= packet.cost;
    delivered.cost += packet.cost;
    if (packet.transmissions == 1) [[likely]] {
        horizon_ = std::max(horizon_, packet.sent_at);
        delivered.sent_at = packet.sent_at;
        delivered.asked_for_ack = packet.asked_for_ack;
    }
    pool_.destroy(packet);
}

}  // namespace ucshim::protocol
