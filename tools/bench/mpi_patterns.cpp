// Runs one pattern of communication and computing on an MPI (see parameters.hpp). All need
// seconds, size, compute_us and crowded; each function below names what else it needs.
#include <array>
#include <cmath>
#include <random>

#include "mpi_streams.hpp"

namespace bench {
namespace {

/// Ranks 1 to `senders` stream to rank 0.
void converge(Job& job, Meter& meter, int senders) {
    if (job.rank == 0) {
        std::deque<Stream> streams;
        for (int sender = 1; sender <= senders; ++sender) {
            streams.emplace_back(job, meter, Stream::End::receiver, sender);
        }
        while (std::ranges::count_if(streams, &Stream::advance) != 0) {
            job.relax();
        }
    } else if (job.rank <= senders) {
        Stream(job, meter, Stream::End::sender, 0).finish();
    }
    job.report("mbit", meter.mbit_per_second());
}

/// All others stream to rank 0. Needs window.
void stream(Job& job) {
    Meter meter(job);
    converge(job, meter, job.ranks - 1);
}

/// The same, but the last rank sends a plain TCP flow. Needs window, and rank 0's address.
void beside_tcp(Job& job) {
    TcpFlow flow(job);
    Meter meter(job);
    Meter flows_meter = meter;
    std::thread receiver([&] {
        if (job.rank == 0) {
            flow.receive(flows_meter);
        }
    });
    if (job.rank == job.ranks - 1) {
        flow.send();
    }
    converge(job, meter, job.ranks - 2);
    receiver.join();
    job.report("flow_mbit", flows_meter.mbit_per_second());
}

// In the next two patterns, rank 0 asks and others answer until it tells them to stop.
constexpr int question_tag = 2;
constexpr int stop_tag = 3;

void answer_until_stopped(Job& job, int bytes) {
    for (;;) {
        job.receive(0, MPI_ANY_TAG);
        if (job.wait().MPI_TAG == stop_tag) {
            return;
        }
        job.send(0, bytes);
        job.wait();
    }
}

/// 8-byte round trips between ranks 0 and 1, while 0 streams to 2. Needs window.
void ping_beside_bulk(Job& job) {
    constexpr int ping_bytes = 8;
    Meter meter(job);
    if (job.rank == 0) {
        Stream bulk(job, meter, Stream::End::sender, 2);
        Samples trips;
        while (!meter.is_over() || trips.size() == 0) {
            const double start = now();
            MPI_Request answer = job.start_receive(1, 0);
            job.send(1, ping_bytes, question_tag);
            for (int has_come = 0; has_come == 0; job.relax()) {
                bulk.advance();
                MPI_Test(&answer, &has_come, MPI_STATUS_IGNORE);
            }
            job.wait();
            if (meter.has_started()) {
                trips.add(now() - start);
            }
        }
        job.report("round_trip_ms", 1e3 * trips.mean());
        job.send(1, 0, stop_tag);
        bulk.finish();
    } else if (job.rank == 1) {
        answer_until_stopped(job, ping_bytes);
    } else if (job.rank == 2) {
        Stream(job, meter, Stream::End::receiver, 0).finish();
    }
    job.report("mbit", job.largest(meter.mbit_per_second()));
}

/// In each round, rank 0 asks all others for `size` bytes at once.
void incast(Job& job) {
    const auto tell_all = [&](int tag) {
        for (int sender = 1; sender < job.ranks; ++sender) {
            job.send(sender, 0, tag);
        }
    };
    const auto round = [&] {
        const double start = now();
        for (int sender = 1; sender < job.ranks; ++sender) {
            job.receive(sender);
        }
        tell_all(question_tag);
        job.wait();
        return now() - start;
    };
    if (job.rank != 0) {
        return answer_until_stopped(job, job.size);
    }
    round();  // connects
    for (double spent = 0; spent < job.warm_up_seconds();) {
        spent += round();
    }
    Samples rounds;
    for (const double end = now() + job.seconds; rounds.size() == 0 || now() < end;) {
        rounds.add(round());
    }
    tell_all(stop_tag);
    job.report("mean_ms", 1e3 * rounds.mean());
    job.report("p99_ms", 1e3 * rounds.percentile(99));
}

/// How long `count` messages take to arrive, when their sender computes after posting them.
void send_then_compute(Job& job) {
    const auto round = [&] {
        const double start = job.largest(now());
        for (int index = 0; index < job.parameters.count("count") && job.rank < 2; ++index) {
            job.rank == 0 ? job.send(1, job.size) : job.receive(0);
        }
        if (job.rank == 0) {
            job.compute();
        }
        job.wait();
        return job.largest(job.rank == 1 ? now() - start : 0);
    };
    round();  // connects
    Samples arrivals;
    const double end = now() + job.seconds;
    do {
        arrivals.add(round());
    } while (job.largest(now() - end) < 0);
    job.report("arrival_ms", 1e3 * arrivals.percentile(50));
}

/// Ranks 0 and 1 take turns to send a burst, and both compute after each. A burst has least_count
/// to `count` messages, and each has least_size to `size` bytes, at random.
void bursts(Job& job) {
    const int least_count = job.parameters.count("least_count");
    const int least_size = job.parameters.count("least_size");
    const int most_count = job.parameters.count("count");
    if (least_count < 1 || least_count > most_count || least_size > job.size) {
        die("bursts needs 1 <= least_count <= count, and least_size <= size");
    }
    std::uniform_int_distribution counts(least_count, most_count);
    std::uniform_int_distribution sizes(least_size, job.size);
    std::minstd_rand random;  // Both ranks draw the same numbers.
    const auto burst = [&](int sender) {
        for (int left = counts(random); left > 0 && job.rank < 2; --left) {
            const int size = sizes(random);
            job.rank == sender ? job.send(1 - sender, size) : job.receive(sender);
        }
        if (job.rank != sender) {
            job.wait();
        }
        job.compute();
        job.wait();
    };
    job.report("bursts", 2 * job.pace_of([&] {
        burst(0);
        burst(1);
    }));
}

/// A step exchanges a cube's halo on a periodic 3D grid, then computes. `size` is a face. Needs
/// neighbours: 6 for the faces, or 26 with the edges and corners.
void halo(Job& job) {
    std::array<int, 3> shape{};
    MPI_Dims_create(job.ranks, 3, shape.data());
    const int edge = std::min(job.size, 8 * static_cast<int>(std::sqrt(job.size / 8)));
    const std::array bytes_by_axes{0, job.size, edge, std::min(job.size, 8)};
    const int wanted = job.parameters.count("neighbours");
    if (wanted != 6 && wanted != 26) {
        die("a halo has 6 or 26 neighbours");
    }
    const int most_axes = wanted == 6 ? 1 : 3;

    // Directions are numbered in base 3, so `direction` and 26 - `direction` are opposite.
    constexpr int directions = 27;
    struct Neighbour {
        int direction;
        int rank;
        int bytes;
    };
    std::vector<Neighbour> neighbours;
    for (int direction = 0; direction < directions; ++direction) {
        int rank = 0;
        int axes = 0;
        for (int digits = direction, stride = 1; const int length : shape) {
            const int step = digits % 3 - 1;
            rank += (job.rank / stride + step + length) % length * stride;
            axes += std::abs(step);
            digits /= 3;
            stride *= length;
        }
        if (axes != 0 && axes <= most_axes) {
            neighbours.push_back({direction, rank, bytes_by_axes.at(axes)});
        }
    }
    job.report("steps", job.pace_of([&] {
        for (const Neighbour& neighbour : neighbours) {
            job.receive(neighbour.rank, directions - 1 - neighbour.direction);
        }
        for (const Neighbour& neighbour : neighbours) {
            job.send(neighbour.rank, neighbour.bytes, neighbour.direction);
        }
        job.wait();
        job.compute();
    }));
}

/// As in Sweep3D: on a 2D grid, a rank waits for two neighbours, computes, and feeds the other two.
/// A sweep is `count` such blocks. Sweeps cross the grid and come back in turn.
void wavefront(Job& job) {
    std::array<int, 2> shape{};
    MPI_Dims_create(job.ranks, 2, shape.data());
    const int blocks = job.parameters.count("count");
    const auto neighbours = [&](int step) {
        const auto [rows, columns] = shape;
        const auto is_inside = [&](int place, int length) {
            return place + step >= 0 && place + step < length;
        };
        return std::array{
            is_inside(job.rank % columns, columns) ? job.rank + step : MPI_PROC_NULL,
            is_inside(job.rank / columns, rows) ? job.rank + step * columns : MPI_PROC_NULL};
    };
    const auto sweep = [&](int step) {
        for (int block = 0; block < blocks; ++block) {
            for (const int upstream : neighbours(-step)) {
                job.receive(upstream);
            }
            job.wait();
            job.compute();
            for (const int downstream : neighbours(step)) {
                job.send(downstream, job.size);
            }
            job.wait();
        }
    };
    job.report("sweeps", 2 * job.pace_of([&] {
        sweep(1);
        sweep(-1);
    }));
}

/// Rank 0's access to `size` bytes of rank 1. Every rank must make one at the same point.
class Window {
public:
    explicit Window(int size) : size_(size), data_(size) {
        void* memory = nullptr;
        MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &handle_);
        MPI_Win_lock_all(0, handle_);
    }
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window() {
        MPI_Win_unlock_all(handle_);
        MPI_Win_free(&handle_);
    }

    void put_and_flush() {
        MPI_Put(data_.data(), size_, MPI_BYTE, 1, 0, size_, MPI_BYTE, handle_);
        MPI_Win_flush(1, handle_);
    }

    void get_and_flush() {
        MPI_Get(data_.data(), size_, MPI_BYTE, 1, 0, size_, MPI_BYTE, handle_);
        MPI_Win_flush(1, handle_);
    }

private:
    int size_;
    std::vector<char> data_;
    MPI_Win handle_{};
};

/// Rank 0 puts to rank 1 and flushes, while rank 1 waits inside MPI.
void put_and_flush(Job& job) {
    Window window(job.size);
    const auto put = [&] { window.put_and_flush(); };
    if (job.rank == 0) {
        steps_per_second(job.warm_up_seconds(), put, std::identity());
        job.report("put_us", 1e6 / steps_per_second(job.seconds, put, std::identity()));
    }
    job.largest(0);
}

/// One put or get with a flush, a tenth of the way into a spell in which its target computes.
void computing_target(Job& job) {
    Window window(job.size);
    const std::chrono::microseconds delay(job.parameters.count("compute_us") / 10);
    for (const auto& [name, access] : {std::pair("put_ms", &Window::put_and_flush),
                                       std::pair("get_ms", &Window::get_and_flush)}) {
        if (job.rank == 0) {
            (window.*access)();  // connects
        }
        Samples times;
        const double end = job.largest(now()) + job.seconds;
        do {
            job.rank == 0 ? std::this_thread::sleep_for(delay) : job.compute();
            const double start = now();
            if (job.rank == 0) {
                (window.*access)();
            }
            times.add(now() - start);
        } while (job.largest(now()) < end);
        job.report(name, 1e3 * times.percentile(50));
    }
}

const std::map<std::string, void (*)(Job&)>& patterns() {
    static const std::map<std::string, void (*)(Job&)> all{{"stream", stream},
                                                           {"beside_tcp", beside_tcp},
                                                           {"ping_beside_bulk", ping_beside_bulk},
                                                           {"incast", incast},
                                                           {"send_then_compute", send_then_compute},
                                                           {"bursts", bursts},
                                                           {"halo", halo},
                                                           {"wavefront", wavefront},
                                                           {"put_and_flush", put_and_flush},
                                                           {"computing_target", computing_target}};
    return all;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    const bench::Parameters parameters(argc, argv);
    if (!bench::patterns().contains(parameters.pattern())) {
        bench::refuse(parameters.pattern());
    }
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    bench::Job job(parameters);
    bench::patterns().at(parameters.pattern())(job);
    job.largest(0);
    if (job.rank == 0) {
        bench::report_done();
    }
    MPI_Finalize();
}
