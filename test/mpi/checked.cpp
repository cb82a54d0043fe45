#include "checked.hpp"

#include <getopt.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string_view>

namespace checked {
namespace {

constexpr auto usage =
    "usage: checked [--max-size BYTES] [--rounds N] [--soak SECONDS] [PART...]\n"
    "Parts are p2p, collectives, one-sided and threads; the default is the first three.\n"
    "A soak repeats them, and fails if memory grows after its first half.\n";

struct Part {
    std::string_view name;
    void (*run)(const Round&);
};

constexpr std::array<Part, 4> all_parts{{{"p2p", point_to_point},
                                         {"collectives", collectives},
                                         {"one-sided", one_sided},
                                         {"threads", threads}}};

struct Options {
    std::size_t max_size = 16 << 20;
    std::size_t rounds = 1;
    std::size_t soak_seconds = 0;
    std::vector<Part> parts;
};

[[noreturn]] void refuse(const char* argument) {
    std::fprintf(stderr, "checked: bad argument '%s'\n%s", argument, usage);
    std::exit(2);
}

Options parse(int argc, char** argv) {
    Options options;
    const std::array<option, 4> names{{{"max-size", required_argument},
                                       {"rounds", required_argument},
                                       {"soak", required_argument}}};
    const std::array values{&options.max_size, &options.rounds, &options.soak_seconds};
    for (int index = 0, found = 0;
         (found = getopt_long(argc, argv, "", names.data(), &index)) != -1;) {
        if (found != 0) {
            refuse(argv[optind - 1]);
        }
        const std::string_view text = optarg;
        const auto [end, error] = std::from_chars(text.begin(), text.end(), *values.at(index));
        if (error != std::errc() || end != text.end()) {
            refuse(optarg);
        }
    }
    for (int index = optind; index < argc; ++index) {
        const auto* part = std::ranges::find(all_parts, std::string_view(argv[index]), &Part::name);
        if (part == all_parts.end()) {
            refuse(argv[index]);
        }
        options.parts.push_back(*part);
    }
    if (options.parts.empty()) {
        options.parts.assign(all_parts.begin(), all_parts.end() - 1);
    }
    return options;
}

void run_round(const Options& options, Round& round) {
    for (const Part& part : options.parts) {
        part.run(round);
    }
    ++round.number;
}

long resident_kib() {
    long size = 0;
    long resident = 0;
    std::ifstream("/proc/self/statm") >> size >> resident;
    return resident * (getpagesize() / 1024);
}

void soak(const Options& options, Round& round) {
    constexpr long reports = 10;
    // Pools and the allocator's caches still creep towards their high-water marks.
    constexpr long allowed_growth_kib = 8 << 10;

    const double start = MPI_Wtime();
    long first_half_kib = 0;
    for (long report = 1; report <= reports; ++report) {
        // The largest of each among the ranks, so that all of them decide alike.
        struct {
            long milliseconds;
            long kib;
        } now{};
        do {
            run_round(options, round);
            now = {static_cast<long>((MPI_Wtime() - start) * 1000), resident_kib()};
            MPI_Allreduce(MPI_IN_PLACE, &now, 2, MPI_LONG, MPI_MAX, round.comm);
            if (report <= reports / 2) {
                first_half_kib = std::max(first_half_kib, now.kib);
            }
        } while (now.milliseconds * reports < long(options.soak_seconds) * 1000 * report);
        if (round.rank == 0) {
            std::printf("checked: seconds=%ld rounds=%u resident_kib=%ld\n",
                        now.milliseconds / 1000, round.number, now.kib);
        }
        require(now.kib <= first_half_kib + allowed_growth_kib, "memory stays flat");
    }
}

void run(const Options& options) {
    const bool has_threads =
        std::ranges::find(options.parts, &threads, &Part::run) != options.parts.end();
    const int wanted = has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, wanted, &provided);
    require(provided >= wanted, "MPI_THREAD_MULTIPLE is available");

    Round round{.comm = MPI_COMM_WORLD, .max_size = options.max_size};
    MPI_Comm_rank(round.comm, &round.rank);
    MPI_Comm_size(round.comm, &round.ranks);
    require(round.ranks >= 2, "there are at least two ranks");

    if (options.soak_seconds > 0) {
        soak(options, round);
    }
    while (round.number < options.rounds) {
        run_round(options, round);
    }
    MPI_Barrier(round.comm);
    if (round.rank == 0) {
        std::printf("checked: passed ranks=%d rounds=%u\n", round.ranks, round.number);
    }

    const auto start = std::chrono::steady_clock::now();
    MPI_Finalize();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    std::printf("checked: finalize_seconds=%.3f\n", took.count());
}

}  // namespace
}  // namespace checked

int main(int argc, char** argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    checked::run(checked::parse(argc, argv));
}
