#include "protocol/context.hpp"

#include "protocol/connection.hpp"

namespace ucshim::protocol {
namespace {

/// In the wide format, what one GSO send can carry, less the headers of its fragments.
std::uint32_t max_message_on(const LinkTraits& link) {
    if (link.format == Format::stock) {
        return link.max_datagram - header_size(Format::stock, Kind::message);
    }
    const std::uint32_t fragments = (max_gso_size - 1) / link.max_datagram + 1;
    return (max_gso_size - fragments * header_size(Format::wide, Kind::fragment)) / 8 * 8;
}

/// Stock's widest window is 1,024 packets. The wide format takes that setting for no limit.
std::int32_t max_span_on(const LinkTraits& link, const Settings::Ud& settings) {
    constexpr std::int32_t stocks_widest = 1024;
    const std::int32_t span = std::max(static_cast<std::int32_t>(settings.max_window) - 1, 1);
    return link.format == Format::wide && span >= stocks_widest ? ReorderBuffer::max_lead : span;
}

/// No loss waits longer for its probe than it would under what we replace: three ticks with stock's
/// UD, and 200 ms with TCP.
Duration longest_probe_floor(const LinkTraits& link, Duration tick) {
    return tick * (link.format == Format::wide ? 16 : 3);
}

}  // namespace

Context::Context(Link& link, TimeSource& time, const Config& config)
    : link(link),
      config(config),
      traits(link.traits()),
      max_message(max_message_on(traits)),
      max_span(max_span_on(traits, config.ud)),
      timer_tick(std::min<Duration>(config.ud.timer_tick, std::chrono::seconds(1))),
      ack_interval(std::min<std::uint32_t>(max_span / 4, traits.ack_interval)),
      clock(time),
      random(config.seed),
      send_buffers(max_message + sizeof(RecordHeader), link),
      reassembly_buffers(config.headroom + max_message),
      probe_floor(longest_probe_floor(traits, timer_tick)) {}

std::size_t Context::resources_in_use() const {
    return send_buffers.taken() + reassembly_buffers.taken() + packets.alive() + senders.alive() +
           receive_buffers.alive() + reorder_store.packets.alive() + completions.records();
}

}  // namespace ucshim::protocol
