// Times one library's containers through the C ABI.
//
// Usage: bench_containers LIBRARY [--benchmark_format=json ...]
// Rows are named CASE/SIZES, and count one item for each element.

// An assert build of UCX has longer groups.
#define ENABLE_ASSERT 1

#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <ucs/datastruct/arbiter.h>
#include <ucs/datastruct/conn_match.h>
#include <ucs/datastruct/frag_list.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

namespace {

/// One library's container functions.
class Library {
    void* handle_;

public:
    explicit Library(const char* path) : handle_(loaded(dlopen(path, RTLD_NOW | RTLD_LOCAL))) {}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared.
#define FUNCTION(name) decltype(&ucs_##name) name = find<decltype(name)>("ucs_" #name)
    FUNCTION(arbiter_init);
    FUNCTION(arbiter_group_init);
    FUNCTION(arbiter_group_push_elem_always);
    FUNCTION(arbiter_group_schedule_nonempty);
    FUNCTION(arbiter_dispatch_nonempty);
    FUNCTION(frag_list_init);
    FUNCTION(frag_list_insert_slow);
    FUNCTION(frag_list_pull_slow);
    FUNCTION(conn_match_init);
    FUNCTION(conn_match_cleanup);
    FUNCTION(conn_match_get_next_sn);
    FUNCTION(conn_match_insert);
    FUNCTION(conn_match_get_elem);
#undef FUNCTION

private:
    template <class Function>
    Function find(const char* name) const {
        return reinterpret_cast<Function>(dlsym(handle_, name));
    }

    static void* loaded(void* result) {
        return result != nullptr ? result : throw std::runtime_error(dlerror());
    }
};

/// Where the fragment list's inline functions send their slow halves.
const Library* frag_library = nullptr;

/// 0 to `count - 1`, shuffled within each window.
std::vector<unsigned> shuffled(std::size_t count, std::size_t window, unsigned seed = 1) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(seed);
    for (unsigned* start = order.data(); start != order.data() + count; start += window) {
        std::shuffle(start, start + window, random);
    }
    return order;
}

void finish(benchmark::State& state, std::size_t per_iteration, std::size_t done) {
    state.SetItemsProcessed(static_cast<std::int64_t>(done));
    if (done != per_iteration * state.iterations()) {
        state.SkipWithError("elements were lost or came out of order");
    }
}

/// Pushes every element, schedules every group, and dispatches one element a turn. Scattered
/// groups and elements lie in random order, each in a 256-byte endpoint or request of its own.
template <bool scattered>
void arbiter(benchmark::State& state, const Library& library) {
    struct alignas(scattered ? 256 : 8) Group : ucs_arbiter_group_t {};
    struct alignas(scattered ? 256 : 8) Element : ucs_arbiter_elem_t {};
    const std::size_t per_group = state.range(1);
    std::vector<Group> groups(state.range(0));
    std::vector<Element> elements(groups.size() * per_group);
    const auto group_order = shuffled(groups.size(), scattered ? groups.size() : 1);
    const auto element_order = shuffled(elements.size(), scattered ? elements.size() : 1);

    ucs_arbiter_t arbiter;
    library.arbiter_init(&arbiter);
    for (Group& group : groups) {
        library.arbiter_group_init(&group);
    }
    const auto count = [](ucs_arbiter_t*, ucs_arbiter_group_t*, ucs_arbiter_elem_t*, void* served) {
        ++*static_cast<std::size_t*>(served);
        return UCS_ARBITER_CB_RESULT_REMOVE_ELEM;
    };

    std::size_t served = 0;
    while (state.KeepRunning()) {
        const unsigned* next = element_order.data();
        for (const unsigned group : group_order) {
            for (std::size_t pushed = 0; pushed < per_group; ++pushed) {
                library.arbiter_group_push_elem_always(&groups[group], &elements[*next++]);
            }
            library.arbiter_group_schedule_nonempty(&arbiter, &groups[group]);
        }
        library.arbiter_dispatch_nonempty(&arbiter, 1, count, &served);
    }
    finish(state, elements.size(), served);
}

/// Inserts numbers shuffled within windows, and pulls whatever each one frees. The order is too
/// long for a branch predictor to learn.
void frag_list(benchmark::State& state, const Library& library) {
    const std::size_t window = state.range(0);
    const auto order = shuffled(65536, window);
    std::vector<ucs_frag_list_elem_t> elements(window);
    const auto element_of = [&](std::size_t number) { return &elements[number & (window - 1)]; };

    frag_library = &library;
    ucs_frag_list_t list;
    library.frag_list_init(65535, &list, -1);

    std::size_t delivered = 0;
    while (state.KeepRunning()) {
        for (const unsigned number : order) {
            const auto placing = ucs_frag_list_insert(&list, element_of(number), number);
            delivered += placing <= UCS_FRAG_LIST_INSERT_FIRST ? 1 : 0;
            if (placing == UCS_FRAG_LIST_INSERT_FIRST) {
                while (ucs_frag_list_pull(&list) == element_of(delivered)) {
                    ++delivered;
                }
            }
        }
    }
    finish(state, order.size(), delivered);
}

/// Numbers and files a connection to each peer, then takes them all out in another order. Each of
/// the three calls is an item.
void conn_match(benchmark::State& state, const Library& library) {
    struct Connection : ucs_conn_match_elem_t {
        std::array<std::uint64_t, 3> address;
        ucs_conn_sn_t number;
    };
    std::vector<Connection> connections(state.range(0));
    std::mt19937_64 random(1);
    for (Connection& connection : connections) {
        connection.address = {0x80fe, random(), random() % 4096};
    }
    const auto order = shuffled(connections.size(), connections.size());

    const ucs_conn_match_ops_t ops{
        [](auto* elem) -> const void* { return &static_cast<const Connection*>(elem)->address; },
        [](auto* elem) { return static_cast<const Connection*>(elem)->number; },
        [](auto*, auto*, char*, std::size_t) { return "peer"; }, nullptr};
    ucs_conn_match_ctx_t match;
    library.conn_match_init(&match, sizeof(Connection::address), UCS_CONN_MATCH_SN_MAX, &ops);

    std::size_t matched = 0;
    const auto round = [&] {
        for (Connection& made : connections) {
            made.number = library.conn_match_get_next_sn(&match, &made.address);
            library.conn_match_insert(&match, &made.address, made.number, &made,
                                      UCS_CONN_MATCH_QUEUE_EXP);
        }
        for (const unsigned index : order) {
            Connection& wanted = connections[index];
            matched += library.conn_match_get_elem(&match, &wanted.address, wanted.number,
                                                   UCS_CONN_MATCH_QUEUE_ANY, 1) == &wanted;
        }
    };
    round();  // The table reaches its size.
    matched = 0;
    while (state.KeepRunning()) {
        round();
    }
    library.conn_match_cleanup(&match);
    finish(state, 3 * connections.size(), 3 * matched);
}

void add_rows(const Library& library) {
    const auto add = [&](const char* row, auto function) {
        return benchmark::RegisterBenchmark(row, function, library);
    };
    add("arbiter", arbiter<false>)->Args({1, 64})->Args({16, 4})->Args({1024, 1});
    add("arbiter_scattered", arbiter<true>)->Args({65536, 4});
    if (library.conn_match_init != nullptr) {
        add("conn_match", conn_match)->Arg(16)->Arg(1000)->Arg(100'000);
    }
    if (library.frag_list_init != nullptr) {
        add("frag_list", frag_list)->Arg(8)->Arg(64)->Arg(1024)->Arg(4096);
    }
}

}  // namespace

ucs_frag_list_ooo_type_t ucs_frag_list_insert_slow(ucs_frag_list_t* head,
                                                   ucs_frag_list_elem_t* elem,
                                                   ucs_frag_list_sn_t sn) {
    return frag_library->frag_list_insert_slow(head, elem, sn);
}

ucs_frag_list_elem_t* ucshim_frag_list_pull_slow(ucs_frag_list_t* head, int force) {
    return frag_library->frag_list_pull_slow(head, force);
}

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (argc != 2) {
        throw std::runtime_error("usage: bench_containers LIBRARY [--benchmark_...]");
    }
    add_rows(Library(argv[1]));
    benchmark::RunSpecifiedBenchmarks();
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
