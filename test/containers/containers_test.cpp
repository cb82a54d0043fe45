#include <rapidcheck.h>

#include <catch2/catch.hpp>
#include <cstdlib>
#include <numeric>
#include <random>

#include "containers/arbiter.hpp"
#include "containers/conn_match.hpp"
#include "containers/frag_list.hpp"
#include "containers/models.hpp"

namespace {
std::size_t allocations = 0;
}

void* operator new(std::size_t size) {
    ++allocations;
    void* const memory = std::malloc(size);
    return memory != nullptr ? memory : throw std::bad_alloc();
}
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
    return std::malloc(size);
}
void operator delete(void* memory) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::size_t) noexcept {
    std::free(memory);
}

namespace ucshim::test {
namespace {

using Order = FragList::Order;
using Queue = ConnMatch::Queue;

/// Overwrites an element that is the caller's again, so that a later use of it shows.
void scribble(auto& element) {
    std::memset(static_cast<void*>(&element), 0xa5, sizeof element);
}

class ArbiterSubject : ArbiterSizes {
public:
    void push_back(int group, int element) { groups_[group].push_back(elements_[element]); }
    void push_front(int group, int element) { groups_[group].push_front(elements_[element]); }
    void recycle(int element) { scribble(elements_[element]); }
    bool empty(int arbiter) const { return arbiters_[arbiter].empty(); }
    std::size_t size(int group) const { return groups_[group].size(); }
    bool is_scheduled(int group) const { return groups_[group].is_scheduled(); }
    void schedule(int arbiter, int group) { arbiters_[arbiter].schedule(groups_[group]); }
    void deschedule(int group) { Arbiter::deschedule(groups_[group]); }
    void purge(int group, auto callback) { Arbiter::purge(groups_[group], by_index(callback)); }

    void dispatch(int arbiter, int per_group, auto callback) {
        arbiters_[arbiter].dispatch(per_group, by_index(callback));
    }

private:
    auto by_index(auto& callback) {
        return [&](Arbiter::Group& group, Arbiter::Element& element) {
            RC_ASSERT(!element.is_queued());
            return static_cast<Arbiter::Result>(
                callback(&group - groups_.data(), &element - elements_.data(), element.is_only()));
        };
    }

    std::array<Arbiter, arbiters> arbiters_;
    std::array<Arbiter::Group, groups> groups_;
    std::array<Arbiter::Element, elements> elements_;
};

class FragListSubject : public FragList {
public:
    using FragList::FragList;

    Placing insert(std::uint16_t number) {
        Fragment& fragment = fragments_.emplace_back();
        fragment.index = static_cast<int>(fragments_.size()) - 1;
        return static_cast<Placing>(FragList::insert(fragment, number));
    }

    int pull(bool force) {
        Element* const element = FragList::pull(force);
        if (element == nullptr) {
            return nothing;
        }
        scribble(*element);
        return static_cast<Fragment*>(element)->index;
    }

private:
    struct Fragment : Element {
        int index;
    };
    std::deque<Fragment> fragments_;
};

struct Numbered : ConnMatch::Element {
    static ConnMatch::Number number_of(const ConnMatch::Element* element) {
        ++reads;
        return static_cast<const Numbered*>(element)->number;
    }
    static inline std::size_t reads = 0;

    ConnMatch::Number number = 0;
};

class ConnMatchSubject {
public:
    ConnMatchSubject(std::size_t length, std::uint64_t limit)
        : match_(length, limit, Numbered::number_of) {}

    std::uint64_t next_number(const std::string& address) {
        return match_.next_number(key(address));
    }

    bool insert(const Connection& connection) {
        Entry& entry = entries_.emplace_back();
        entry.number = connection.number;
        entry.connection = connection;
        entry.index = static_cast<int>(entries_.size()) - 1;
        return match_.insert(key(connection.address), entry.number, entry, Queue(connection.line));
    }

    int find(const Connection& wanted, bool take) {
        const Bytes address = key(wanted.address);
        const auto* const entry =
            static_cast<Entry*>(take ? match_.take(address, wanted.number, Queue(wanted.line))
                                     : match_.find(address, wanted.number, Queue(wanted.line)));
        return entry == nullptr ? nothing : entry->index;
    }

    void remove(int element) {
        Entry& entry = entries_[element];
        RC_ASSERT(
            match_.remove(key(entry.connection.address), entry, Queue(entry.connection.line)));
        scribble(static_cast<ConnMatch::Element&>(entry));
    }

    std::vector<int> cleanup() {
        std::vector<int> purged;
        match_.cleanup([&](Bytes, Queue, ConnMatch::Element& element) {
            purged.push_back(static_cast<Entry&>(element).index);
            scribble(element);
        });
        return purged;
    }

private:
    struct Entry : Numbered {
        Connection connection;
        int index = 0;
    };

    static Bytes key(const std::string& address) { return std::as_bytes(std::span(address)); }

    ConnMatch match_;
    std::deque<Entry> entries_;
};

/// Holds if both players write the same record for any dice.
bool play_alike(auto play_ours, auto play_model) {
    return rc::check([&] {
        const auto face = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>());
        const auto faces =
            *rc::gen::scale(30, rc::gen::container<std::vector<std::uint32_t>>(face));
        RC_ASSERT(play_ours(Dice(faces)) == play_model(Dice(faces)));
    });
}

TEST_CASE("An arbiter behaves like its model, whatever its callbacks do") {
    CHECK(play_alike([](Dice dice) { return ArbiterGame<ArbiterSubject>(dice).play(); },
                     [](Dice dice) { return ArbiterGame<ArbiterModel>(dice).play(); }));
}

TEST_CASE("A fragment list behaves like its model") {
    CHECK(play_alike([](Dice dice) { return play_frag_list<FragListSubject>(dice); },
                     [](Dice dice) { return play_frag_list<FragListModel>(dice); }));
}

TEST_CASE("Connection matching behaves like its model") {
    CHECK(play_alike(play_conn_match<ConnMatchSubject>, play_conn_match<ConnMatchModel>));
}

TEST_CASE("A group looks scheduled throughout a purge") {
    ArbiterSubject arbiter;
    for (int element = 0; element < 3; ++element) {
        arbiter.push_back(0, element);
    }
    arbiter.schedule(0, 0);
    arbiter.purge(0, [&](int, int, bool) {
        CHECK(arbiter.is_scheduled(0));
        return remove_element;
    });
    CHECK(arbiter.empty(0));
}

TEST_CASE("An element that joins the ready queue is counted, so no later one overtakes it") {
    FragListSubject list(0, FragList::unlimited_holes);
    list.insert(2);
    list.insert(3);
    REQUIRE(list.insert(1) == first);
    REQUIRE(list.pull(false) == 0);
    REQUIRE(list.insert(4) == ready);
    REQUIRE(list.pull(false) == 1);
    CHECK(list.size() == 1);
    CHECK(list.insert(5) == ready);
}

TEST_CASE("65535 joins the runs on both sides of the wrap") {
    FragListSubject list(65532, FragList::unlimited_holes);
    for (const std::uint16_t number : {65534, 0, 65535}) {
        REQUIRE(list.insert(number) == slow);
    }
    CHECK(list.run_count() == 1);
    CHECK(list.insert(0) == duplicate);
}

TEST_CASE("Runs are visited in order across the wrap, until the visitor declines") {
    FragListSubject list(65530, FragList::unlimited_holes);
    for (const std::uint16_t number : {9, 0, 65532, 4, 65535, 5, 1, 7}) {
        list.insert(number);
    }
    std::vector<std::pair<int, int>> runs;
    list.for_each_run([&](std::uint16_t from, std::uint16_t to) {
        runs.emplace_back(from, to);
        return to != 7;
    });
    CHECK(runs == decltype(runs){{65532, 65532}, {65535, 1}, {4, 5}, {7, 7}});
}

TEST_CASE("The largest window comes out in order, with no allocation") {
    std::vector<std::uint16_t> numbers(32766);
    std::iota(numbers.begin(), numbers.end(), 2);
    if (GENERATE(false, true)) {
        std::shuffle(numbers.begin(), numbers.end(), std::mt19937(1));
    } else {
        std::stable_partition(numbers.begin(), numbers.end(), [](int n) { return n % 2 == 0; });
    }
    std::vector<FragList::Element> elements(32768);
    FragList list(0, FragList::unlimited_holes);

    const std::size_t allocations_before = allocations;
    for (const std::uint16_t number : numbers) {
        list.insert(elements[number], number);
    }
    const Order closing = list.insert(elements[1], 1);
    std::size_t next = 2;
    while (list.pull() == elements.data() + next) {
        ++next;
    }
    const std::size_t allocated = allocations - allocations_before;

    CHECK(allocated == 0);
    CHECK(closing == Order::first);
    CHECK(next == elements.size());
}

struct MatchFixture {
    static constexpr ConnMatch::Number limit = 1'000'000;
    const std::uint64_t peer = 7;
    const Bytes address = bytes_of(peer);
    ConnMatch match{sizeof peer, limit, Numbered::number_of};
};

TEST_CASE_METHOD(MatchFixture, "Skipping raises a counter, up to the limit, and never lowers it") {
    match.skip_past(address, 10);
    CHECK(match.next_number(address) == 11);
    match.skip_past(address, 3);
    CHECK(match.next_number(address) == 12);
    match.skip_past(address, UINT64_MAX);
    CHECK(match.next_number(address) == limit);
}

TEST_CASE_METHOD(MatchFixture, "A peer is forgotten unless it has connections or a counter") {
    Numbered connection;
    match.insert(address, 0, connection, Queue::unexpected);
    REQUIRE(match.take(address, 0, Queue::any) == &connection);
    CHECK(match.peer_count() == 0);

    match.insert(address, 0, connection, Queue::unexpected);
    CHECK_FALSE(match.remove(address, connection, Queue::expected));
    REQUIRE(match.remove(address, connection, Queue::unexpected));
    CHECK(match.peer_count() == 0);

    match.insert(address, match.next_number(address), connection, Queue::expected);
    REQUIRE(match.remove(address, connection, Queue::expected));
    CHECK(match.next_number(address) == 1);
}

TEST_CASE_METHOD(MatchFixture, "Lookups among many connections to one peer do constant work") {
    std::vector<Numbered> connections(100'000);
    for (Numbered& connection : connections) {
        connection.number = match.next_number(address);
        match.insert(address, connection.number, connection, Queue::expected);
    }
    std::vector<ConnMatch::Number> wanted(connections.size());
    std::iota(wanted.begin(), wanted.end(), 0);
    std::shuffle(wanted.begin(), wanted.end(), std::mt19937(1));

    Numbered::reads = 0;
    const std::size_t allocations_before = allocations;
    const bool all_found = std::all_of(wanted.begin(), wanted.end(), [&](auto number) {
        return match.take(address, number, Queue::any) == &connections[number];
    });
    const std::size_t allocated = allocations - allocations_before;

    CHECK(all_found);
    CHECK(allocated == 0);
    CHECK(Numbered::reads <= connections.size());
}

TEST_CASE_METHOD(MatchFixture, "A purge callback may remove the connections that are left") {
    std::array<Numbered, 2> connections;
    match.insert(address, 0, connections[0], Queue::expected);
    match.insert(address, 0, connections[1], Queue::unexpected);
    int purged = 0;
    match.cleanup([&](Bytes, Queue, ConnMatch::Element&) {
        ++purged;
        CHECK(match.remove(address, connections[1], Queue::unexpected));
    });
    CHECK(purged == 1);
    CHECK(match.peer_count() == 0);
}

}  // namespace
}  // namespace ucshim::test
