#include "wire/verbs/performance.hpp"

#include <algorithm>
#include <limits>

#include "base/parse.hpp"

namespace ucshim::wire::verbs {
namespace {

struct Speed {
    unsigned code;
    double latency_seconds;
    double lane_bits_per_second;
};

constexpr double bits_64_of_66 = 64.0 / 66;
constexpr unsigned qdr = 4;
constexpr unsigned ndr = 128;
constexpr Speed speeds[] = {
    {1, 5000e-9, 2e9},
    {2, 2500e-9, 4e9},
    {qdr, 1300e-9, 8e9},
    {8, 700e-9, 10e9},
    {16, 700e-9, 14.0625e9 * bits_64_of_66},
    {32, 600e-9, 25e9},
    {64, 600e-9, 50e9},
    {ndr, 600e-9, 100e9 * bits_64_of_66},
};

Speed speed_of(const Port& port) {
    const auto* found = std::ranges::find(speeds, port.attributes().active_speed, &Speed::code);
    Speed speed = found == std::end(speeds) ? speeds[0] : *found;
    if (port.is_roce()) {
        speed.latency_seconds += 200e-9;
        speed.lane_bits_per_second = speed.code == qdr ? 10e9 : speed.lane_bits_per_second;
    }
    return speed;
}

unsigned lanes_of(const Port& port) {
    switch (port.attributes().active_width) {
    case 2:
        return 4;
    case 4:
        return 8;
    case 8:
        return 12;
    case 16:
        return 2;
    default:
        return 1;
    }
}

/// Without this cap we would seem faster than stock's RC on the same HCA.
double pci_bytes_per_second(const Hca& hca) {
    const std::string speed = hca.attribute("device/current_link_speed");  // "16.0 GT/s PCIe"
    const auto gigatransfers = parse::real(speed.substr(0, speed.find(' ')));
    const auto lanes = parse::count(hca.attribute("device/current_link_width"));
    if (!gigatransfers || lanes.value_or(0) == 0) {
        return std::numeric_limits<double>::infinity();
    }
    // Line coding, then four packets of 256 bytes with their headers and one acknowledgement.
    const double efficiency = *gigatransfers < 8 ? 0.8 * 1024 / 1136 : 128.0 / 130 * 1024 / 1144;
    return *gigatransfers * 1e9 / 8 * lanes.value_or(0) * efficiency;
}

/// Breaks ties between HCAs, in favour of the newer.
std::uint8_t priority_of(const ibv_device_attr& hca) {
    using Model = std::pair<std::uint32_t, std::uint8_t>;
    constexpr Model mellanox[] = {{4099, 10},  {4103, 11},  {4113, 20}, {4115, 30}, {4116, 29},
                                  {4117, 28},  {4118, 28},  {4119, 38}, {4120, 39}, {4121, 40},
                                  {4122, 36},  {4123, 50},  {4124, 50}, {4125, 60}, {4126, 60},
                                  {4127, 45},  {4129, 70},  {4131, 80}, {4133, 90}, {41682, 37},
                                  {41683, 41}, {41686, 61}, {41692, 61}};
    const auto* found = std::ranges::find(mellanox, hca.vendor_part_id, &Model::first);
    return hca.vendor_id == mellanox_vendor && found != std::end(mellanox) ? found->second : 0;
}

unsigned paths_of(const Port& port) {
    const unsigned natural = port.is_roce() ? port.bonded_links() : port.path_bits().size();
    // One path cannot fill the fastest links.
    const unsigned least = port.attributes().active_speed >= ndr ? 2 : 1;
    return port.settings().num_paths.value_or(std::clamp<unsigned>(natural, least, UINT8_MAX));
}

}  // namespace

Performance stock_performance(const Port& port, std::uint32_t max_datagram) {
    constexpr double ud_latency_seconds = 30e-9;
    const Speed speed = speed_of(port);
    const double line_rate = speed.lane_bits_per_second / 8 * lanes_of(port) * port.bonded_links();
    const double framing_bytes = port.is_roce() ? 90 : 44;
    const double goodput = line_rate * max_datagram / (max_datagram + framing_bytes);
    return {.latency_seconds = speed.latency_seconds + ud_latency_seconds,
            .latency_seconds_per_endpoint = 0,
            .overhead_seconds = 105e-9,
            .bytes_per_second = std::min(goodput, pci_bytes_per_second(port.hca())),
            .priority = priority_of(port.hca().limits()),
            .paths = paths_of(port)};
}

}  // namespace ucshim::wire::verbs
