#pragma once

#include <deque>

#include "protocol/network.hpp"

namespace ucshim::simulation {

/// One end of a bulk stream. Its buffer is small and of random size, so that reads and writes are
/// cut in every place. What was written stays readable after the writer has closed, as in TCP.
class SimulatedStream final : public ByteStream, public ListHook<SimulatedStream> {
public:
    /// `notify` tells its link of an event.
    SimulatedStream(Network& network, std::function<void()> notify)
        : network_(network),
          notify_(std::move(notify)),
          capacity_(network.dice.pick({100U, 3000U, 70'000U, 3'000'000U})) {}
    SimulatedStream(const SimulatedStream&) = delete;
    SimulatedStream& operator=(const SimulatedStream&) = delete;
    ~SimulatedStream() override { cut(); }

    /// `is_passable` says whether the network carries its bytes now.
    void join(SimulatedStream& other, const std::function<bool()>& is_passable) {
        other_ = &other;
        other.other_ = this;
        other.is_passable_ = is_passable_ = is_passable;
    }
    void cut() {
        if (SimulatedStream* const other = std::exchange(other_, nullptr)) {
            other->other_ = nullptr;
            other->notify_();
            notify_();
        }
    }

    std::optional<std::size_t> read(MutableBytes to) noexcept override {
        const bool has_bytes = !received_.empty() && !network_.stalls_streams && is_passable_();
        if (!has_bytes && other_ == nullptr) {
            return std::nullopt;
        }
        const std::size_t count = has_bytes ? std::min(to.size(), received_.size()) : 0;
        std::copy_n(received_.begin(), count, to.begin());
        received_.erase(received_.begin(), received_.begin() + static_cast<std::ptrdiff_t>(count));
        if (count != 0 && other_ != nullptr) {
            other_->notify_();
        }
        return count;
    }
    std::optional<std::size_t> write(Bytes from, bool /*has_more*/) noexcept override {
        if (other_ == nullptr) {
            return std::nullopt;
        }
        std::vector<std::byte>& buffer = other_->received_;
        from = from.first(std::min(from.size(), other_->capacity_ - buffer.size()));
        buffer.insert(buffer.end(), from.begin(), from.end());
        if (!from.empty()) {
            other_->notify_();
        }
        return from.size();
    }

private:
    Network& network_;
    const std::function<void()> notify_;
    const std::size_t capacity_;
    SimulatedStream* other_ = nullptr;
    std::function<bool()> is_passable_;
    std::vector<std::byte> received_;
};

}  // namespace ucshim::simulation
