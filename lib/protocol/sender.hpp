#pragma once

// The part of sending that runs for every message, and so is compiled into the caller.

#include "protocol/engine.hpp"

namespace ucshim::protocol {

inline ucs_status_t Engine::admit(const Endpoint& endpoint) const {
    if ((open_.endpoint == &endpoint || endpoint.has_room(max_span_)) &&
        turns_.is_first_in_line(endpoint)) [[likely]] {
        return UCS_OK;
    }
    return endpoint.phase == Phase::reported ? failure_status(endpoint) : UCS_ERR_NO_RESOURCE;
}

template <std::invocable<std::byte*> Write>
void Engine::send(Endpoint& endpoint, std::uint8_t handler, Write write, std::size_t size) {
    const auto write_record = [&](std::byte* to) {
        write(append(to, bytes_of(RecordHeader{static_cast<std::uint16_t>(size), handler})));
    };
    const std::size_t record_size = sizeof(RecordHeader) + size;
    if (open_.endpoint == &endpoint && record_size <= std::min(open_.room, largest_bundled) &&
        !batcher_.next_ends_batch()) {
        open_.room -= record_size;
        count_message(size);
        return write_record(extend(*endpoint.flight, *open_.packet, record_size));
    }

    const bool in_burst = is_in_burst();
    Flight& flight = flight_of(endpoint);
    if (!in_burst && size <= largest_tiny) [[likely]] {
        write(batch_.after_lone_header());
        if (send_tiny(flight, handler, size)) [[likely]] {
            return;
        }
    }
    if (Outbound* const bundle =
            flight.window.unsent().empty() ? nullptr : find_bundle(flight, record_size)) {
        write_record(extend(flight, *bundle, record_size));
        return finish_joining(flight, *bundle, size, in_burst);
    }
    BufferRef buffer = buffers_.take(record_size);
    write_record(buffer->data());
    send_record(flight, handler, std::move(buffer), size, in_burst);
}

/// Returns the place for one more record in a bundle that has the space.
inline std::byte* Engine::extend(Flight& flight, Outbound& bundle, std::size_t record_size) const {
    const auto added = static_cast<std::uint32_t>(record_size);
    std::byte* const place = bundle.buffer->data() + bundle.body.size;
    bundle.body.slices[0].size = bundle.body.size += added;
    flight.window.add_cost(bundle, traits_.byte_cost * added);
    return place;
}

}  // namespace ucshim::protocol
