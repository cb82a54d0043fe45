#include "protocol/batch.hpp"

namespace ucshim::protocol {
namespace {

// Each packet but the first has its divider and header in the datagram's scratch.
constexpr std::size_t longest_head = sizeof(Divider) + header_size(Format::wide, Kind::fragment);
constexpr std::size_t most_packets = 1 + max_status_size / longest_head;

constexpr std::array<std::byte, Spot::least_room + sizeof(Divider)> padding{};

void add_slice(Datagram& datagram, Bytes bytes) {
    if (!bytes.empty()) {
        const auto size = static_cast<std::uint32_t>(bytes.size());
        datagram.slices[datagram.slice_count++] = {bytes.data(), size, MemoryKey::none};
        datagram.size += size;
    }
}

/// Returns the bytes that this added.
std::uint32_t make_divided(Datagram& datagram) {
    if (Divider::starts(datagram.header)) {
        return 0;
    }
    std::shift_right(datagram.header.begin(), datagram.header.end(), sizeof(Divider));
    append(datagram.header.data(), bytes_of(Divider(datagram.size)));
    datagram.header_size += sizeof(Divider);
    datagram.size += sizeof(Divider);
    return sizeof(Divider);
}

}  // namespace

bool Batch::follow_on(const Flight& flight, const Outbound& packet, const Header& header,
                      std::uint32_t limit) {
    if (size_ == 0) {
        return false;
    }
    Load& load = loads_[size_ - 1];
    Datagram& datagram = datagrams_[size_ - 1];
    // Only the first copy of a whole packet is stable.
    const bool ends_with_predecessor =
        load.flight == &flight && datagram.stable &&
        packet.psn - load.first->psn == static_cast<std::int32_t>(load.count);
    if (!ends_with_predecessor || load.count == most_packets ||
        datagram.slice_count + 1U + packet.body.count > datagram.slices.size()) {
        return false;
    }

    const std::uint32_t missing_divider = load.count == 1 ? sizeof(Divider) : 0;
    if (const std::uint32_t gap = packet.spot.gap_before(); gap != 0) {
        if (gap >= missing_divider && datagram.size + gap <= limit) {
            add_slice(datagram, Bytes(padding).first(gap - make_divided(datagram)));
        }
        return false;
    }

    const std::uint32_t header_bytes = header_size(format_, header.content.kind);
    const std::uint32_t size = header_bytes + packet.body.size;
    if (datagram.size + missing_divider + sizeof(Divider) + size > limit) {
        return false;
    }
    make_divided(datagram);
    std::byte* const head = &scratch_[size_ - 1][(load.count++ - 1) * longest_head];
    encode(format_, header, append(head, bytes_of(Divider(size))));
    add_slice(datagram, {head, sizeof(Divider) + header_bytes});
    append_slices(datagram, packet.body);
    datagram.size += packet.body.size;
    return true;
}

}  // namespace ucshim::protocol
