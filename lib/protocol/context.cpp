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

}  // namespace

Context::Context(Link& link, TimeSource& time, const Config& config)
    : link(link),
      config(config),
      traits(link.traits()),
      max_message(max_message_on(traits)),
      max_span(std::clamp(static_cast<std::int32_t>(config.ud.max_window) - 1, 1,
                          ReorderBuffer::max_lead)),
      ack_interval(std::min<std::uint32_t>(max_span / 4, traits.ack_interval)),
      clock(time),
      random(config.seed),
      send_buffers(max_message + sizeof(RecordHeader), link),
      reassembly_buffers(config.headroom + max_message) {}

std::size_t Context::resources_in_use() const {
    return send_buffers.taken() + reassembly_buffers.taken() + packets.alive() + senders.alive() +
           receive_buffers.alive() + reorder_store.packets.alive() + completions.records();
}

}  // namespace ucshim::protocol
