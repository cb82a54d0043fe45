// Plays the container games through the C ABI, and prints the record. It builds with our headers
// and with upstream's, so that the records of both libraries can be compared.
//
// Usage: games_through_c GAMES [force]

#include <cstring>
#include <deque>
#include <iostream>
#include <random>

#include "containers/games.hpp"

extern "C" {
#include <ucs/datastruct/arbiter.h>
#include <ucs/datastruct/conn_match.h>
#include <ucs/datastruct/frag_list.h>
}

namespace ucshim::test {
namespace {

class CArbiter : ArbiterSizes {
public:
    CArbiter() {
        std::ranges::for_each(arbiters_, [](auto& arbiter) { ucs_arbiter_init(&arbiter); });
        std::ranges::for_each(groups_, [](auto& group) { ucs_arbiter_group_init(&group); });
    }

    ~CArbiter() {
        std::ranges::for_each(groups_, [](auto& group) { ucs_arbiter_group_cleanup(&group); });
        std::ranges::for_each(arbiters_, [](auto& arbiter) { ucs_arbiter_cleanup(&arbiter); });
    }

    void push_back(int group, int element) {
        ucs_arbiter_group_push_elem(&groups_[group], &elements_[element]);
    }

    void push_front(int group, int element) {
        ucs_arbiter_group_push_head_elem(&groups_[group], &elements_[element]);
    }

    void recycle(int element) {
        std::memset(&elements_[element], 0xa5, sizeof elements_[element]);
        ucs_arbiter_elem_init(&elements_[element]);
    }

    bool empty(int arbiter) { return ucs_arbiter_is_empty(&arbiters_[arbiter]) != 0; }
    std::size_t size(int group) { return ucs_arbiter_group_num_elems(&groups_[group]); }
    bool is_scheduled(int group) { return ucs_arbiter_group_is_scheduled(&groups_[group]) != 0; }

    void schedule(int arbiter, int group) {
        ucs_arbiter_group_schedule(&arbiters_[arbiter], &groups_[group]);
    }

    void deschedule(int group) {
#ifdef ENABLE_ASSERT
        groups_[group].arbiter = arbiters_.data();  // The game does not track where a group is.
#endif
        ucs_arbiter_group_desched(arbiters_.data(), &groups_[group]);
    }

    template <class Callback>
    void dispatch(int arbiter, int per_group, Callback callback) {
        std::pair context(this, &callback);
        ucs_arbiter_dispatch(&arbiters_[arbiter], per_group, by_index<Callback>, &context);
    }

    template <class Callback>
    void purge(int group, Callback callback) {
        std::pair context(this, &callback);
        ucs_arbiter_group_purge(arbiters_.data(), &groups_[group], by_index<Callback>, &context);
    }

private:
    template <class Callback>
    static ucs_arbiter_cb_result_t by_index(ucs_arbiter_t*, ucs_arbiter_group_t* group,
                                            ucs_arbiter_elem_t* element, void* context) {
        const auto [self, callback] = *static_cast<std::pair<CArbiter*, Callback*>*>(context);
        return static_cast<ucs_arbiter_cb_result_t>(
            (*callback)(group - self->groups_.data(), element - self->elements_.data(),
                        ucs_arbiter_elem_is_only(element) != 0));
    }

    std::array<ucs_arbiter_t, arbiters> arbiters_;
    std::array<ucs_arbiter_group_t, groups> groups_;
    std::array<ucs_arbiter_elem_t, elements> elements_{};
};

class CFragList {
public:
    CFragList(std::uint16_t initial, int max_holes) {
        ucs_frag_list_init(initial, &list_, max_holes);
    }

    ~CFragList() { ucs_frag_list_cleanup(&list_); }

    std::uint16_t head() { return ucs_frag_list_sn(&list_); }
    unsigned size() { return ucs_frag_list_count(&list_); }
    unsigned run_count() const { return list_.list_count; }

    Placing insert(std::uint16_t number) {
        fragments_.push_back({.index = static_cast<int>(fragments_.size())});
        const unsigned size_before = size();
        const auto placing = ucs_frag_list_insert(&list_, &fragments_.back().element, number);
        if (placing == UCS_FRAG_LIST_INSERT_READY) {
            list_.elem_count = size_before + 1;  // Stock forgets to count this one.
        }
        return static_cast<Placing>(placing);
    }

    int pull(bool force) {
        ucs_frag_list_elem_t* element = ucs_frag_list_pull(&list_);
        if (element == nullptr && force && ucs_frag_list_empty(&list_) == 0) {
            element = pull_by_force();
        }
        return element == nullptr ? nothing : reinterpret_cast<Fragment*>(element)->index;
    }

private:
    struct Fragment {
        ucs_frag_list_elem_t element;
        int index;
    };

    /// As UCX 1.19 calls it, whichever header this is.
    ucs_frag_list_elem_t* pull_by_force() {
        using Pull = ucs_frag_list_elem_t* (*)(ucs_frag_list_t*, int);
        void* volatile const function = reinterpret_cast<void*>(ucs_frag_list_pull_slow);
        return reinterpret_cast<Pull>(function)(&list_, 1);
    }

    ucs_frag_list_t list_;
    std::deque<Fragment> fragments_;
};

class CConnMatch {
public:
    CConnMatch(std::size_t length, std::uint64_t limit) {
        const ucs_conn_match_ops_t ops{
            [](auto* element) -> const void* { return of(element).connection->address.data(); },
            [](auto* element) { return of(element).connection->number; },
            [](auto*, auto*, char*, std::size_t) { return "peer"; },
            [](auto*, auto* element) { of(element).purged->push_back(of(element).index); }};
        ucs_conn_match_init(&context_, length, limit, &ops);
    }

    std::uint64_t next_number(const std::string& address) {
        return ucs_conn_match_get_next_sn(&context_, address.data());
    }

    bool insert(const Connection& connection) {
        entries_.push_back({.connection = &connections_.emplace_back(connection),
                            .purged = &purged_,
                            .index = static_cast<int>(entries_.size())});
        return ucs_conn_match_insert(&context_, connection.address.data(), connection.number,
                                     &entries_.back().element, queue_of(connection)) != 0;
    }

    int find(const Connection& wanted, bool take) {
        const auto* const element = ucs_conn_match_get_elem(&context_, wanted.address.data(),
                                                            wanted.number, queue_of(wanted), take);
        return element == nullptr ? nothing : of(element).index;
    }

    void remove(int index) {
        ucs_conn_match_remove_elem(&context_, &entries_[index].element,
                                   queue_of(connections_[index]));
    }

    std::vector<int> cleanup() {
        ucs_conn_match_cleanup(&context_);
        return purged_;
    }

private:
    struct Entry {
        ucs_conn_match_elem_t element;
        const Connection* connection;
        std::vector<int>* purged;
        int index;
    };

    static const Entry& of(const ucs_conn_match_elem_t* element) {
        return *reinterpret_cast<const Entry*>(element);
    }

    static ucs_conn_match_queue_type_t queue_of(const Connection& connection) {
        return static_cast<ucs_conn_match_queue_type_t>(connection.line);
    }

    ucs_conn_match_ctx_t context_;
    std::deque<Connection> connections_;
    std::deque<Entry> entries_;
    std::vector<int> purged_;
};

void print(const char* game, int seed, const Record& record) {
    std::cout << game << ", seed " << seed << '\n';
    for (const std::string& line : record) {
        std::cout << line << '\n';
    }
}

void play(int seed, FragListRules rules) {
    std::vector<std::uint32_t> faces(3000);
    std::ranges::generate(faces, std::mt19937(seed));
    print("arbiter", seed, ArbiterGame<CArbiter>(Dice(faces)).play());
    print("fragment list", seed, play_frag_list<CFragList>(Dice(faces), rules));
    print("connection matching", seed, play_conn_match<CConnMatch>(Dice(faces)));
}

}  // namespace
}  // namespace ucshim::test

int main(int argc, char** argv) {
    const int games = argc > 1 ? std::atoi(argv[1]) : 1;
    for (int seed = 0; seed < games; ++seed) {
        ucshim::test::play(seed, {.force = argc > 2, .bridge_the_wrap = false});
    }
}
