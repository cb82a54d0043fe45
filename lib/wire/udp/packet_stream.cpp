#include "wire/udp/packet_stream.hpp"

namespace ucshim::wire::udp {
namespace {

// The protocol's windows keep the queue far shorter, unless the peer has stopped reading.
constexpr std::size_t longest_queue = 4 << 20;
// An emptied queue keeps this much of its memory, which is enough for the largest batch.
constexpr std::size_t kept_capacity = 512 << 10;

}  // namespace

bool PacketStream::add(std::span<const protocol::Datagram> run) noexcept {
    const FrameHeader header{
        static_cast<std::uint16_t>((run.size() - 1) * run.front().size + run.back().size),
        static_cast<std::uint16_t>(run.front().size)};
    const std::size_t start = queue_.size();
    if (has_ended() || start - written_ > longest_queue ||
        !attempt([&] { queue_.resize(start + sizeof header + header.size); })) {
        return false;
    }
    std::byte* end = append(&queue_[start], bytes_of(header));
    for (const protocol::Datagram& datagram : run) {
        end = append(end, Bytes(datagram.header).first(datagram.header_size));
        for (const protocol::Slice& slice : datagram.body()) {
            end = append(end, {slice.data, slice.size});
        }
    }
    return true;
}

void PacketStream::flush() noexcept {
    if (queue_.empty()) {
        return;
    }
    const Bytes unwritten = Bytes(queue_).subspan(written_);
    written_ += write(unwritten, false).value_or(unwritten.size());
    if (2 * written_ >= queue_.size()) {
        queue_.erase(queue_.begin(),
                     queue_.begin() + static_cast<std::ptrdiff_t>(std::exchange(written_, 0)));
    }
    if (queue_.empty() && queue_.capacity() > kept_capacity) {
        queue_ = std::vector<std::byte>();
    }
}

}  // namespace ucshim::wire::udp
