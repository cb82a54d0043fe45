#pragma once

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The command line and the output that the speed programs share:
///
///     PROGRAM SECONDS KIND:BYTES...
///
/// measures each work for that long, prints `result KIND:BYTES FIGURE` for each, and then `done`.
namespace bench {

struct Work {
    std::string kind;
    std::size_t size;
};

[[noreturn]] inline void die(const std::string& problem) {
    std::fprintf(stderr, "%s\n", problem.c_str());
    std::exit(2);
}

[[noreturn]] inline void refuse(std::string_view argument) {
    die("bad argument '" + std::string(argument) + "'; the program's source opens with its usage");
}

template <class Number>
Number parse_number(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end()) {
        refuse(text);
    }
    return number;
}

struct Plan {
    Plan(int argc, char** argv) : seconds(parse_number<double>(argc > 1 ? argv[1] : "")) {
        for (const std::string_view text : std::span(argv + 2, argv + argc)) {
            const std::size_t colon = text.find(':');
            works.push_back({std::string(text.substr(0, colon)),
                             parse_number<std::size_t>(text.substr(colon + 1))});
        }
    }

    /// Long enough to connect, open congestion windows and take every buffer's page faults.
    double warm_up_seconds() const { return seconds; }

    double seconds;
    std::vector<Work> works;
};

inline double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

/// Steps in growing batches until the time is up. `agree` turns this process's idea of the next
/// batch into the one that all take.
template <class Step, class Agree>
double steps_per_second(double seconds, Step step, Agree agree) {
    double elapsed = 0;
    double steps = 0;
    for (long batch = 1; batch > 0;) {
        const double start = now();
        for (long index = 0; index < batch; ++index) {
            step();
        }
        elapsed += now() - start;
        steps += static_cast<double>(batch);
        batch = agree(static_cast<long>(steps * std::min(seconds / elapsed - 1, 1.0)));
    }
    return steps / elapsed;
}

/// The figure of `latency` is round trips a second, and is given as half of one in microseconds.
inline void report(const Work& work, double figure) {
    std::printf("result %s:%zu %.6g\n", work.kind.c_str(), work.size,
                work.kind == "latency" ? 1e6 / figure / 2 : figure);
}

inline void report_done() {
    std::puts("done");
    std::fflush(stdout);
}

}  // namespace bench
