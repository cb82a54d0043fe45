#pragma once

// Random sequences of legal operations on each container. A game is played on a subject (our
// class, a model, or the C ABI) and writes down all that it can observe; two subjects behave alike
// if the same dice give the same record.

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace ucshim::test {

/// Decisions, taken from a list so that a failing game can be shrunk. Once used up, all are 0.
class Dice {
public:
    explicit Dice(std::span<const std::uint32_t> values) : values_(values) {}
    bool used_up() const { return next_ == values_.size(); }
    int roll(int sides) { return used_up() ? 0 : static_cast<int>(values_[next_++] % sides); }
    bool one_in(int chances) { return roll(chances) == 1; }

    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return std::data(choices)[roll(static_cast<int>(choices.size()))];
    }

private:
    std::span<const std::uint32_t> values_;
    std::size_t next_ = 0;
};

using Record = std::vector<std::string>;

void note(Record& record, const char* event, auto... values) {
    record.push_back((std::string(event) + ... + (' ' + std::to_string(values))));
}

/// Stands for a null element.
inline constexpr int nothing = -1;

/// The verdicts, numbered as in the ABI.
enum Verdict { remove_element, next_group, deschedule_group, reschedule_group, stop, verdicts };

struct ArbiterSizes {
    static constexpr int arbiters = 2, groups = 6, elements = 32;
};

template <class Subject>
class ArbiterGame : ArbiterSizes {
public:
    explicit ArbiterGame(Dice dice) : dice_(dice) {}

    Record play() {
        while (!dice_.used_up()) {
            if (dice_.one_in(6)) {
                const int arbiter = dice_.roll(arbiters);
                dispatch(arbiter, 1 + dice_.roll(3));
            } else {
                change(dice_.roll(groups));
            }
            observe();
        }
        for (int group = 0; group < groups; ++group) {
            purge(group);
        }
        observe();
        return record_;
    }

private:
    void change(int group) {
        switch (dice_.roll(10)) {
        case 0:
            return purge(group);
        case 1:
            return subject_.deschedule(group);
        case 2:
            return push(group, &Subject::push_front);
        case 3:
        case 4:
        case 5:
            return subject_.schedule(dice_.roll(arbiters), group);
        default:
            return push(group, &Subject::push_back);
        }
    }

    void push(int group, void (Subject::*how)(int, int)) {
        const int element = dice_.roll(elements);
        if (!in_use_[element]) {
            in_use_[element] = true;
            (subject_.*how)(group, element);
        }
    }

    void purge(int group) {
        subject_.purge(group, [&](int, int element, bool is_only) {
            note(record_, "purging", group, element, is_only);
            return settle(element, dice_.one_in(2) ? dice_.roll(verdicts) : remove_element);
        });
    }

    void dispatch(int arbiter, int per_group) {
        subject_.dispatch(arbiter, per_group, [&](int group, int element, bool is_only) {
            note(record_, "serving", group, element, is_only);
            observe();
            while (dice_.one_in(2)) {
                meddle(arbiter, group);
            }
            if (dice_.one_in(8)) {
                subject_.push_back(group, element);
                return remove_element;
            }
            return settle(element, dice_.one_in(2) ? dice_.roll(verdicts) : remove_element);
        });
    }

    /// Whatever a callback may do while `current` is being served.
    void meddle(int arbiter, int current) {
        switch (dice_.roll(6)) {
        case 0:
            return push(current, &Subject::push_back);
        case 1:
            return subject_.schedule(dice_.roll(arbiters), current);
        case 2:
            return subject_.deschedule(current);
        case 3:
            if (!subject_.is_scheduled(current)) {
                subject_.dispatch(1 - arbiter, 1, [&](int group, int element, bool) {
                    note(record_, "nested", group, element);
                    return settle(element, dice_.one_in(2) ? stop : remove_element);
                });
            }
            return;
        default:
            return change((current + 1 + dice_.roll(groups - 1)) % groups);
        }
    }

    Verdict settle(int element, int verdict) {
        if (verdict == remove_element) {
            in_use_[element] = false;
            subject_.recycle(element);
        }
        return static_cast<Verdict>(verdict);
    }

    void observe() {
        std::string state = "state";
        for (int arbiter = 0; arbiter < arbiters; ++arbiter) {
            state += subject_.empty(arbiter) ? " idle" : " busy";
        }
        for (int group = 0; group < groups; ++group) {
            state +=
                (subject_.is_scheduled(group) ? " +" : " -") + std::to_string(subject_.size(group));
        }
        record_.push_back(state);
    }

    Dice dice_;
    Subject subject_;
    std::bitset<elements> in_use_;
    Record record_;
};

/// The outcomes of an insertion, numbered as in the ABI.
enum Placing { fast, first, slow, duplicate, ready, refused };

struct FragListRules {
    bool force = true;            ///< UCX before 1.19 cannot.
    bool bridge_the_wrap = true;  ///< Stock fails to join two runs with 65535.
};

/// Subjects make one element for each insertion, and know it by its index.
template <class Subject>
Record play_frag_list(Dice dice, FragListRules rules = {}) {
    const auto initial = static_cast<std::uint16_t>(dice.one_in(2) ? dice.roll(65536) : 65500);
    const int window = dice.one_of({4, 16, 64, 512});
    const bool reaches_far = dice.one_in(10);  // Rare, since the gap takes long to fill.
    Subject subject(initial, dice.one_in(10) ? 0 : -1);
    std::vector<std::uint16_t> numbers;
    std::bitset<65536> stored;
    Record record;

    const auto pull = [&](bool force) {
        const int element = subject.pull(force);
        note(record, "pulled", element, subject.head(), subject.size(), subject.run_count());
        if (element != nothing) {
            stored[numbers[element]] = false;
        }
        return element != nothing;
    };
    const auto insert = [&](int ahead) {
        const auto number = static_cast<std::uint16_t>(subject.head() + ahead);
        if (number == 65535 && stored[65534] && stored[0] && !rules.bridge_the_wrap) {
            return;
        }
        const Placing placing = subject.insert(number);
        note(record, "inserted", number, +placing, subject.head(), subject.size(),
             subject.run_count());
        numbers.push_back(number);
        stored[number] = stored[number] || placing == slow || placing == ready;
    };

    while (!dice.used_up()) {
        if (dice.one_in(5)) {
            pull(rules.force && dice.one_in(16));
        } else if (dice.one_in(8)) {
            insert(1);
        } else if (reaches_far && dice.one_in(100)) {
            insert(dice.one_of({32766, 32767, 32768, 32769}));
        } else {
            insert(dice.roll(window + 2) - 1);
        }
    }
    for (int steps = 0; subject.size() != 0 && steps < 65536; ++steps) {
        if (!pull(rules.force)) {
            insert(1);
        }
    }
    return record;
}

/// The queues, numbered as in the ABI.
enum Line { expected, unexpected, any_line };

struct Connection {
    std::string address;
    std::uint64_t number;
    Line line;
};

/// Subjects make one element for each insertion, and know it by its index.
template <class Subject>
Record play_conn_match(Dice dice) {
    const std::size_t length = dice.one_of({1, 8, 13, 24, 40, 300});
    const int peers = dice.one_of({1, 3, 100});
    const int numbers = dice.one_of({4, 50, 100'000});
    const std::uint64_t limit = dice.one_of<std::uint64_t>({3, 65535, UINT64_MAX});
    Subject subject(length, limit);
    std::vector<Connection> made;
    std::vector<int> inserted;
    Record record;

    // Addresses differ in a single byte: the first, the middle or the last.
    const auto some_connection = [&] {
        const int peer = dice.roll(peers);
        std::string address(length, '\0');
        address[(length - 1) * (peer % 3) / 2] = static_cast<char>(peer);
        const std::uint64_t number = dice.one_in(50) ? limit : dice.roll(numbers);
        return Connection{address, number, static_cast<Line>(dice.roll(2))};
    };
    const auto some_inserted = [&] {
        return inserted[dice.roll(static_cast<int>(inserted.size()))];
    };

    while (!dice.used_up()) {
        const int move = dice.roll(8);
        if (move == 0) {
            note(record, "number", subject.next_number(some_connection().address));
        } else if (move <= 4 || inserted.empty()) {
            made.push_back(some_connection());
            if (subject.insert(made.back())) {
                inserted.push_back(static_cast<int>(made.size()) - 1);
            }
            note(record, "inserted", inserted.size());
        } else if (move <= 6) {
            Connection wanted = dice.one_in(3) ? some_connection() : made[some_inserted()];
            wanted.line = static_cast<Line>(dice.roll(3));
            const bool take = dice.one_in(2);
            const int element = subject.find(wanted, take);
            note(record, "found", element);
            std::erase(inserted, take ? element : nothing);
        } else {
            const int element = some_inserted();
            subject.remove(element);
            std::erase(inserted, element);
        }
    }

    // Peers are purged in no particular order.
    std::vector<int> purged = subject.cleanup();
    std::stable_sort(purged.begin(), purged.end(),
                     [&](int one, int other) { return made[one].address < made[other].address; });
    for (const int element : purged) {
        note(record, "purged", element);
    }
    return record;
}

}  // namespace ucshim::test
