// Bulk traffic for `mpi_patterns`. It runs between fixed times, so that flows can be compared.
#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <deque>
#include <thread>

#include "mpi_job.hpp"

namespace bench {

/// Counts the bytes that arrive between the end of the warm-up and the end of the sample.
class Meter {
public:
    /// Every rank must make one at the same point.
    explicit Meter(Job& job) {
        job.largest(0);
        start_ = job.largest(now()) + job.warm_up_seconds();
        end_ = start_ + job.seconds;
    }

    bool has_started() const { return now() >= start_; }
    bool is_over() const { return now() >= end_; }
    void count(long bytes) { bytes_ += has_started() && !is_over() ? bytes : 0; }
    double mbit_per_second() const { return 8e-6 * static_cast<double>(bytes_) / (end_ - start_); }

private:
    double start_;
    double end_;
    long bytes_ = 0;
};

/// One end of a stream of messages, with `window` of them under way. Each place in the window ends
/// with an empty message.
class Stream {
public:
    enum class End { sender, receiver };

    Stream(Job& job, Meter& meter, End end, int peer)
        : job_(job), meter_(meter), end_(end), peer_(peer) {
        for (int index = 0; index < job.parameters.count("window"); ++index) {
            start();
        }
    }

    /// Never waits. False once the stream has ended.
    bool advance() {
        while (!window_.empty()) {
            int is_done = 0;
            int bytes = window_.front().bytes;
            MPI_Status status{};
            MPI_Test(&window_.front().request, &is_done, &status);
            if (is_done == 0) {
                return true;
            }
            window_.pop_front();
            if (end_ == End::receiver) {
                MPI_Get_count(&status, MPI_BYTE, &bytes);
                meter_.count(bytes);
            }
            if (bytes != 0) {
                start();
                return true;
            }
        }
        return false;
    }

    void finish() {
        while (advance()) {
            job_.relax();
        }
    }

private:
    static constexpr int tag = 1;

    struct Message {
        MPI_Request request;
        int bytes;
    };

    void start() {
        const int bytes = meter_.is_over() ? 0 : job_.size;
        window_.push_back({end_ == End::sender ? job_.start_send(peer_, bytes, tag)
                                               : job_.start_receive(peer_, tag),
                           bytes});
    }

    Job& job_;
    Meter& meter_;
    End end_;
    int peer_;
    std::deque<Message> window_;
};

/// Other people's traffic: one plain TCP connection, from the last rank's host to the first's.
class TcpFlow {
public:
    /// Every rank must make one at the same point.
    explicit TcpFlow(Job& job) : socket_(checked(socket(AF_INET, SOCK_STREAM, 0))) {
        sockaddr_in address{.sin_family = AF_INET};
        if (inet_pton(AF_INET, job.parameters.text("address").c_str(), &address.sin_addr) != 1) {
            refuse(job.parameters.text("address"));
        }
        auto* name = reinterpret_cast<sockaddr*>(&address);
        socklen_t length = sizeof address;
        if (job.rank == 0) {
            checked(bind(socket_, name, length));
            checked(listen(socket_, 1));
            checked(getsockname(socket_, name, &length));
        }
        address.sin_port = static_cast<in_port_t>(job.largest(address.sin_port));
        if (job.rank == job.ranks - 1) {
            checked(connect(socket_, name, length));
        }
    }
    TcpFlow(const TcpFlow&) = delete;
    TcpFlow& operator=(const TcpFlow&) = delete;
    ~TcpFlow() { close(socket_); }

    /// Until the receiver hangs up.
    void send() {
        while (::send(socket_, buffer_.data(), buffer_.size(), MSG_NOSIGNAL) > 0) {
        }
    }

    void receive(Meter& meter) {
        const int connection = checked(accept(socket_, nullptr, nullptr));
        // A flow that is starved must not hold up the end.
        const timeval patience{.tv_usec = 50'000};
        checked(setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience));
        while (!meter.is_over()) {
            meter.count(std::max(0L, read(connection, buffer_.data(), buffer_.size())));
        }
        close(connection);
    }

private:
    static int checked(int result) {
        if (result < 0) {
            die(std::string("the TCP flow failed: ") + std::strerror(errno));
        }
        return result;
    }

    int socket_;
    std::vector<char> buffer_ = std::vector<char>(64 << 10);
};

}  // namespace bench
