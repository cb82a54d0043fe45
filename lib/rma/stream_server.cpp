#include "rma/stream_server.hpp"

namespace ucshim::rma {

/// False if the stream has ended.
bool StreamServer::read_requests() {
    std::memmove(requests_.data(), requests_.data() + next_, waiting());
    end_ -= std::exchange(next_, 0);
    const std::optional<std::size_t> count = stream_->read(MutableBytes(requests_).subspan(end_));
    end_ += count.value_or(0);
    return count.has_value();
}

StreamServer::Outcome StreamServer::serve(const RegionTable& regions) noexcept {
    Outcome outcome;
    while (outcome.bytes < stream_turn) {
        if (waiting() < sizeof(Part)) {
            outcome.has_ended = !read_requests();
            if (outcome.has_ended || waiting() < sizeof(Part)) {
                break;
            }
        }
        const auto part = load<Part>(&requests_[next_]);
        std::size_t wanted = 0;
        std::optional<std::size_t> count;
        regions.access(part, Access::read, [&](Bytes bytes) {
            wanted = std::min<std::size_t>(bytes.size() - sent_, stream_turn);
            // What is known to follow may share this part's last segment.
            count = stream_->write(bytes.subspan(sent_, wanted),
                                   sent_ + wanted < bytes.size() || waiting() >= 2 * sizeof(Part));
        });
        if (!count || part.length == 0) {
            outcome.has_ended = true;
            break;
        }
        outcome.bytes += *count;
        if ((sent_ += *count) == part.length) {
            next_ += sizeof(Part);
            sent_ = 0;
        }
        if (*count < wanted) {
            break;
        }
    }
    return outcome;
}

}  // namespace ucshim::rma
