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

/// Whether it can take that many more slices, and that many bytes within `limit`.
bool has_room(const Datagram& datagram, std::size_t slices, std::uint32_t bytes,
              std::uint32_t limit) {
    return datagram.slice_count + slices <= datagram.slices.size() &&
           datagram.size + bytes <= limit;
}

/// A packet gets its divider only once something follows it.
std::uint32_t missing_divider(const Datagram& datagram) {
    return Divider::starts(datagram.header) ? 0 : sizeof(Divider);
}

void add_missing_divider(Datagram& datagram) {
    if (missing_divider(datagram) != 0) {
        std::shift_right(datagram.header.begin(), datagram.header.end(), sizeof(Divider));
        append(datagram.header.data(), bytes_of(Divider(datagram.size)));
        datagram.header_size += sizeof(Divider);
        datagram.size += sizeof(Divider);
    }
}

}  // namespace

bool Batch::ends_just_before(const Flight& flight, const Outbound& packet) const {
    if (size_ == 0) {
        return false;
    }
    const Load& load = loads_[size_ - 1];
    return load.flight == &flight && load.is_new &&
           packet.psn - load.first->psn == static_cast<std::int32_t>(load.count);
}

void Batch::pad_last(std::uint32_t gap, std::uint32_t limit) {
    Datagram& datagram = datagrams_[size_ - 1];
    if (const std::uint32_t divider = missing_divider(datagram);
        gap >= divider && has_room(datagram, 1, gap, limit)) {
        add_missing_divider(datagram);
        add_slice(datagram, Bytes(padding).first(gap - divider));
    }
}

bool Batch::join_last(const Outbound& packet, const Header& header, std::uint32_t limit) {
    Load& load = loads_[size_ - 1];
    Datagram& datagram = datagrams_[size_ - 1];
    const Divider divider(packet.size(format_));
    const std::uint32_t added = missing_divider(datagram) + sizeof divider + packet.size(format_);
    if (load.count == most_packets || !has_room(datagram, 1 + packet.body.count, added, limit)) {
        return false;
    }
    add_missing_divider(datagram);
    std::byte* const head = &scratch_[size_ - 1][(load.count++ - 1) * longest_head];
    encode(format_, header, append(head, bytes_of(divider)));
    add_slice(datagram, {head, sizeof divider + header_size(format_, header.content.kind)});
    add_body(datagram, packet.body);
    return true;
}

}  // namespace ucshim::protocol
