// Plays random schedules: `simulate COUNT [FIRST_SEED]`. With a count of 1 it prints every step.

#include <fmt/format.h>

#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <cctype>
#include <exception>

#include "protocol/schedule.hpp"

namespace {

constexpr unsigned max_failures = 10;

bool parse(const char* text, std::uint64_t& number) {
    return std::isdigit(static_cast<unsigned char>(*text)) != 0 &&
           boost::conversion::try_lexical_convert(text, number);
}

}  // namespace

int main(int argc, char** argv) try {
    std::uint64_t count = 0;
    std::uint64_t first = 0;
    if (argc < 2 || argc > 3 || !parse(argv[1], count) || count == 0 ||
        (argc == 3 && !parse(argv[2], first))) {
        fmt::print(stderr, "usage: simulate COUNT [FIRST_SEED]\n");
        return 2;
    }
    ucshim::simulation::Totals totals;
    std::uint64_t played = 0;
    unsigned failures = 0;
    for (; played < count && failures < max_failures; ++played) {
        try {
            play_schedule(first + played, count == 1, totals);
        } catch (const std::exception& violation) {
            fmt::print("{}; replay with `simulate 1 {}`\n", violation.what(), first + played);
            std::fflush(stdout);
            ++failures;
        }
    }
    fmt::print(
        "{} seeds from {}, {} failed: {} messages in {} packets; {} connections ended in an "
        "error; {} moves to another path; trace digest {:016x}\n",
        played, first, failures, totals.messages, totals.packets, totals.failed_connections,
        totals.moves, totals.digest);
    return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
