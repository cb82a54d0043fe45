// What the kernel allows between two pinned threads, with no protocol of ours and no MPI:
//
//     bare_sockets udp|tcp|spliced_tcp ADDRESS NAMESPACE SECONDS KIND:BYTES...
//
// The receiver is at ADDRESS, and the sender in the network namespace that the file NAMESPACE
// names. `latency` is a ping-pong; `rate` is the bytes that arrive, divided by the size of a
// message. They go straight from one message's buffer to another's: on udp by the largest sends
// that GSO and GRO allow, and on spliced_tcp without the sender's copy.
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <sched.h>
#include <sys/socket.h>

#include <array>
#include <optional>
#include <thread>

#include "base/descriptor.hpp"
#include "sample.hpp"

namespace {

using ucshim::check_errno;
using ucshim::Descriptor;

constexpr int largest_datagram = 65'507;
constexpr int ip_and_udp_headers = 28;

struct Route {
    std::string carrier;
    std::string address;
    std::string senders_namespace;

    bool is_udp() const { return carrier == "udp"; }
};

void set_option(const Descriptor& socket, int level, int name, int value) {
    check_errno(setsockopt(socket.get(), level, name, &value, sizeof value), "setsockopt");
}

sockaddr* generic(sockaddr_in& address) {
    return reinterpret_cast<sockaddr*>(&address);
}

sockaddr_in name_of(const Descriptor& socket) {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    check_errno(getsockname(socket.get(), generic(address), &size), "getsockname");
    return address;
}

void connect_to(const Descriptor& socket, sockaddr_in address) {
    check_errno(connect(socket.get(), generic(address), sizeof address), "connect");
}

Descriptor open_socket(const Route& route) {
    return {socket(AF_INET, route.is_udp() ? SOCK_DGRAM : SOCK_STREAM, 0), "socket"};
}

Descriptor open_senders_socket(const Route& route) {
    const Descriptor home(open("/proc/thread-self/ns/net", O_RDONLY), "our namespace");
    const Descriptor away(open(route.senders_namespace.c_str(), O_RDONLY), "the namespace");
    check_errno(setns(away.get(), CLONE_NEWNET), "setns");
    Descriptor socket = open_socket(route);
    check_errno(setns(home.get(), CLONE_NEWNET), "setns");
    return socket;
}

/// The receiver's socket and the sender's.
std::pair<Descriptor, Descriptor> connected_pair(const Route& route) {
    Descriptor near = open_socket(route);
    Descriptor far = open_senders_socket(route);
    sockaddr_in address{.sin_family = AF_INET};
    if (inet_pton(AF_INET, route.address.c_str(), &address.sin_addr) != 1) {
        bench::refuse(route.address);
    }
    check_errno(bind(near.get(), generic(address), sizeof address), "bind");
    if (route.is_udp()) {
        connect_to(far, name_of(near));
        connect_to(near, name_of(far));
        return {std::move(near), std::move(far)};
    }
    check_errno(listen(near.get(), 1), "listen");
    connect_to(far, name_of(near));
    return {Descriptor(accept(near.get(), nullptr, nullptr), "accept"), std::move(far)};
}

class End {
public:
    End(Descriptor socket, const Route& route, std::size_t message_size)
        : socket_(std::move(socket)), message_size_(message_size), step_(message_size) {
        check_errno(fcntl(fd(), F_SETFL, O_NONBLOCK), "fcntl");
        if (route.is_udp()) {
            use_offloads();
        } else {
            set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
        }
        if (route.carrier == "spliced_tcp") {
            std::array<int, 2> ends{};
            check_errno(pipe2(ends.data(), O_NONBLOCK), "pipe");
            pipe_.emplace(Descriptor(ends[0], "pipe"), Descriptor(ends[1], "pipe"));
            check_errno(fcntl(ends[1], F_SETPIPE_SZ, 1 << 20), "F_SETPIPE_SZ");
        }
        buffer_.assign(message_size + largest_datagram, 1);
    }

    void send_message() { ::send(fd(), buffer_.data(), message_size_, 0); }

    void send_more() {
        if (!pipe_) {
            advance(::send(fd(), &buffer_[offset_], room(), 0));
            return;
        }
        const iovec pages{&buffer_[offset_], room()};
        advance(vmsplice(pipe_->second.get(), &pages, 1, SPLICE_F_NONBLOCK));
        splice(pipe_->first.get(), nullptr, fd(), nullptr, message_size_, SPLICE_F_NONBLOCK);
    }

    /// Negative if nothing has come.
    long poll() { return advance(recv(fd(), &buffer_[offset_], buffer_.size() - offset_, 0)); }

private:
    void use_offloads() {
        int mtu = 0;
        socklen_t size = sizeof mtu;
        check_errno(getsockopt(fd(), IPPROTO_IP, IP_MTU, &mtu, &size), "IP_MTU");
        const int segment = std::min(mtu - ip_and_udp_headers, largest_datagram);
        step_ = largest_datagram - largest_datagram % segment;
        set_option(socket_, SOL_UDP, UDP_SEGMENT, segment);
        set_option(socket_, SOL_UDP, UDP_GRO, 1);
        set_option(socket_, SOL_SOCKET, SO_RCVBUF, 4 << 20);
    }

    std::size_t room() const { return std::min(step_, buffer_.size() - offset_); }

    long advance(long size) {
        offset_ += std::max(size, 0L);
        offset_ = offset_ + largest_datagram > message_size_ ? 0 : offset_;
        return size;
    }

    int fd() const { return socket_.get(); }

    Descriptor socket_;
    std::optional<std::pair<Descriptor, Descriptor>> pipe_;
    std::size_t message_size_;
    /// The most that one call sends.
    std::size_t step_;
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

void measure(const Route& route, const bench::Plan& plan, const bench::Work& work) {
    const bool is_latency = work.kind == "latency";
    if (is_latency ? !route.is_udp() || work.size > largest_datagram : work.kind != "rate") {
        bench::refuse(work.kind);
    }
    auto sockets = connected_pair(route);
    End near(std::move(sockets.first), route, work.size);
    End far(std::move(sockets.second), route, work.size);

    const std::jthread peer([&](const std::stop_token& stop) {
        pin(1);
        while (!stop.stop_requested()) {
            if (!is_latency) {
                far.send_more();
            } else if (far.poll() >= 0) {
                far.send_message();
            }
        }
    });
    const auto step = [&]() -> double {
        if (!is_latency) {
            return static_cast<double>(std::max(near.poll(), 0L)) / static_cast<double>(work.size);
        }
        near.send_message();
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
    constexpr int route_words = 3;
    if (argc <= route_words) {
        bench::refuse("");
    }
    const Route route{argv[1], argv[2], argv[3]};
    if (!route.is_udp() && route.carrier != "tcp" && route.carrier != "spliced_tcp") {
        bench::refuse(route.carrier);
    }
    const bench::Plan plan(argc - route_words, argv + route_words);
    for (const bench::Work& work : plan.works) {
        measure(route, plan, work);
    }
    bench::report_done();
} catch (const std::exception& error) {
    std::fprintf(stderr, "bare_sockets: %s\n", error.what());
    return 1;
}
