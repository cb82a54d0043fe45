#include "protocol/bulk_path.hpp"

namespace ucshim::protocol {
namespace {

// In bytes a second. Datagrams fill a gigabit link at any cost that has been seen, and on veth
// without offload they reach twice this.
constexpr double fast_rate = 200e6;
// ACKs come in bunches after a pause, so deliveries are judged together until they reach this size.
constexpr std::uint32_t least_sample = 256 << 10;
// A sample may look slow only because the peer was computing, so each counts against at most
// this many of its size.
constexpr std::int64_t weight_of_slow = 3;
// An idle stream lasts one to two of these, and an unanswered one lasts one.
constexpr Duration idle_interval = std::chrono::seconds(5);

}  // namespace

bool BulkPath::note_delivery(std::uint32_t bytes, Duration time) {
    if (path_) {
        return false;
    }
    clean_bytes_ += bytes;
    sample_time_ += time;
    if ((sample_bytes_ += bytes) < std::min(least_sample, context_.traits.bytes_before_stream)) {
        return false;
    }
    const std::int64_t size = std::exchange(sample_bytes_, 0);
    const auto at_fast_rate =
        static_cast<std::int64_t>(fast_rate * in_seconds(std::exchange(sample_time_, {})));
    const std::int64_t gain = std::clamp(size - at_fast_rate, -weight_of_slow * size, size);
    fast_bytes_ = std::max(fast_bytes_ + gain, std::min<std::int64_t>(fast_bytes_, 0));
    return fast_bytes_ >= bytes_needed();
}

bool BulkPath::note_overflow(std::uint32_t bytes) {
    // A lost byte costs as much as many that are merely slow.
    constexpr int weight = 16;
    return !path_ && weight * (overflowed_bytes_ += bytes) >= bytes_needed();
}

/// A stream that has carried many times what it took to open has made up for one failure.
void BulkPath::note_streamed(std::uint32_t bytes) {
    if (failures_ != 0 && (fast_bytes_ += bytes) >= 16 * bytes_needed()) {
        --failures_;
        fast_bytes_ = 0;
    }
}

void BulkPath::open(std::unique_ptr<Path> stream, const PathRace::Target& target) {
    if (!stream) {
        return give_up();
    }
    path_ = std::move(stream);
    id_ = context_.random();
    send_path_test(context_, *path_, Kind::challenge, target.token,
                   {.id = id_, .path_index = target.path_index, .is_triggered = 1}, 0);
    context_.timers.set(*this, context_.clock.now() + idle_interval);
}

void BulkPath::on_timer() {
    if (!is_validated_) {
        give_up();
    } else if (std::exchange(was_used_, false)) {
        context_.timers.set(*this, context_.clock.now() + idle_interval);
    } else {
        close();
    }
}

void BulkPath::give_up() {
    failures_ += failures_ < most_failures ? 1 : 0;
    close();
}

void BulkPath::close() {
    Timer::unlink();
    path_.reset();
    fast_bytes_ = clean_bytes_ = overflowed_bytes_ = 0;
    if (std::exchange(is_validated_, false)) {
        std::ranges::for_each(users_, &PathUser::on_bulk_path_closed);
    }
}

}  // namespace ucshim::protocol
