#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/time.hpp"

namespace ucshim::rma {

/// How many streams one connection's transfers should use. Clouds cap each flow, so more streams
/// may be faster, but on a shared link they would only take from others. The two cases differ in
/// what becomes of each stream's rate: a cap leaves it as it was.
///
/// So the count is doubled on trial, and stays only while each stream keeps nearly the rate that
/// one had alone. Failed trials back off exponentially.
class StreamCount {
public:
    std::size_t get() const { return count_; }

    /// After each turn. It measures only while every stream has something to bring.
    void note_turn(std::size_t bytes, bool are_all_busy, Time now) {
        const Time last = std::exchange(last_turn_, now);
        if (!std::exchange(were_all_busy_, are_all_busy)) {
            return;
        }
        bytes_ += bytes;
        if ((busy_for_ += now - last) >= interval) {
            const double rate = static_cast<double>(std::exchange(bytes_, 0)) /
                                in_seconds(std::exchange(busy_for_, {}));
            judge(rate / static_cast<double>(count_), now);
        }
    }

    /// The streams have been closed.
    void pause() { were_all_busy_ = false; }

    /// There are no descriptors for more.
    void limit_to(std::size_t count, Time now) {
        count_ = std::max<std::size_t>(count, 1);
        back_off(now);
    }

private:
    /// Clouds cap a flow at between a half and a fifth of the usual NIC.
    static constexpr std::size_t most = 4;
    /// Several scheduler slices and RTTs, and a new stream's slow start.
    static constexpr Duration interval = std::chrono::milliseconds(100);
    /// Beside one other flow, each of two streams gets 2/3 of what one had.
    static constexpr double least_share = 0.8;
    /// A trial then takes a tenth of the time, and in the end a thousandth.
    static constexpr Duration least_backoff = 10 * interval;
    static constexpr Duration longest_backoff = 128 * least_backoff;

    void judge(double rate_of_each, Time now) {
        if (count_ == 1) {
            rate_alone_ = rate_of_each;
        } else if (rate_of_each < least_share * rate_alone_) {
            return limit_to(count_ / 2, now);
        }
        if (now >= next_trial_) {
            count_ = std::min(2 * count_, most);
        }
    }

    void back_off(Time now) {
        backoff_ = std::clamp(2 * backoff_, least_backoff, longest_backoff);
        next_trial_ = now + backoff_;
    }

    std::size_t count_ = 1;
    /// In bytes a second.
    double rate_alone_ = 0;
    std::size_t bytes_ = 0;
    Duration busy_for_{};
    Time last_turn_;
    bool were_all_busy_ = false;
    Duration backoff_{};
    Time next_trial_;
};

}  // namespace ucshim::rma
