// What we read of the addresses and parameters that a caller gives us. Each lies just before an
// inaccessible page, so that reading too far crashes.

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <cstring>

#include "../../abi/v2.hpp"
#include "node.hpp"

using namespace ucshim::test;
using Catch::Contains;
using ucshim::abi::PairParams;
using ucshim::abi::ReachableParams;

extern "C" {
int uct_iface_is_reachable_v2(uct_iface_h, const ReachableParams*);
ucs_status_t uct_ep_connect_to_ep_v2(uct_ep_h, const uct_device_addr_t*, const uct_ep_addr_t*,
                                     const PairParams*);
}

namespace {

class Fenced {
public:
    Fenced(const void* bytes, std::size_t size) : size_(size) {
        REQUIRE(pages_ != MAP_FAILED);
        REQUIRE(mprotect(pages_ + page_size, page_size, PROT_NONE) == 0);
        std::memcpy(pages_ + page_size - size, bytes, size);
    }
    Fenced(const Fenced&) = delete;
    ~Fenced() { munmap(pages_, 2 * page_size); }

    template <class T>
    operator const T*() const {
        return reinterpret_cast<const T*>(pages_ + page_size - size_);
    }
    std::size_t size() const { return size_; }

private:
    static inline const std::size_t page_size = sysconf(_SC_PAGESIZE);

    char* pages_ = static_cast<char*>(
        mmap(nullptr, 2 * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    std::size_t size_;
};

struct TwoNodes {
    TwoNodes() {
        check(
            uct_ep_get_address(their_endpoint, reinterpret_cast<uct_ep_addr_t*>(endpoint.data())));
    }

    Fenced device_less(std::size_t cut) const {
        return {theirs.device.data(), to.attributes.device_addr_len - cut};
    }
    Fenced interface_less(std::size_t cut) const {
        return {theirs.interface.data(), to.attributes.iface_addr_len - cut};
    }
    Fenced endpoint_less(std::size_t cut) const {
        return {endpoint.data(), to.attributes.ep_addr_len - cut};
    }

    /// With a struct that ends after its last valid field.
    ucs_status_t connect(const Fenced& device, const Fenced& interface, uct_ep_h& made) const {
        const uct_ep_params_t params{.field_mask = UCT_EP_PARAM_FIELD_IFACE |
                                                   UCT_EP_PARAM_FIELD_DEV_ADDR |
                                                   UCT_EP_PARAM_FIELD_IFACE_ADDR,
                                     .iface = from.interface,
                                     .dev_addr = device,
                                     .iface_addr = interface};
        return uct_ep_create(Fenced(&params, offsetof(uct_ep_params_t, sockaddr)), &made);
    }

    /// "yes", or why not. It tells the lengths.
    std::string reaches(const Fenced& device, const Fenced& interface) const {
        std::array<char, 256> reason{};
        const ReachableParams params{0x7f,          device,
                                     interface,     reason.data(),
                                     reason.size(), ReachableParams::Scope::network,
                                     device.size(), interface.size()};
        return uct_iface_is_reachable_v2(from.interface, &params) != 0 ? "yes" : reason.data();
    }

    void require_connects_by(const Fenced& device) {
        const Fenced interface = interface_less(0);
        REQUIRE(uct_iface_is_reachable(from.interface, device, interface));
        const ReachableParams params{0x3, device, interface};
        REQUIRE(uct_iface_is_reachable_v2(
            from.interface, Fenced(&params, offsetof(ReachableParams, info_string_))));
        uct_ep_h connected = nullptr;
        REQUIRE(connect(device, interface, connected) == UCS_OK);

        uct_ep_h paired = from.connect(nullptr);
        REQUIRE(uct_ep_connect_to_ep(paired, device, endpoint_less(0)) == UCS_OK);
        REQUIRE(pair(their_endpoint, from, paired) == UCS_OK);
        send({&from, &to}, connected, "connected");
        send({&from, &to}, paired, "paired");
        run_until({&from, &to}, [&] { return to.received.size() == 2; });
    }

    Node from;
    Node to;
    Addresses theirs = to.addresses();
    uct_ep_h their_endpoint = to.connect(nullptr);
    std::array<char, 64> endpoint{};
};

}  // namespace

TEST_CASE_METHOD(TwoNodes, "no address or struct is read beyond its end") {
    require_connects_by(device_less(0));
}

TEST_CASE_METHOD(TwoNodes, "an address is refused if its given length is too short") {
    CHECK(reaches(device_less(0), interface_less(0)) == "yes");
    CHECK_THAT(reaches(device_less(1), interface_less(0)), Contains("cut short"));

    uct_ep_h unpaired = from.connect(nullptr);
    const Fenced device = device_less(0);
    const Fenced short_endpoint = endpoint_less(1);
    const PairParams lengths{0x3, device.size(), short_endpoint.size()};
    CHECK(uct_ep_connect_to_ep_v2(unpaired, device, short_endpoint, &lengths) ==
          UCS_ERR_INVALID_ADDR);

    // UCX 1.18 added two lengths, with bits 17 and 18.
    const Fenced short_interface = interface_less(1);
    const struct {
        uct_ep_params_t params;
        std::array<std::size_t, 2> lengths;
    } later{{.field_mask = UCT_EP_PARAM_FIELD_IFACE | UCT_EP_PARAM_FIELD_DEV_ADDR |
                           UCT_EP_PARAM_FIELD_IFACE_ADDR | UCS_BIT(17) | UCS_BIT(18),
             .iface = from.interface,
             .dev_addr = device,
             .iface_addr = short_interface},
            {device.size(), short_interface.size()}};
    uct_ep_h made = nullptr;
    CHECK(uct_ep_create(&later.params, &made) == UCS_ERR_INVALID_ADDR);
}

TEST_CASE("udp's addresses") {
    // ud_verbs has stock's format, which its connection manager speaks too.
    if (transport_name() != "udp") {
        return;
    }
    TwoNodes nodes;

    SECTION("work beside the device address of tcp's connection manager") {
        constexpr std::array<std::uint8_t, 6> tcp{0, AF_INET, 127, 0, 0, 1};
        const Fenced device(tcp.data(), tcp.size());
        CHECK_FALSE(uct_iface_is_reachable(nodes.from.interface, device, nullptr));
        nodes.require_connects_by(device);
    }
    SECTION("are read no further than the version, if that is another") {
        const char first = static_cast<char>(nodes.theirs.device[0] + 4);
        const Fenced other(&first, 1);
        CHECK_FALSE(uct_iface_is_reachable(nodes.from.interface, other, other));
        CHECK_THAT(nodes.reaches(other, other), Contains("another build of ucshim"));
        uct_ep_h made = nullptr;
        CHECK(nodes.connect(other, other, made) == UCS_ERR_INVALID_ADDR);
    }
}
