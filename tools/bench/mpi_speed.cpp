// Measures an MPI. The kinds of work:
//   latency    a ping-pong between ranks 0 and 1
//   rate       windows of 64 non-blocking sends from rank 0 to 1, each answered by an empty message
//   mixed      the same with random sizes, from 0 to the one given
//   blocking   the same with blocking sends and receives
//   both       windows in both directions at once; messages of both count
//   allreduce, alltoall   among all ranks
//   held       the 99th percentile, in microseconds, of how late a burst's last message arrives
//              when its sender computes and makes no further call; the ranks must share a clock
#include <mpi.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>

#include "sample.hpp"

namespace {

class Traffic {
public:
    explicit Traffic(std::size_t size) : size_(static_cast<int>(size)) {
        // Very large messages get a shorter window, so that one still fits in a sample.
        constexpr std::size_t most_window_bytes = 64 << 20;
        window_ = static_cast<int>(
            std::clamp<std::size_t>(most_window_bytes / std::max(size, 1UL), 1, max_window));
        int ranks = 0;
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        out_.assign(size * ranks + 1, 1);
        in_.assign(out_.size(), 0);
    }

    // Each does one step and returns how many operations that was.

    int latency() {
        if (rank_ == 0) {
            send(size_);
            receive(size_);
        } else if (rank_ == 1) {
            receive(size_);
            send(size_);
        }
        return 1;
    }

    int rate() {
        exchange_window(rank_ == 0, rank_ == 1);
        return acknowledge();
    }

    int mixed() {
        exchange_window(rank_ == 0, rank_ == 1, true);
        return acknowledge();
    }

    int blocking() {
        for (int index = 0; index < window_ && rank_ < 2; ++index) {
            rank_ == 0 ? send(size_) : receive(size_);
        }
        return acknowledge();
    }

    int both() {
        exchange_window(rank_ < 2, rank_ < 2);
        return 2 * window_;
    }

    int allreduce() {
        MPI_Allreduce(out_.data(), in_.data(), size_ / 4, MPI_INT32_T, MPI_SUM, MPI_COMM_WORLD);
        return 1;
    }

    int alltoall() {
        MPI_Alltoall(out_.data(), size_, MPI_BYTE, in_.data(), size_, MPI_BYTE, MPI_COMM_WORLD);
        return 1;
    }

    /// One burst. Returns, on rank 0, the seconds from its start to the arrival of its end.
    double held(int burst, double computing_seconds) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = bench::now();
        if (rank_ == 0) {
            for (int index = 0; index < burst; ++index) {
                MPI_Isend(out_.data(), size_, MPI_BYTE, peer(), 0, MPI_COMM_WORLD,
                          &requests_[index]);
            }
            while (bench::now() < start + computing_seconds) {
            }
            MPI_Waitall(burst, requests_.data(), statuses_.data());
        }
        for (int index = 0; rank_ == 1 && index < burst; ++index) {
            receive(size_);
        }
        double end = bench::now();
        MPI_Bcast(&end, 1, MPI_DOUBLE, 1, MPI_COMM_WORLD);
        return end - start;
    }

private:
    static constexpr int max_window = 64;

    int peer() const { return 1 - rank_; }
    void send(int size) { MPI_Send(out_.data(), size, MPI_BYTE, peer(), 0, MPI_COMM_WORLD); }
    void receive(int size) {
        MPI_Recv(in_.data(), size, MPI_BYTE, peer(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }

    /// As in the OSU benchmarks, a window's messages share one buffer.
    void exchange_window(bool sends, bool receives, bool mixes_sizes = false) {
        int count = 0;
        for (int index = 0; receives && index < window_; ++index) {
            MPI_Irecv(in_.data(), size_, MPI_BYTE, peer(), 0, MPI_COMM_WORLD, &requests_[count++]);
        }
        for (int index = 0; sends && index < window_; ++index) {
            const int size = mixes_sizes ? static_cast<int>(random_() % (size_ + 1)) : size_;
            MPI_Isend(out_.data(), size, MPI_BYTE, peer(), 0, MPI_COMM_WORLD, &requests_[count++]);
        }
        MPI_Waitall(count, requests_.data(), statuses_.data());
    }

    int acknowledge() {
        if (rank_ < 2) {
            rank_ == 0 ? receive(0) : send(0);
        }
        return window_;
    }

    int size_;
    int window_;
    int rank_ = 0;
    std::minstd_rand random_;
    std::vector<char> out_;
    std::vector<char> in_;
    std::array<MPI_Request, 2 * max_window> requests_{};
    std::array<MPI_Status, 2 * max_window> statuses_{};
};

using Step = int (Traffic::*)();

Step find_step(const std::string& kind) {
    const std::map<std::string, Step> steps{
        {"latency", &Traffic::latency},  {"rate", &Traffic::rate},
        {"mixed", &Traffic::mixed},      {"blocking", &Traffic::blocking},
        {"both", &Traffic::both},        {"allreduce", &Traffic::allreduce},
        {"alltoall", &Traffic::alltoall}};
    if (!steps.contains(kind)) {
        bench::refuse(kind);
    }
    return steps.at(kind);
}

/// Operations a second, until rank 0's time is up.
double sample(Traffic& traffic, Step step, double seconds) {
    int operations_per_step = 0;
    const double steps = bench::steps_per_second(
        seconds, [&] { operations_per_step = (traffic.*step)(); },
        [](long batch) {
            MPI_Bcast(&batch, 1, MPI_LONG, 0, MPI_COMM_WORLD);
            return batch;
        });
    return steps * operations_per_step;
}

double held_microseconds(Traffic& traffic) {
    std::array<double, 300> delays{};
    for (std::size_t index = 0; index < delays.size(); ++index) {
        // Uneven, so that no burst's end can be foreseen, and they fall on every phase of any
        // timer.
        delays[index] = traffic.held(static_cast<int>(7 + index % 3),
                                     2e-3 + 37e-6 * static_cast<double>(index % 29));
    }
    std::ranges::sort(delays);
    return delays[delays.size() * 99 / 100 - 1] * 1e6;
}

double measure(const bench::Plan& plan, const bench::Work& work) {
    Traffic traffic(work.size);
    if (work.kind == "held") {
        return held_microseconds(traffic);
    }
    const Step step = find_step(work.kind);
    MPI_Barrier(MPI_COMM_WORLD);
    sample(traffic, step, plan.warm_up_seconds());
    return sample(traffic, step, plan.seconds);
}

}  // namespace

int main(int argc, char** argv) {
    const bench::Plan plan(argc, argv);
    MPI_Init(nullptr, nullptr);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (const bench::Work& work : plan.works) {
        const double figure = measure(plan, work);
        if (rank == 0) {
            bench::report(work, figure);
        }
    }
    if (rank == 0) {
        bench::report_done();
    }
    MPI_Finalize();
}
