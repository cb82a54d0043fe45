#include "ping/control.hpp"

#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <memory>
#include <thread>

#include "base/event_fd.hpp"
#include "base/log.hpp"
#include "output.hpp"

namespace ucshim::tool {
namespace {

using namespace std::chrono_literals;

/// The number changes with the script or the messages.
constexpr std::string_view greeting = "ucshim ping 1\n";
constexpr std::size_t longest_problem = 1024;
constexpr Duration retry_pause = 100ms;

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Addresses resolve(const std::string& host, std::uint16_t port) {
    const addrinfo hints{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(host.empty() ? nullptr : host.c_str(),
                                      std::to_string(port).c_str(), &hints, &found)) {
        fail(UCS_ERR_INVALID_ADDR, "cannot resolve {:?}: {}", host, gai_strerror(error));
    }
    return {found, freeaddrinfo};
}

/// Numeric, with a mapped IPv4 address in its plain form. Empty if it is no IP address.
std::string host_of(const sockaddr* address) {
    constexpr std::string_view mapped = "::ffff:";
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(address, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0,
                NI_NUMERICHOST);
    return text.data() + (std::string_view(text.data()).starts_with(mapped) ? mapped.size() : 0);
}

/// The network interface that has this address, or empty.
std::string interface_with(const sockaddr* address) {
    ifaddrs* list = nullptr;
    check_errno(getifaddrs(&list), "getifaddrs");
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(list, freeifaddrs);
    for (const ifaddrs* each = list; each != nullptr; each = each->ifa_next) {
        if (each->ifa_addr != nullptr && host_of(each->ifa_addr) == host_of(address)) {
            const std::string label = each->ifa_name;  // "eth0:1" is an alias on eth0.
            return label.substr(0, label.find(':'));
        }
    }
    return {};
}

template <class Value>
void set_option(const Descriptor& socket, int level, int name, Value value) {
    check_errno(setsockopt(socket.get(), level, name, &value, sizeof value), "setsockopt");
}

Descriptor open_socket(const addrinfo& address) {
    return {socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"};
}

Descriptor listen_at(const addrinfo& address) {
    Descriptor socket = open_socket(address);
    set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    if (address.ai_family == AF_INET6) {
        set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    }
    check_errno(bind(socket.get(), address.ai_addr, address.ai_addrlen), "bind");
    check_errno(listen(socket.get(), SOMAXCONN), "listen");
    return socket;
}

Descriptor open_listener(const std::string& host, std::uint16_t port) {
    const Addresses addresses = resolve(host, port);
    std::vector<const addrinfo*> choices;
    for (const addrinfo* each = addresses.get(); each != nullptr; each = each->ai_next) {
        choices.push_back(each);
    }
    if (host.empty()) {  // IPv6's wildcard takes IPv4 too.
        std::ranges::sort(choices, std::greater(), &addrinfo::ai_family);
    }
    std::string problem;
    for (const addrinfo* choice : choices) {
        auto socket = attempt([&] { return listen_at(*choice); });
        if (socket) {
            return std::move(*socket);
        }
        problem = socket.error().message;
    }
    fail(UCS_ERR_IO_ERROR, "cannot listen on TCP port {}{}: {}", port,
         host.empty() ? "" : " of " + host, problem);
}

}  // namespace

Control::Control(Descriptor socket, Duration timeout) : socket_(std::move(socket)) {
    set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
    // A host that vanishes during a long test must not leave the other waiting for ever.
    set_option(socket_, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(socket_, IPPROTO_TCP, TCP_KEEPIDLE, 30);
    set_option(socket_, IPPROTO_TCP, TCP_KEEPINTVL, 5);
    set_timeout(timeout);
}

void Control::set_timeout(Duration timeout) const {
    const auto micros = std::chrono::ceil<std::chrono::microseconds>(timeout).count();
    for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO}) {
        set_option(socket_, SOL_SOCKET, direction,
                   timeval{micros / std::micro::den, micros % std::micro::den});
    }
}

Control Control::connect(const std::string& host, std::uint16_t port, Duration timeout) {
    const Addresses addresses = resolve(host, port);
    const Time deadline = Clock::now() + timeout;
    int error = 0;
    do {
        for (const addrinfo* each = addresses.get(); each != nullptr; each = each->ai_next) {
            auto control = attempt([&] { return Control(open_socket(*each), timeout); });
            if (control && ::connect(control->descriptor(), each->ai_addr, each->ai_addrlen) == 0) {
                control->greet();
                return std::move(*control);
            }
            error = errno == EINPROGRESS ? ETIMEDOUT : errno;
        }
        std::this_thread::sleep_for(retry_pause);
    } while (Clock::now() < deadline);
    fail(UCS_ERR_UNREACHABLE, "cannot connect to TCP port {} of {}: {}", port, host,
         std::generic_category().message(error));
}

Listener::Listener(const std::string& address, std::uint16_t port)
    : socket_(open_listener(address, port)) {}

std::optional<Control> Listener::accept(Time deadline, Duration timeout) const {
    while (Clock::now() < deadline) {
        if (!sleep_until(deadline, socket_.get()).front()) {
            continue;
        }
        Control control({accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept"},
                        timeout);
        const auto greeted = attempt([&] { control.greet(); });
        if (greeted) {
            return control;
        }
        log::write_line("ucshim: ignored a connection: " + greeted.error().message);
    }
    return std::nullopt;
}

bool is_this_host(const std::string& name) {
    const Addresses addresses = resolve(name, 0);
    for (const addrinfo* each = addresses.get(); each != nullptr; each = each->ai_next) {
        // Debian gives a host's own name the address 127.0.1.1, which no interface lists.
        if (host_of(each->ai_addr).starts_with("127.") || !interface_with(each->ai_addr).empty()) {
            return true;
        }
    }
    return false;
}

void Control::greet() const {
    write(std::as_bytes(std::span(greeting)));
    std::string answer(greeting.size(), '\0');
    read(std::as_writable_bytes(std::span(answer)));
    if (answer != greeting) {
        fail(UCS_ERR_UNSUPPORTED, "the other end is not this version of `ucshim`");
    }
}

std::string Control::local_interface() const {
    sockaddr_storage storage{};
    auto* local = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof storage;
    check_errno(getsockname(descriptor(), local, &size), "getsockname");
    return interface_with(local);
}

void Control::report(std::string_view problem) const noexcept {
    std::ignore = attempt([&] {
        send_frame(Frame::problem, std::as_bytes(std::span(problem.substr(0, longest_problem))));
    });
}

void Control::send_frame(Frame frame, Bytes body) const {
    std::vector<std::byte> bytes(sizeof(Header) + body.size());
    append(append(bytes.data(), bytes_of(Header{frame, static_cast<std::uint32_t>(body.size())})),
           body);
    write(bytes);
}

void Control::receive_frame(MutableBytes body) const {
    Header header{};
    read(std::as_writable_bytes(std::span(&header, 1)));
    if (header.frame == Frame::problem && header.size <= longest_problem) {
        std::string problem(header.size, '\0');
        read(std::as_writable_bytes(std::span(problem)));
        fail(UCS_ERR_CONNECTION_RESET, "at the other end: {}", printable(problem));
    }
    if (header.frame != Frame::message || header.size != body.size()) {
        fail(UCS_ERR_INVALID_PARAM, "the other end sent a malformed message");
    }
    read(body);
}

void Control::write(Bytes bytes) const {
    check_errno(::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL),
                "the other end has left");
}

void Control::read(MutableBytes bytes) const {
    while (!bytes.empty()) {
        const ssize_t size = recv(descriptor(), bytes.data(), bytes.size(), 0);
        if (size > 0) {
            bytes = bytes.subspan(size);
        } else if (size == 0 || errno != EINTR) {  // Ctrl-Z interrupts a call that has a timeout.
            fail(UCS_ERR_CONNECTION_RESET, "the other end {}",
                 size < 0 && errno == EAGAIN ? "does not answer over TCP" : "has left");
        }
    }
}

}  // namespace ucshim::tool
