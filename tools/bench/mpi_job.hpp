#pragma once

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <numeric>

#include "parameters.hpp"

namespace bench {

/// Times, in seconds.
class Samples {
public:
    void add(double seconds) { values_.push_back(seconds); }
    std::size_t size() const { return values_.size(); }

    double mean() const {
        return std::accumulate(values_.begin(), values_.end(), 0.0) / static_cast<double>(size());
    }

    /// By nearest rank, so with under 100 samples the 99th is the largest.
    double percentile(std::size_t percent) {
        std::ranges::sort(values_);
        return values_.at((size() * percent + 99) / 100 - 1);
    }

private:
    std::vector<double> values_;
};

/// One rank's view of an MPI job. All ranks are on one machine, and so share a clock.
class Job {
public:
    explicit Job(const Parameters& given) : parameters(given), is_crowded_(given.count("crowded")) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }

    // As in the OSU benchmarks, messages share one buffer each way. They complete in `wait`.

    void send(int to, int bytes, int tag = 0) { pending_.push_back(start_send(to, bytes, tag)); }
    void receive(int from, int tag = 0) { pending_.push_back(start_receive(from, tag)); }

    MPI_Request start_send(int to, int bytes, int tag) {
        MPI_Request request{};
        MPI_Isend(out_.data(), bytes, MPI_BYTE, to, tag, MPI_COMM_WORLD, &request);
        return request;
    }

    MPI_Request start_receive(int from, int tag) {
        MPI_Request request{};
        MPI_Irecv(in_.data(), size, MPI_BYTE, from, tag, MPI_COMM_WORLD, &request);
        return request;
    }

    /// Returns the first request's status.
    MPI_Status wait() {
        const int count = static_cast<int>(pending_.size());
        statuses_.resize(pending_.size() + 1);
        if (!is_crowded_) {
            MPI_Waitall(count, pending_.data(), statuses_.data());
        }
        for (int is_done = 0; is_crowded_ && is_done == 0;) {
            MPI_Testall(count, pending_.data(), &is_done, statuses_.data());
            if (is_done == 0) {
                relax();
            }
        }
        pending_.clear();
        return statuses_.front();
    }

    /// MPICH never yields, so ranks that outnumber the cores would measure only time slices.
    void relax() const {
        if (is_crowded_) {
            sched_yield();
        }
    }

    /// Everyone gets the largest value, and no one goes on before all have come.
    double largest(double value) {
        MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD,
                       &pending_.emplace_back());
        wait();
        return value;
    }

    /// Makes no MPI call. It counts CPU time, so that waiting for a core is not work done.
    void compute() const {
        if (compute_seconds_ > 0) {
            const double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + compute_seconds_;
            while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end) {
            }
        }
    }

    /// Steps a second, after a warm-up. Rank 0 decides how many all take.
    template <class Step>
    double pace_of(Step step) {
        const auto agree = [this](long batch) {
            return static_cast<long>(largest(rank == 0 ? static_cast<double>(batch) : 0));
        };
        step();  // connects
        largest(0);
        steps_per_second(warm_up_seconds(), step, agree);
        return steps_per_second(seconds, step, agree);
    }

    double warm_up_seconds() const { return seconds / 2; }

    void report(const char* name, double figure) const {
        if (rank == 0) {
            bench::report(name, figure);
        }
    }

    const Parameters& parameters;
    const double seconds = parameters.number("seconds");
    /// Of the largest message.
    const int size = parameters.count("size");
    int rank = 0;
    int ranks = 0;

private:
    bool is_crowded_;
    double compute_seconds_ = 1e-6 * parameters.number("compute_us");
    std::vector<char> out_ = std::vector<char>(size + 1, 1);
    std::vector<char> in_ = std::vector<char>(size + 1);
    std::vector<MPI_Request> pending_;
    std::vector<MPI_Status> statuses_;
};

}  // namespace bench
