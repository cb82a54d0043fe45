#pragma once

// The part of sending that runs for every message of a burst, and so is compiled into the caller.

#include "protocol/engine.hpp"

namespace ucshim::protocol {

inline ucs_status_t Engine::admit(const Endpoint& endpoint) const {
    if (has_room(endpoint) && is_first_in_line(endpoint)) [[likely]] {
        return UCS_OK;
    }
    return endpoint.phase == Phase::reported ? failure_status(endpoint) : UCS_ERR_NO_RESOURCE;
}

inline bool Engine::has_room(const Endpoint& endpoint) const {
    const Flight* flight = endpoint.flight;
    return endpoint.phase == Phase::connected &&
           (flight == nullptr ||
            (flight->window.cost() < endpoint.window() && !endpoint.peer_busy &&
             endpoint.next_psn - flight->window.acknowledged() <= max_span_));
}

template <std::size_t count>
void Engine::send(Endpoint& endpoint, std::uint8_t handler, std::span<const Bytes, count> parts,
                  std::size_t size) {
    const auto write_record = [&](std::byte* to) {
        to = append(to, bytes_of(RecordHeader{static_cast<std::uint16_t>(size), handler}));
        for (const Bytes part : parts) {
            to = append(to, part);
        }
    };
    const bool in_burst = is_in_burst();
    Flight& flight = flight_of(endpoint);
    if (std::byte* const to = join_bundle(flight, sizeof(RecordHeader) + size)) {
        write_record(to);
        return release_or_hold(flight, size, in_burst);
    }
    BufferRef buffer = buffers_.take(sizeof(RecordHeader) + size);
    write_record(buffer->data());
    send_record(flight, handler, std::move(buffer), size, in_burst);
}

/// Makes room for one more record in the last unsent packet, if it can take one.
inline std::byte* Engine::join_bundle(Flight& flight, std::size_t record_size) {
    if (flight.window.unsent().empty() || record_size > largest_bundled) {
        return nullptr;
    }
    Outbound& packet = flight.window.unsent().back();
    const bool has_space =
        packet.content.kind == Kind::bundle &&
        packet.body.size + record_size <=
            std::min<std::size_t>(packet.bundle_limit, packet.buffer->capacity());
    if (!has_space && !widen_bundle(packet, record_size)) {
        return nullptr;
    }
    const auto added = static_cast<std::uint32_t>(record_size);
    flight.window.add_cost(packet, traits_.byte_cost * added);
    flight.awaited = packet.psn;  // The bundle may have been cancelled.
    packet.body.slices[0].size = packet.body.size += added;
    return packet.buffer->data() + packet.body.size - added;
}

/// A run is messages that follow each other closely. Holding one or two costs more than it saves,
/// so a run counts as a burst once it is longer, or from its second message if the last one was.
inline bool Engine::is_in_burst() {
    constexpr std::uint64_t longest_plain_run = 3;
    if (is_holding()) {
        return true;
    }
    const std::uint64_t run = counters_.messages - run_start_;
    if (burst_end_ != Time{} && tick() < burst_end_) {
        return expects_burst_ || run >= longest_plain_run;
    }
    expects_burst_ = run > longest_plain_run;
    run_start_ = counters_.messages;
    return false;
}

inline void Engine::release_or_hold(Flight& flight, std::size_t size, bool in_burst) {
    ++counters_.messages;
    make_ready(flight);
    held_bytes_ += size;
    ++held_messages_;
    if (!in_burst || held_bytes_ >= traits_.batch_bytes ||
        held_messages_ >= traits_.batch_messages || !has_room(flight.endpoint)) {
        transmit(in_burst ? Burst::continues : Burst::over);
        burst_end_ = now_ + traits_.burst_gap;
    }
}

}  // namespace ucshim::protocol
