#include "protocol/packetizer.hpp"

namespace ucshim::protocol {
namespace {

// Each packet of a datagram but the first has its length prefix and header in the scratch space.
constexpr std::size_t longest_head =
    sizeof(LengthPrefix) + header_size(Format::wide, Kind::fragment);
constexpr std::size_t most_packets_per_datagram = 1 + max_sack_size / longest_head;
constexpr std::size_t datagrams_per_gso_send = max_gso_size / ethernet_datagram + 1;

constexpr std::array<std::byte, GsoCursor::least_room + sizeof(LengthPrefix)> padding{};

void add_slice(Datagram& datagram, Bytes bytes) {
    if (!bytes.empty()) {
        const auto size = static_cast<std::uint32_t>(bytes.size());
        datagram.slices[datagram.slice_count++] = {bytes.data(), size, MemoryKey::none};
        datagram.size += size;
    }
}

void add_body(Datagram& datagram, const GatherList& body) {
    Slice* place = datagram.slices.data() + datagram.slice_count;
    datagram.slice_count += body.count;
    datagram.size += body.size;
    // The fixed bound has the loop unrolled, where it would become a call to memcpy.
    for (std::size_t index = 0; index < max_slices && index < body.count; ++index) {
        *place++ = body.slices[index];
    }
}

/// A datagram's first packet gets its length prefix only once something follows it.
std::uint32_t missing_prefix(const Datagram& datagram) {
    return LengthPrefix::starts(datagram.header) ? 0 : sizeof(LengthPrefix);
}

/// Prepares for that many more slices and bytes, unless they would exceed its limits.
bool extend(Datagram& datagram, std::size_t slices, std::uint32_t bytes, std::uint32_t mtu) {
    if (datagram.slice_count + slices > datagram.slices.size() ||
        datagram.size + missing_prefix(datagram) + bytes > mtu) {
        return false;
    }
    if (missing_prefix(datagram) != 0) {
        std::shift_right(datagram.header.begin(), datagram.header.end(), sizeof(LengthPrefix));
        append(datagram.header.data(), bytes_of(LengthPrefix(datagram.size)));
        datagram.header_size += sizeof(LengthPrefix);
        datagram.size += sizeof(LengthPrefix);
    }
    return true;
}

}  // namespace

void Packetizer::Contents::for_each_packet(const auto& visit) const {
    if (count != 0) {
        auto packet = List<TxPacket>::s_iterator_to(*first);
        for (std::uint32_t left = count; left != 0; --left) {
            visit(*packet++);
        }
    }
}

bool Packetizer::add(const Route& route, const Header& header, TxPacket& packet) {
    const bool is_new = packet.transmissions == 0 && carries_messages(packet.content.kind);
    if (is_new && packet.position.changes_last_datagram() &&
        fill_last_datagram(route, header, packet)) {
        return true;
    }
    // A GSO send must not straddle two batches.
    const std::size_t wanted = packet.position.begins_send() ? datagrams_per_gso_send + 1 : 1;
    if (size_ + wanted > capacity && !send_batch()) {
        return false;
    }
    Datagram& datagram = start_datagram(route, header, &packet, packet.body);
    // A retransmission may still be in the NIC's queue when the first copy's ACK frees its memory.
    datagram.stable = contents_[size_ - 1].is_new = is_new;
    datagram.solicited = !is_new;
    return true;
}

/// With the packet or with padding, as its position says. True if the packet has gone in.
bool Packetizer::fill_last_datagram(const Route& route, const Header& header,
                                    const TxPacket& packet) {
    if (empty()) {
        return false;
    }
    Contents& contents = contents_[size_ - 1];
    Datagram& datagram = datagrams_[size_ - 1];
    if (contents.source != &route.source || !contents.is_new ||
        packet.psn - contents.first->psn != static_cast<std::int32_t>(contents.count)) {
        return false;
    }
    if (!packet.position.shares_datagram()) {
        const std::uint32_t gap = packet.position.gap_before();
        if (const std::uint32_t prefix = missing_prefix(datagram);
            gap >= prefix && extend(datagram, 1, gap - prefix, route.mtu)) {
            add_slice(datagram, Bytes(padding).first(gap - prefix));
        }
        return false;
    }
    const LengthPrefix prefix(packet.size(format_));
    if (contents.count == most_packets_per_datagram ||
        !extend(datagram, 1 + packet.body.count, sizeof prefix + packet.size(format_), route.mtu)) {
        return false;
    }
    std::byte* const head = &scratch_[size_ - 1][(contents.count++ - 1) * longest_head];
    encode(format_, header, append(head, bytes_of(prefix)));
    add_slice(datagram, {head, sizeof prefix + header_size(format_, header.content.kind)});
    add_body(datagram, packet.body);
    return true;
}

void Packetizer::write_header(Datagram& datagram, Path& path, const Header& header) const {
    datagram.path = &path;
    encode(format_, header, datagram.header.data());
    datagram.size = datagram.header_size = header_size(format_, header.content.kind);
    datagram.stable = datagram.solicited = false;
    datagram.slice_count = 0;
}

Datagram& Packetizer::start_datagram(const Route& route, const Header& header, TxPacket* packet,
                                     const GatherList& body) {
    contents_[size_] = {&route.source, packet, packet != nullptr ? 1U : 0U, false};
    Datagram& datagram = datagrams_[size_++];
    write_header(datagram, route.path, header);
    add_body(datagram, body);
    return datagram;
}

[[gnu::flatten]] bool Packetizer::send_batch() {
    const std::span<const Contents> batch(contents_.data(), std::exchange(size_, 0));
    const std::size_t taken = context_.link.send({datagrams_.data(), batch.size()});
    context_.counters.datagrams += taken;

    context_.clock.read();  // Afterwards, where it delays no message.
    for (const Contents& contents : batch.first(taken)) {
        contents.for_each_packet([&](TxPacket& packet) { contents.source->on_sent(packet); });
    }
    for (const Contents& contents : batch.subspan(taken)) {
        contents.for_each_packet([&](TxPacket& packet) { contents.source->on_link_full(&packet); });
        if (contents.count == 0) {
            contents.source->on_link_full(nullptr);
        }
    }
    // What a stream's socket has no room for leaves only with further calls.
    if (std::ranges::any_of(std::span(datagrams_).first(taken), [this](const Datagram& each) {
            return each.path->is_stream && context_.link.queued_bytes(*each.path) != 0;
        })) [[unlikely]] {
        context_.backlogged_at = context_.clock.now();
    }
    was_link_full_ = taken != batch.size();
    // Whoever filled the link goes last next time, or it would starve the rest.
    if (was_link_full_ && taken != 0 && batch[taken - 1].source->is_linked()) [[unlikely]] {
        batch[taken - 1].source->unlink();
        context_.ready.push_back(*batch[taken - 1].source);
    }
    return !was_link_full_;
}

bool Packetizer::send_alone(Path& path, const Header& header, const TxPacket& packet) {
    Datagram& datagram = datagrams_.front();
    write_header(datagram, path, header);
    datagram.stable = true;
    if (packet.buffer) {
        add_body(datagram, packet.body);
    } else {
        // A link has its shortest way for a datagram in one piece.
        append(&datagram.header[datagram.header_size], packet.inline_data);
        datagram.size = datagram.header_size += packet.body.size;
    }
    if (context_.link.send({&datagram, 1}) == 0) [[unlikely]] {
        return false;
    }
    ++context_.counters.datagrams;
    context_.clock.read();
    return true;
}

bool Packetizer::send_split(const Route& route, const Header& header, TxPacket& packet) {
    const auto total = static_cast<std::uint16_t>(packet.size(format_));
    const BufferRef whole = attempt([&] { return Buffer::on_heap(total); }).value_or(nullptr);
    if (!whole) {
        return false;  // An exception would leave the batch half built.
    }
    encode(format_, header, whole->data());
    packet.body.copy_to(whole->data() + header_size(format_, header.content.kind));
    packet.bundle_limit = 0;  // The peer may get a part of it now.

    Header outer = header;
    outer.content = {Kind::subpacket, 0, total};
    outer.ack_request = false;
    const std::uint32_t step =
        route.mtu - header_size(format_, Kind::subpacket) - sizeof(SubpacketOffset);
    const std::uint64_t earlier = context_.counters.datagrams + size_;
    std::uint32_t offset = packet.split_progress;
    for (; offset < total && make_room(); offset += step) {
        std::byte* const place = scratch_[size_].data();
        GatherList body;
        body.add({place, append(place, bytes_of(static_cast<SubpacketOffset>(offset)))});
        body.add(whole->bytes().subspan(offset, std::min(step, total - offset)));
        start_datagram(route, outer, nullptr, body);
    }
    const bool is_done = offset >= total && send_batch();
    const std::uint64_t taken = std::max(context_.counters.datagrams, earlier) - earlier;
    packet.split_progress = is_done ? 0 : packet.split_progress + taken * step;
    return is_done;
}

}  // namespace ucshim::protocol
