#include "wire/udp/sender.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "wire/udp/path.hpp"

namespace ucshim::wire::udp {
namespace {

using protocol::Datagram;
using protocol::Slice;

// The kernel's limit for one segmented send.
constexpr std::size_t max_segments = 64;
constexpr std::size_t pieces_per_datagram = 1 + protocol::max_datagram_slices;

DatagramPath& path_of(const Datagram& datagram) {
    return static_cast<DatagramPath&>(*datagram.path);
}

std::span<const Datagram> first_run(std::span<const Datagram> datagrams) {
    const Datagram& first = datagrams.front();
    const std::size_t limit = first.path->is_stream || path_of(first).can_segment
                                  ? std::min(datagrams.size(), max_segments)
                                  : 1;
    std::size_t bytes = first.size;
    std::size_t count = 1;
    for (; count < limit && datagrams[count - 1].size == first.size; ++count) {
        const Datagram& next = datagrams[count];
        bytes += next.size;
        if (next.path != first.path || next.size > first.size || bytes > protocol::max_gso_size) {
            break;
        }
    }
    return datagrams.first(count);
}

std::size_t size_of(std::span<const Datagram> run) {
    return (run.size() - 1) * run.front().size + run.back().size;
}

iovec* gather(std::span<const Datagram> run, iovec* piece) {
    for (const Datagram& datagram : run) {
        *piece++ = {const_cast<std::byte*>(datagram.header.data()), datagram.header_size};
        for (const Slice& slice : datagram.body()) {
            *piece++ = {const_cast<std::byte*>(slice.data), slice.size};
        }
    }
    return piece;
}

/// Needs `max_header_size` bytes to spare after the copy.
MutableBytes flatten(std::span<const Datagram> run, std::byte* const start) {
    std::byte* end = start;
    for (const Datagram& datagram : run) {
        // The whole array, because a copy of fixed size needs no call.
        append(end, datagram.header);
        end += datagram.header_size;
        for (const Slice& slice : datagram.body()) {
            end = append(end, {slice.data, slice.size});
        }
    }
    return {start, end};
}

/// `msg_control` has room for it.
void add_control(msghdr& message, int level, int type, Bytes value) {
    const cmsghdr header{
        .cmsg_len = CMSG_LEN(value.size()), .cmsg_level = level, .cmsg_type = type};
    std::byte* const place = static_cast<std::byte*>(message.msg_control) + message.msg_controllen;
    std::fill_n(place, CMSG_SPACE(value.size()), std::byte{});
    append(append(place, bytes_of(header)), value);
    message.msg_controllen += CMSG_SPACE(value.size());
}

void request_source(msghdr& message, const IpAddress& source) {
    const void* const address = source.bytes().data();
    source.is_v4() ? add_control(message, SOL_IP, IP_PKTINFO,
                                 bytes_of(in_pktinfo{.ipi_spec_dst = load<in_addr>(address)}))
                   : add_control(message, SOL_IPV6, IPV6_PKTINFO,
                                 bytes_of(in6_pktinfo{.ipi6_addr = load<in6_addr>(address)}));
}

}  // namespace

std::size_t Sender::send(Datagrams datagrams) noexcept {
    Datagrams rest = datagrams;
    while (!rest.empty()) {
        if (rest.front().path->is_stream) [[unlikely]] {
            rest = rest.subspan(send_frames(rest));
            continue;
        }
        const bool is_one_small = rest.size() == 1 && rest.front().size <= flatten_limit &&
                                  !path_of(rest.front()).candidate.source;
        std::size_t taken = is_one_small ? send_flattened(rest.front()) : send_runs(rest);
        if (taken == 0) [[unlikely]] {
            if (errno == EAGAIN) {
                path_of(rest.front()).socket.relieve_if_stuck(Clock::now());
                break;
            }
            taken = recover(first_run(rest), errno);
            drops_ += taken;
        }
        rest = rest.subspan(taken);
    }
    return datagrams.size() - rest.size();
}

std::size_t Sender::send_frames(Datagrams datagrams) {
    const protocol::Path* const path = datagrams.front().path;
    std::array<FrameHeader, max_segments> headers;
    iovec* piece = pieces_.data();
    std::size_t flattened = 0;
    std::size_t taken = 0;
    for (FrameHeader& header : headers) {
        if (taken == datagrams.size() || datagrams[taken].path != path) {
            break;
        }
        const Datagrams run = first_run(datagrams.subspan(taken));
        header = {static_cast<std::uint16_t>(size_of(run)),
                  static_cast<std::uint16_t>(run.front().size)};
        const bool is_small = run.front().size <= flatten_limit;
        if (piece + 1 + (is_small ? 0 : run.size() * pieces_per_datagram) >
                std::to_address(pieces_.end()) ||
            (is_small && flattened + sizeof header + header.size > flat_capacity)) {
            break;
        }
        if (is_small) {
            std::byte* const start = &flat_[flattened];
            flatten(run, append(start, bytes_of(header)));
            *piece++ = {start, sizeof header + header.size};
            flattened += sizeof header + header.size;
        } else {
            *piece++ = {&header, sizeof header};
            piece = gather(run, piece);
        }
        taken += run.size();
    }
    PacketStream* const stream = static_cast<const StreamPath*>(path)->stream();
    drops_ += stream != nullptr && stream->send({pieces_.data(), piece}) ? 0 : taken;
    return taken;
}

std::size_t Sender::send_flattened(const Datagram& datagram) {
    const Bytes flat = flatten({&datagram, 1}, flat_.data());
    const DatagramPath& path = path_of(datagram);
    return path.socket.send_to(flat, path.destination) < 0 ? 0 : 1;
}

std::size_t Sender::send_runs(Datagrams datagrams) {
    static_assert(max_segments * pieces_per_datagram <= max_pieces);

    const Socket& socket = path_of(datagrams.front()).socket;
    std::array<std::size_t, max_runs> run_ends;
    std::size_t runs = 0;
    std::size_t pieces = 0;
    std::size_t flattened = 0;
    for (std::size_t next = 0; next < datagrams.size() && runs < max_runs; ++runs) {
        const Datagrams run = first_run(datagrams.subspan(next));
        const bool is_small = run.front().size <= flatten_limit;
        const std::size_t size = size_of(run);
        if (run.front().path->is_stream || &path_of(run.front()).socket != &socket ||
            pieces + run.size() * pieces_per_datagram > max_pieces ||
            (is_small && flattened + size > flat_capacity)) {
            break;
        }
        SocketAddress& destination = path_of(run.front()).destination;
        iovec* const first_piece = &pieces_[pieces];
        if (is_small) {
            *first_piece = {flatten(run, &flat_[flattened]).data(), size};
            flattened += size;
        }
        const std::size_t count = is_small ? 1 : gather(run, first_piece) - first_piece;
        msghdr& message = messages_[runs].msg_hdr;
        message = {.msg_name = &destination,
                   .msg_namelen = destination.size(),
                   .msg_iov = first_piece,
                   .msg_iovlen = count,
                   .msg_control = controls_[runs].bytes.data()};
        if (run.size() > 1) {
            add_control(message, SOL_UDP, UDP_SEGMENT,
                        bytes_of(static_cast<std::uint16_t>(run.front().size)));
        }
        if (const std::optional<IpAddress>& source = path_of(run.front()).candidate.source) {
            request_source(message, *source);
        }
        pieces += count;
        next += run.size();
        run_ends[runs] = next;
    }
    const long sent = socket.send({messages_.data(), runs});
    return sent > 0 ? run_ends[sent - 1] : 0;
}

std::size_t Sender::recover(Datagrams run, int error) {
    DatagramPath& path = path_of(run.front());
    const bool is_segmented = run.size() > 1;

    // Older kernels report an oversized segment as EINVAL.
    if (error == EMSGSIZE || (is_segmented && error == EINVAL)) {
        router_.note_lower_mtu();
        const auto limit = attempt([&] { return router_.max_datagram(path.candidate); });
        path.max_datagram = std::min(path.max_datagram, limit.value_or(path.max_datagram));
        if (run.front().size > path.max_datagram) {
            return std::ranges::count_if(
                run, [&](const Datagram& datagram) { return datagram.size > path.max_datagram; });
        }
    }
    if (is_segmented && (error == EIO || error == EINVAL || error == EMSGSIZE)) {
        log::diag("no segmentation offload towards {}", path.describe());
        path.can_segment = false;
        return 0;
    }
    // A firewall rule, a lost route or a lack of memory may pass, so the protocol will resend.
    path.last_error = error;
    return run.size();
}

}  // namespace ucshim::wire::udp
