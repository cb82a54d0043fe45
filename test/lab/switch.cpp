// An IPv4 switch between tap devices, with a `Port` in front of each. lab.py drives it:
//
//     lab-switch PORTS
//
// PORTS is a JSON array of lab.py's `Port`. The switch makes the devices port0, port1 and so on,
// and answers each byte on stdin with a line of counters. It ends when stdin does.
//
// The devices have no offloads, so the kernel cuts every segmented send into packets first.
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/descriptor.hpp"
#include "frame.hpp"

namespace ucshim::lab {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PortCounters, offered, lost, dropped, marked)

namespace {

using nlohmann::json;

PortConfig parse_port(const json& port) {
    const auto number = [&](const char* name) { return port.at(name).get<double>(); };
    const auto limit = [&](const char* name) {
        return number(name) > 0 ? port.at(name).get<std::size_t>() : SIZE_MAX;
    };
    const auto time = [&](const char* name) {
        const std::chrono::duration<double, std::micro> microseconds(number(name));
        return std::chrono::round<Duration>(microseconds);
    };
    return {.bits_per_second = 1e6 * number("mbit"),
            .flow_bits_per_second = 1e6 * number("flow_mbit"),
            .queue_bytes = limit("queue_bytes"),
            .mark_bytes = limit("mark_bytes"),
            .loss = number("loss_percent") / 100,
            .delay = time("delay_us"),
            .jitter = time("jitter_us"),
            .reorder_every = port.at("reorder_every").get<unsigned>(),
            .reorder_delay = time("reorder_us")};
}

Descriptor open_tap(const std::string& name) {
    Descriptor tap(open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC), "/dev/net/tun");
    ifreq request{};
    name.copy(request.ifr_name, IFNAMSIZ - 1);
    request.ifr_flags = IFF_TAP | IFF_NO_PI;
    check_errno(ioctl(tap.get(), TUNSETIFF, &request), "cannot make a tap device");
    return tap;
}

/// A switch that waits for a core takes the packets of that time as one burst, and drops what a
/// real one would not. Real-time priority needs privileges; without them we do as we can.
void ask_to_run_promptly() {
    prctl(PR_SET_TIMERSLACK, 1);
    const sched_param lowest{.sched_priority = 1};
    sched_setscheduler(0, SCHED_FIFO, &lowest);
}

class Switch {
public:
    explicit Switch(const json& ports) {
        for (const json& port : ports) {
            const std::size_t index = ports_.size();
            ports_.emplace_back(parse_port(port), index);
            taps_.push_back(open_tap("port" + std::to_string(index)));
            inputs_.push_back({taps_.back().get(), POLLIN});
        }
        inputs_.push_back({STDIN_FILENO, POLLIN});
    }

    /// Takes one frame from each device in turn, so that senders interleave as on wires.
    void run() {
        do {
            wait();
            for (std::size_t index = 0; index < taps_.size(); ++index) {
                if (inputs_[index].revents != 0) {
                    receive(taps_[index]);
                }
            }
            deliver_due();
        } while (inputs_.back().revents == 0 || answer_request());
    }

private:
    void wait() {
        timespec timeout{};
        if (!in_transit_.empty()) {
            const Duration left = std::max(in_transit_.begin()->first - Clock::now(), Duration());
            const auto [seconds, nanoseconds] = std::ldiv(left.count(), std::nano::den);
            timeout = {seconds, nanoseconds};
        }
        check_errno(ppoll(inputs_.data(), inputs_.size(), in_transit_.empty() ? nullptr : &timeout,
                          nullptr),
                    "poll");
    }

    void receive(const Descriptor& tap) {
        const auto bytes = std::span(buffer_).first(
            check_errno(read(tap.get(), buffer_.data(), buffer_.size()), "cannot read a frame"));
        if (!Frame::is_ipv4(bytes)) {
            return;
        }
        Frame frame(bytes);
        if (frame.destination() >= ports_.size()) {
            return;
        }
        if (const auto delivery = ports_[frame.destination()].offer(Clock::now(), frame.info())) {
            if (delivery->is_marked) {
                frame.mark_congestion();
            }
            in_transit_.emplace(delivery->time, std::move(frame));
        }
    }

    void deliver_due() {
        const Time now = Clock::now();
        while (!in_transit_.empty() && in_transit_.begin()->first <= now) {
            const Frame frame = std::move(in_transit_.extract(in_transit_.begin()).mapped());
            const auto written =
                write(taps_[frame.destination()].get(), frame.bytes().data(), frame.bytes().size());
            if (written < 0 && errno != EIO) {  // EIO: a test has set the device down
                check_errno(written, "cannot write a frame");
            }
        }
    }

    /// False at the end of the input.
    bool answer_request() const {
        if (char request = 0; read(STDIN_FILENO, &request, 1) != 1) {
            return false;
        }
        json counters = json::array();
        for (const Port& port : ports_) {
            counters.push_back(port.counters());
        }
        std::puts(counters.dump().c_str());
        return std::fflush(stdout) == 0;
    }

    std::vector<Port> ports_;
    std::vector<Descriptor> taps_;
    /// The taps, then stdin.
    std::vector<pollfd> inputs_;
    /// Frames that are due at the same time stay in order.
    std::multimap<Time, Frame> in_transit_;
    std::array<std::uint8_t, ETH_HLEN + IP_MAXPACKET> buffer_{};
};

}  // namespace
}  // namespace ucshim::lab

int main(int argc, char** argv) {
    using namespace ucshim;
    if (argc != 2) {
        std::fputs("usage: lab-switch PORTS\n", stderr);
        return 2;
    }
    const auto result = attempt([&] {
        lab::Switch device(nlohmann::json::parse(argv[1]));
        lab::ask_to_run_promptly();
        device.run();
    });
    if (!result) {
        std::fprintf(stderr, "lab-switch: %s\n", result.error().message.c_str());
    }
    return result ? EXIT_SUCCESS : EXIT_FAILURE;
}
