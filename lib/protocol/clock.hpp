#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace ucshim::protocol {

/// The protocol has no clock of its own, so that a simulator can run it in virtual time.
class TimeSource {
public:
    virtual Time now() noexcept = 0;

protected:
    ~TimeSource() = default;
};

/// The engine's view of the time. A reading costs about 20 ns, a tenth of a message's latency on
/// verbs, so most code works from the last one. It never goes back.
class CachedClock {
public:
    explicit CachedClock(TimeSource& source) : source_(source), now_(source.now()) {}

    Time now() const { return now_; }
    Time read() {
        is_stale_ = false;
        return now_ = std::max(source_.now(), now_ + Duration(1));
    }
    /// Packets have arrived: the first that needs the time will `refresh` it for all.
    void mark_stale() { is_stale_ = true; }
    Time refresh() { return is_stale_ ? read() : now_; }
    /// A time that no earlier call has returned, so that send times also give the order of sending.
    Time unique() { return now_ += Duration(1); }
    void advance_to(Time time) { now_ = std::max(now_, time); }

private:
    TimeSource& source_;
    Time now_;
    bool is_stale_ = false;
};

}  // namespace ucshim::protocol
