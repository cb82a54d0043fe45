#pragma once

// Each container as the plainest code that could work, with the interface that games.hpp plays on.

#include <deque>
#include <list>
#include <map>

#include "containers/games.hpp"

namespace ucshim::test {

class ArbiterModel : ArbiterSizes {
public:
    void push_back(int group, int element) { groups_[group].push_back(element); }
    void push_front(int group, int element) { groups_[group].push_front(element); }
    void recycle(int) {}

    bool empty(int arbiter) const { return arbiters_[arbiter].empty(); }
    std::size_t size(int group) const { return groups_[group].size(); }
    bool is_scheduled(int group) const { return places_[group] != nullptr; }

    void schedule(int arbiter, int group) {
        if (size(group) != 0 && !is_scheduled(group)) {
            move(group, arbiters_[arbiter]);
        }
    }

    void deschedule(int group) {
        if (is_scheduled(group)) {
            places_[group]->remove(group);
            places_[group] = nullptr;
        }
    }

    void dispatch(int arbiter, int per_group, auto callback) {
        Schedule& scheduled = arbiters_[arbiter];
        Schedule parked;
        for (Verdict verdict = remove_element; verdict != stop && !scheduled.empty();) {
            const int group = scheduled.front();
            deschedule(group);
            verdict = serve(group, per_group, callback);
            if (size(group) == 0) {
                deschedule(group);
            } else if (verdict == remove_element) {
                schedule(arbiter, group);
            } else if (verdict != deschedule_group) {
                move(group, verdict == reschedule_group ? parked : scheduled);
            }
            if (verdict == stop) {
                scheduled.splice(scheduled.begin(), scheduled, std::prev(scheduled.end()));
            }
        }
        while (!parked.empty()) {
            move(parked.front(), scheduled);
        }
    }

    void purge(int group, auto callback) {
        auto& waiting = groups_[group];
        for (auto element = waiting.begin(); element != waiting.end();) {
            const bool drop = callback(group, *element, waiting.size() == 1) == remove_element;
            element = drop ? waiting.erase(element) : std::next(element);
        }
        if (waiting.empty()) {
            deschedule(group);
        }
    }

private:
    using Schedule = std::list<int>;

    Verdict serve(int group, int quota, auto& callback) {
        auto& waiting = groups_[group];
        for (; quota > 0 && !waiting.empty() && !is_scheduled(group); --quota) {
            const Verdict verdict = callback(group, waiting.front(), waiting.size() == 1);
            if (verdict != remove_element) {
                return verdict;
            }
            waiting.pop_front();
        }
        return remove_element;
    }

    void move(int group, Schedule& to) {
        deschedule(group);
        to.push_back(group);
        places_[group] = &to;
    }

    std::array<Schedule, arbiters> arbiters_;
    std::array<std::list<int>, groups> groups_;
    std::array<Schedule*, groups> places_{};
};

/// Counts in 64 bits, so nothing in it wraps.
class FragListModel {
public:
    FragListModel(std::uint16_t initial, int max_holes)
        : head_(initial), keeps_holes_(max_holes != 0) {}

    std::uint16_t head() const { return static_cast<std::uint16_t>(head_); }
    std::size_t size() const { return stored_.size() + ready_.size(); }

    long run_count() const {
        return std::count_if(stored_.begin(), stored_.end(),
                             [&](const auto& entry) { return !stored_.contains(entry.first - 1); });
    }

    Placing insert(std::uint16_t wrapped) {
        const int element = made_++;
        const std::int64_t number = head_ + static_cast<std::int16_t>(wrapped - head());
        if (number <= head_ || stored_.contains(number)) {
            return duplicate;
        }
        if (number > head_ + 1) {
            return keeps_holes_ && stored_.emplace(number, element).second ? slow : refused;
        }
        head_ = number;
        if (!ready_.empty()) {
            ready_.push_back(element);
            return ready;
        }
        return stored_.contains(head_ + 1) ? first : fast;
    }

    int pull(bool force) {
        if (ready_.empty() && !stored_.empty()) {
            head_ = force ? stored_.begin()->first - 1 : head_;
            while (auto entry = stored_.extract(head_ + 1)) {
                ready_.push_back(entry.mapped());
                ++head_;
            }
        }
        if (ready_.empty()) {
            return nothing;
        }
        const int element = ready_.front();
        ready_.pop_front();
        return element;
    }

private:
    std::int64_t head_;
    bool keeps_holes_;
    int made_ = 0;
    std::map<std::int64_t, int> stored_;
    std::deque<int> ready_;
};

class ConnMatchModel {
public:
    ConnMatchModel(std::size_t, std::uint64_t limit) : limit_(limit) {}

    std::uint64_t next_number(const std::string& address) {
        return std::min(counters_[address]++, limit_);
    }

    bool insert(const Connection& connection) {
        const int element = made_++;
        return connection.number != limit_ &&
               filed_.emplace(std::pair(connection.line, element), connection).second;
    }

    int find(const Connection& wanted, bool take) {
        for (const auto& [place, connection] : filed_) {
            const auto [line, element] = place;
            if (connection.address == wanted.address && connection.number == wanted.number &&
                (wanted.line == any_line || wanted.line == line)) {
                remove(take ? element : nothing);
                return element;
            }
        }
        return nothing;
    }

    void remove(int element) {
        filed_.erase({expected, element});
        filed_.erase({unexpected, element});
    }

    std::vector<int> cleanup() const {
        std::vector<int> purged;
        purged.reserve(filed_.size());
        for (const auto& entry : filed_) {
            purged.push_back(entry.first.second);
        }
        return purged;
    }

private:
    std::uint64_t limit_;
    int made_ = 0;
    std::map<std::string, std::uint64_t> counters_;
    std::map<std::pair<Line, int>, Connection> filed_;  // By queue, then by age.
};

}  // namespace ucshim::test
