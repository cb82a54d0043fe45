#pragma once

#include <algorithm>
#include <boost/intrusive/set.hpp>

#include "base/list.hpp"
#include "base/time.hpp"

namespace ucshim::protocol {

/// A timer of a sender or of a peer's paths. It may move with every packet sent, nearly always to a
/// later time, so it keeps its place in the queue and is only re-sorted when that place comes up.
class Timer : public boost::intrusive::set_base_hook<
                  boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
public:
    enum class Purpose : std::uint8_t { probe, pacing, paths, bulk_path };

    Purpose purpose() const { return purpose_; }
    Time deadline() const { return deadline_; }
    /// `later` is not before the present deadline.
    void postpone(Time later) { deadline_ = later; }
    bool is_armed() const { return is_linked() && sorted_at_ <= deadline_; }

    bool operator<(const Timer& other) const { return sorted_at_ < other.sorted_at_; }

protected:
    explicit Timer(Purpose purpose) : purpose_(purpose) {}

private:
    friend class Timers;

    Time deadline_;
    Time sorted_at_;
    const Purpose purpose_;
};

struct ProbeTimer : Timer {
    ProbeTimer() : Timer(Purpose::probe) {}
};

struct PacingTimer : Timer {
    PacingTimer() : Timer(Purpose::pacing) {}
};

/// The timer of a connection that no user holds. All run equally long, so a list keeps them sorted.
class LingerTimer : public ListHook<LingerTimer> {
    friend class Timers;

    Time deadline_;
};

/// All timers of an interface. A timer is cancelled by destroying it.
class Timers {
public:
    bool empty() const { return probes_.empty() && others_.empty() && lingering_.empty(); }

    /// Probe timers may fire up to `probe_slack` late, so that one wake-up serves many.
    Time next(Duration probe_slack = {}) const {
        return std::min({probes_.empty() ? never : probes_.begin()->sorted_at_ + probe_slack,
                         others_.empty() ? never : others_.begin()->sorted_at_,
                         lingering_.empty() ? never : lingering_.front().deadline_});
    }
    /// Reads one word, and so may be true too early.
    bool may_be_due(Time now) const { return now >= none_before_; }

    void set(Timer& timer, Time deadline) {
        timer.deadline_ = deadline;
        if (!timer.is_armed()) [[unlikely]] {
            sort_in(timer);
        }
    }

    /// `deadline` is not before that of any other linger timer.
    void set(LingerTimer& timer, Time deadline) {
        timer.deadline_ = deadline;
        timer.unlink();
        lingering_.push_back(timer);
        none_before_ = std::min(none_before_, deadline);
    }

    /// A linger timer's callback must set it again or destroy it.
    void fire(Time now, const auto& on_timer, const auto& on_linger_timer) {
        while (Timer* const timer = first_due(now)) {
            timer->unlink();
            timer->deadline_ > now ? sort_in(*timer) : on_timer(*timer);
        }
        while (!lingering_.empty() && lingering_.front().deadline_ <= now) {
            on_linger_timer(lingering_.front());
        }
        none_before_ = next();
    }

private:
    using Queue = boost::intrusive::multiset<Timer, boost::intrusive::constant_time_size<false>>;

    Timer* first_due(Time now) {
        for (Queue* const queue : {&others_, &probes_}) {
            if (!queue->empty() && queue->begin()->sorted_at_ <= now) {
                return &*queue->begin();
            }
        }
        return nullptr;
    }

    [[gnu::noinline]] void sort_in(Timer& timer) {
        timer.unlink();
        timer.sorted_at_ = timer.deadline_;
        (timer.purpose() == Timer::Purpose::probe ? probes_ : others_).insert(timer);
        none_before_ = std::min(none_before_, timer.sorted_at_);
    }

    Queue probes_;
    Queue others_;
    List<LingerTimer, LingerTimer> lingering_;
    Time none_before_ = never;
};

}  // namespace ucshim::protocol
