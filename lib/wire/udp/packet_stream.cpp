#include "wire/udp/packet_stream.hpp"

namespace ucshim::wire::udp {
namespace {

// The protocol's windows keep the queue far shorter, unless the peer has stopped reading.
constexpr std::size_t longest_queue = 16 << 20;
// An emptied queue keeps this much of its memory, which is enough for the largest batch.
constexpr std::size_t kept_capacity = 512 << 10;

}  // namespace

bool PacketStream::send(std::span<const iovec> frames) noexcept {
    flush();
    if (has_ended() || unwritten() > longest_queue) {
        return false;
    }
    std::size_t sent = queue_.empty() ? write(frames).value_or(0) : 0;
    const auto keep_rest = [&] {
        for (const iovec& piece : frames) {
            const Bytes rest =
                bytes_at(piece.iov_base, piece.iov_len).subspan(std::min(sent, piece.iov_len));
            sent -= piece.iov_len - rest.size();
            queue_.insert(queue_.end(), rest.begin(), rest.end());
        }
    };
    if (!has_ended() && !attempt(keep_rest)) {
        end(ENOMEM);  // No frame could follow a part of one.
    }
    return !has_ended();
}

void PacketStream::flush() noexcept {
    if (queue_.empty()) {
        return;
    }
    written_ += write(Bytes(queue_).subspan(written_), false).value_or(unwritten());
    if (2 * written_ >= queue_.size()) {
        queue_.erase(queue_.begin(),
                     queue_.begin() + static_cast<std::ptrdiff_t>(std::exchange(written_, 0)));
    }
    if (queue_.empty() && queue_.capacity() > kept_capacity) {
        queue_ = std::vector<std::byte>();
    }
}

}  // namespace ucshim::wire::udp
