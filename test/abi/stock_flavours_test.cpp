// The container shims under each build of stock UCX. They are linked in here, so that a test can
// say which UCX is loaded; stock libucs stands behind them.

#include <sys/prctl.h>
#include <sys/wait.h>
#include <ucs/datastruct/arbiter.h>
#include <ucs/datastruct/conn_match.h>
#include <ucs/datastruct/frag_list.h>
#include <unistd.h>

#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <cstring>

#include "containers.hpp"

namespace ucshim {
namespace {

using Catch::Contains;
using Catch::StartsWith;

class AssumedUcx : public stock::Ucx {
public:
    explicit AssumedUcx(stock::Support assumed = stock::Support::supported) {
        support = assumed;
        stock::detected = this;
        abi::containers.is_ours = false;
        abi::matching.is_ours = false;
    }
    ~AssumedUcx() { stock::detected = nullptr; }
};

/// A struct with marked bytes behind it.
template <class Struct>
struct Fenced {
    Fenced() { std::memset(static_cast<void*>(this), mark, sizeof *this); }
    bool intact() const { return std::ranges::count(fence, mark) == std::ssize(fence); }

    static constexpr char mark = 0x5a;
    Struct value;
    std::array<char, 16> fence;
};

std::string dump_of(ucs_arbiter_t& arbiter) {
    std::string text(1 << 16, '\0');
    FILE* const stream = fmemopen(text.data(), text.size(), "w");
    ucs_arbiter_dump(&arbiter, stream);
    std::fclose(stream);
    return text.substr(0, text.find('\0'));
}

bool aborts(auto mistake) {
    const pid_t child = fork();
    if (child == 0) {
        std::signal(SIGABRT, SIG_DFL);
        prctl(PR_SET_DUMPABLE, 0);
        mistake();
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

struct Match {
    Match() {
        const ucs_conn_match_ops_t ops{
            [](auto*) -> const void* { return "peer"; }, [](auto*) { return ucs_conn_sn_t{0}; },
            [](auto*, auto*, char*, std::size_t) { return "peer"; }, nullptr};
        ucs_conn_match_init(&context, 4, UCS_CONN_MATCH_SN_MAX, &ops);
    }
    ~Match() { ucs_conn_match_cleanup(&context); }

    ucs_conn_match_ctx_t context;
};

TEST_CASE("A group's bytes past the first 8, which only assert builds have, are left alone") {
    const AssumedUcx ucx;
    ucs_arbiter_t arbiter;
    Fenced<ucs_arbiter_group_t> group;
    ucs_arbiter_elem_t element{};
    ucs_arbiter_init(&arbiter);
    ucs_arbiter_group_init(&group.value);
    ucs_arbiter_group_push_elem(&group.value, &element);
    ucs_arbiter_group_schedule(&arbiter, &group.value);
    ucs_arbiter_dispatch(
        &arbiter, 1, [](auto...) { return UCS_ARBITER_CB_RESULT_REMOVE_ELEM; }, nullptr);
    CHECK(ucs_arbiter_group_is_empty(&group.value));
    CHECK(group.intact());
}

TEST_CASE("A list gets a null statistics node only if stock's code will read one") {
    AssumedUcx ucx;
    ucx.has_stats = GENERATE(false, true);
    Fenced<ucs_frag_list_t> list;

    ucs_frag_list_init(7, &list.value, -1);
    CHECK(list.intact());

    (ucs_frag_list_init)(7, &list.value, -1);  // The symbol that stock calls, not our macro.
    if (ucx.has_stats) {
        CHECK(std::string(list.fence.data(), 10) == std::string("\0\0\0\0\0\0\0\0\7\0", 10));
    } else {
        CHECK(list.intact());
    }
}

TEST_CASE("`force` is heeded from a UCX that passes it, and always from our own header") {
    AssumedUcx ucx;
    ucx.release.passes_force = GENERATE(false, true);
    ucs_frag_list_t list;
    std::array<ucs_frag_list_elem_t, 2> elements;
    ucs_frag_list_init(0, &list, -1);
    ucs_frag_list_insert(&list, &elements[0], 3);
    ucs_frag_list_insert(&list, &elements[1], 5);

    CHECK(ucs_frag_list_pull(&list) == nullptr);
    CHECK(ucs_frag_list_remove(&list, 1) == &elements[0]);
    CHECK(ucs_frag_list_pull_slow(&list, 0) == nullptr);
    CHECK(ucs_frag_list_pull_slow(&list, 1) == (ucx.release.passes_force ? &elements[1] : nullptr));
}

TEST_CASE("Each family is stock's own under an unsupported UCX, and only then") {
    const bool stock = GENERATE(false, true);
    const AssumedUcx ucx(stock ? stock::Support::unsupported : stock::Support::supported);

    ucs_arbiter_t arbiter;
    ucs_arbiter_init(&arbiter);
    CHECK_THAT(dump_of(arbiter), StartsWith(stock ? "-------" : "arbiter"));

    // Stock fails to join runs across the wrap.
    ucs_frag_list_t list;
    std::array<ucs_frag_list_elem_t, 3> elements;
    ucs_frag_list_init(65532, &list, -1);
    ucs_frag_list_insert(&list, &elements[0], 65534);
    ucs_frag_list_insert(&list, &elements[1], 0);
    ucs_frag_list_insert(&list, &elements[2], 65535);
    CHECK(list.list_count == (stock ? 2 : 1));

    // Stock's table counts its peers in its second 32-bit word.
    Match match;
    CHECK(ucs_conn_match_get_next_sn(&match.context, "peer") == 0);
    CHECK((reinterpret_cast<std::uintptr_t>(match.context.hash[0]) >> 32 == 1) == stock);
}

TEST_CASE("A dump has a line for each of the first 101 groups") {
    const AssumedUcx ucx;
    ucs_arbiter_t arbiter;
    ucs_arbiter_init(&arbiter);
    CHECK_THAT(dump_of(arbiter), Contains("empty"));

    std::vector<std::pair<ucs_arbiter_group_t, ucs_arbiter_elem_t>> groups(102);
    for (auto& [group, element] : groups) {
        ucs_arbiter_group_push_elem(&group, &element);
        ucs_arbiter_group_schedule(&arbiter, &group);
    }
    const std::string dump = dump_of(arbiter);
    CHECK_THAT(dump, Contains(fmt::format("{}\n  and more\n", fmt::ptr(&groups[100].second))));
    CHECK(std::ranges::count(dump, '\n') == 103);
}

TEST_CASE("Without a purge callback, cleanup does not touch the elements that are left") {
    const AssumedUcx ucx;
    Fenced<ucs_conn_match_elem_t> element;
    {
        Match match;
        ucs_conn_match_insert(&match.context, "peer", 0, &element.value, UCS_CONN_MATCH_QUEUE_EXP);
        element.value = {};  // Following these links would crash.
    }
    CHECK(element.intact());
}

TEST_CASE("Mistakes that would corrupt memory end the process instead") {
    const AssumedUcx ucx;
    ucs_arbiter_t arbiter;
    ucs_arbiter_group_t group;
    ucs_arbiter_elem_t element{};
    ucs_arbiter_init(&arbiter);
    ucs_arbiter_group_init(&group);
    ucs_arbiter_group_push_elem(&group, &element);
    CHECK_FALSE(aborts([&] { ucs_arbiter_cleanup(&arbiter); }));
    ucs_arbiter_group_schedule(&arbiter, &group);
    CHECK(aborts([&] { ucs_arbiter_cleanup(&arbiter); }));
    CHECK(aborts([&] { ucs_arbiter_group_cleanup(&group); }));

    Match match;
    ucs_conn_match_elem_t connection;
    CHECK(aborts([&] {
        ucs_conn_match_insert(&match.context, "peer", 0, &connection, UCS_CONN_MATCH_QUEUE_ANY);
    }));
    CHECK(aborts([&] {
        ucs_conn_match_remove_elem(&match.context, &connection, UCS_CONN_MATCH_QUEUE_EXP);
    }));
}

}  // namespace
}  // namespace ucshim
