// What the kernel allows: UDP over loopback between two pinned threads, with no reliability,
// headers or MPI. `latency` is a ping-pong; `rate` is the bytes that arrive in datagrams of the
// largest size, divided by the size of a message. They go straight from one message's buffer to
// another's.
#include <netinet/in.h>
#include <sched.h>
#include <sys/socket.h>

#include <thread>

#include "base/descriptor.hpp"
#include "sample.hpp"

namespace {

using ucshim::check_errno;

constexpr std::size_t largest_datagram = 65'507;

class End {
public:
    explicit End(std::size_t message_size)
        : message_size_(message_size), buffer_(message_size + largest_datagram, 1) {
        const int buffer_size = 4 << 20;
        check_errno(setsockopt(fd(), SOL_SOCKET, SO_RCVBUF, &buffer_size, sizeof buffer_size),
                    "SO_RCVBUF");
        socklen_t size = sizeof address_;
        check_errno(bind(fd(), address(), size), "bind");
        check_errno(getsockname(fd(), address(), &size), "getsockname");
    }

    void connect_to(End& other) {
        check_errno(connect(fd(), other.address(), sizeof address_), "connect");
    }

    void send(std::size_t size) { advance(::send(fd(), &buffer_[offset_], size, 0)); }
    /// Negative if nothing has come.
    long poll() { return advance(recv(fd(), &buffer_[offset_], largest_datagram, 0)); }

private:
    long advance(long size) {
        offset_ += std::max(size, 0L);
        offset_ = offset_ + largest_datagram > message_size_ ? 0 : offset_;
        return size;
    }
    int fd() const { return socket_.get(); }
    sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

    ucshim::Descriptor socket_{socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0), "socket"};
    sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    std::size_t message_size_;
    std::vector<char> buffer_;
    std::size_t offset_ = 0;
};

/// Keeps the calling thread on the first or second of the CPUs that it may use.
void pin(int place) {
    cpu_set_t cpus;
    check_errno(sched_getaffinity(0, sizeof cpus, &cpus), "sched_getaffinity");
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &cpus) && place-- != 0) {
            CPU_CLR(cpu, &cpus);
        }
    }
    check_errno(sched_setaffinity(0, sizeof cpus, &cpus), "pinning needs two CPUs");
}

/// `step` returns how many operations it did.
double per_second(double seconds, auto step) {
    const double start = bench::now();
    double operations = 0;
    while (bench::now() < start + seconds) {
        operations += step();
    }
    return operations / seconds;
}

void measure(const bench::Plan& plan, const bench::Work& work) {
    const bool is_latency = work.kind == "latency";
    if (is_latency ? work.size > largest_datagram : work.kind != "rate") {
        bench::refuse(work.kind);
    }
    End near(work.size);
    End far(work.size);
    near.connect_to(far);
    far.connect_to(near);

    const std::jthread peer([&](const std::stop_token& stop) {
        pin(1);
        while (!stop.stop_requested()) {
            if (!is_latency || far.poll() >= 0) {
                far.send(is_latency ? work.size : largest_datagram);
            }
        }
    });
    const auto step = [&]() -> double {
        if (!is_latency) {
            return static_cast<double>(std::max(near.poll(), 0L)) / static_cast<double>(work.size);
        }
        near.send(work.size);
        while (near.poll() < 0) {
        }
        return 1;
    };
    std::thread([&] {
        pin(0);
        per_second(plan.warm_up_seconds(), step);
        bench::report(work, per_second(plan.seconds, step));
    }).join();
}

}  // namespace

int main(int argc, char** argv) try {
    const bench::Plan plan(argc, argv);
    for (const bench::Work& work : plan.works) {
        measure(plan, work);
    }
    bench::report_done();
} catch (const std::exception& error) {
    std::fprintf(stderr, "bare_udp: %s\n", error.what());
    return 1;
}
