// The calls that take libibverbs' place.

#include <net/if.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>

#include "objects.hpp"

#undef ibv_get_device_list
#undef ibv_query_port
#undef ibv_reg_mr

namespace test_device {
namespace {

constexpr std::size_t most_devices = 8;
constexpr std::size_t most_regions = 1 << 16;
constexpr std::size_t page_size = 4096;

struct Region : ibv_mr {
    unsigned access;

    std::size_t locked_bytes() const {
        const std::size_t offset = reinterpret_cast<std::uintptr_t>(addr) % page_size;
        return (offset + length + page_size - 1) / page_size * page_size;
    }
};

/// A key's low half is its index here, and its high half tells successive users apart.
std::array<std::atomic<Region*>, most_regions> regions;

std::atomic<bool> lookups_stall;

/// Never destroyed: stock UCX closes its devices from exit handlers.
struct Process {
    std::mutex mutex;
    Resources resources{};
    std::map<std::uint32_t, QueuePair*> queue_pairs;
    std::array<Device, most_devices> devices{};
};

Process& process() {
    static auto* const state = new Process;
    return *state;
}

std::nullptr_t refuse(int error) {
    errno = error;
    return nullptr;
}

template <class Request>
int post_chain(ibv_qp* pair, Request* request, Request** refused) {
    for (; request != nullptr; request = request->next) {
        if (const int error = static_cast<QueuePair*>(pair)->post(*request)) {
            *refused = request;
            return error;
        }
    }
    return 0;
}

ibv_context_ops data_path() {
    ibv_context_ops ops{};
    ops.poll_cq = [](ibv_cq* queue, int count, ibv_wc* completions) {
        return static_cast<CompletionQueue*>(queue)->poll(std::span(completions, count));
    };
    ops.req_notify_cq = [](ibv_cq* queue, int solicited_only) {
        static_cast<CompletionQueue*>(queue)->arm(solicited_only ? Armed::solicited : Armed::any);
        return 0;
    };
    ops.post_send = [](ibv_qp* pair, ibv_send_wr* first, ibv_send_wr** refused) {
        ++static_cast<QueuePair*>(pair)->counters.doorbells;
        return post_chain(pair, first, refused);
    };
    ops.post_recv = [](ibv_qp* pair, ibv_recv_wr* first, ibv_recv_wr** refused) {
        ++static_cast<QueuePair*>(pair)->counters.receive_doorbells;
        return post_chain(pair, first, refused);
    };
    return ops;
}

std::optional<Gid> gid_at(const ibv_context* context, const Options& options, std::size_t index) {
    const std::vector<Gid> table = options.gid_table(index_of(context));
    return index < table.size() ? std::optional(table[index]) : std::nullopt;
}

bool is_hole(const Gid& gid) {
    return gid.value.global.subnet_prefix == 0 && gid.value.global.interface_id == 0;
}

}  // namespace

bool is_registered(const ibv_pd* domain, const ibv_sge& entry, unsigned access) {
    const Region* region = regions[entry.lkey % most_regions].load(std::memory_order_acquire);
    if (region == nullptr || region->lkey != entry.lkey) {
        return false;
    }
    const auto start = reinterpret_cast<std::uintptr_t>(region->addr);
    return region->pd == domain && (region->access & access) == access && entry.addr >= start &&
           entry.addr + entry.length <= start + region->length;
}

Counters counters(std::uint32_t queue_pair) {
    const std::scoped_lock lock(process().mutex);
    return process().queue_pairs.at(queue_pair)->counters;
}

Resources resources() {
    const std::scoped_lock lock(process().mutex);
    return process().resources;
}

void stall_neighbour_lookups(bool stall) {
    lookups_stall = stall;
    lookups_stall.notify_all();
}

}  // namespace test_device

using namespace test_device;

extern "C" {

// Devices.

ibv_device** ibv_get_device_list(int* count) {
    const std::size_t listed =
        std::min<std::size_t>(Options::from_environment().count, most_devices);
    const std::scoped_lock lock(process().mutex);
    auto** list = new ibv_device* [listed + 1] {};
    for (unsigned index = 0; index < listed; ++index) {
        Device& device = process().devices[index];
        if (device.name[0] == '\0') {
            device.index = index;
            device.node_type = IBV_NODE_CA;
            device.transport_type = IBV_TRANSPORT_IB;
            std::snprintf(device.name, sizeof device.name, "test%u", index);
            std::snprintf(device.dev_name, sizeof device.dev_name, "test%u", index);
            std::snprintf(device.ibdev_path, sizeof device.ibdev_path,
                          "/sys/class/infiniband/test%u", index);
        }
        list[index] = &device;
    }
    if (count != nullptr) {
        *count = static_cast<int>(listed);
    }
    return list;
}

void ibv_free_device_list(ibv_device** list) {
    delete[] list;
}

const char* ibv_get_device_name(ibv_device* device) {
    return device->name;
}

__be64 ibv_get_device_guid(ibv_device* device) {
    return htobe64(0x7e570001 + static_cast<Device*>(device)->index);
}

int ibv_get_device_index(ibv_device*) {
    return -1;
}

ibv_context* ibv_open_device(ibv_device* device) {
    if (Options::from_environment().hidden) {
        return refuse(EACCES);
    }
    const std::scoped_lock lock(process().mutex);
    ++process().resources.open_devices;
    ++process().resources.devices_opened;
    return new ibv_context{.device = device,
                           .ops = data_path(),
                           .cmd_fd = -1,
                           .async_fd = eventfd(0, EFD_CLOEXEC),
                           .num_comp_vectors = 1};
}

int ibv_close_device(ibv_context* context) {
    const std::scoped_lock lock(process().mutex);
    --process().resources.open_devices;
    close(context->async_fd);
    delete context;
    return 0;
}

int ibv_query_device(ibv_context* context, ibv_device_attr* attributes) {
    const Options options = Options::from_environment();
    const __be64 guid = ibv_get_device_guid(context->device);
    *attributes = {.node_guid = guid,
                   .sys_image_guid = guid,
                   .max_mr_size = ~std::uint64_t{0},
                   .page_size_cap = page_size,
                   .max_qp = 1 << 15,
                   .max_qp_wr = static_cast<int>(options.max_wr),
                   .max_sge = static_cast<int>(options.max_sge),
                   .max_cq = 1 << 16,
                   .max_cqe = 1 << 16,
                   .max_mr = most_regions,
                   .max_pd = 1 << 16,
                   .max_ah = 1 << 20,
                   .max_pkeys = static_cast<std::uint16_t>(options.pkeys.size()),
                   .phys_port_cnt = 1};
    return 0;
}

// The caller's struct may be an older and shorter one, and is already zeroed.
int ibv_query_port(ibv_context* context, std::uint8_t port, _compat_ibv_port_attr* result) {
    if (port != 1) {
        return EINVAL;
    }
    const Options options = Options::from_environment();
    auto& attributes = *reinterpret_cast<ibv_port_attr*>(result);
    attributes.state = options.port_down ? IBV_PORT_DOWN : IBV_PORT_ACTIVE;
    attributes.max_mtu = IBV_MTU_4096;
    attributes.active_mtu = static_cast<ibv_mtu>(std::countr_zero(options.mtu / 128));
    attributes.gid_tbl_len = static_cast<int>(options.gid_table(index_of(context)).size());
    attributes.max_msg_sz = 1 << 30;
    attributes.pkey_tbl_len = static_cast<std::uint16_t>(options.pkeys.size());
    attributes.lid = base_lid(context, options);
    attributes.lmc = static_cast<std::uint8_t>(options.lmc);
    attributes.active_width = 2;   // four lanes
    attributes.active_speed = 32;  // of 25 Gb/s
    attributes.link_layer = options.roce ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND;
    return 0;
}

int ibv_query_gid(ibv_context* context, std::uint8_t, int index, ibv_gid* result) {
    const auto gid = gid_at(context, Options::from_environment(), index);
    if (!gid) {
        return -1;
    }
    *result = gid->value;
    return 0;
}

int _ibv_query_gid_ex(ibv_context* context, std::uint32_t port, std::uint32_t index,
                      ibv_gid_entry* entry, std::uint32_t, std::size_t) {
    const Options options = Options::from_environment();
    const auto gid = gid_at(context, options, index);
    if (!gid || is_hole(*gid)) {
        return gid ? ENODATA : EINVAL;
    }
    *entry = {gid->value, index, port, IBV_GID_TYPE_IB, 0};
    if (options.roce) {
        entry->gid_type = gid->roce_v2 ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_ROCE_V1;
        entry->ndev_ifindex = if_nametoindex(gid->interface.c_str());
    }
    return 0;
}

int ibv_query_pkey(ibv_context*, std::uint8_t, int index, __be16* pkey) {
    const Options options = Options::from_environment();
    if (static_cast<std::size_t>(index) >= options.pkeys.size()) {
        return -1;
    }
    *pkey = htobe16(options.pkeys[index]);
    return 0;
}

// Memory.

ibv_pd* ibv_alloc_pd(ibv_context* context) {
    return new ibv_pd{context};
}

int ibv_dealloc_pd(ibv_pd* domain) {
    delete domain;
    return 0;
}

ibv_mr* ibv_reg_mr(ibv_pd* domain, void* address, std::size_t length, int access) {
    auto region = std::make_unique<Region>(
        Region{{domain->context, domain, address, length}, static_cast<unsigned>(access)});
    const std::scoped_lock lock(process().mutex);
    Resources& used = process().resources;
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (Options::from_environment().memlock &&
        used.locked_bytes + region->locked_bytes() > limit.rlim_cur) {
        return refuse(ENOMEM);
    }
    for (std::size_t attempt = 0; attempt < most_regions; ++attempt) {
        const auto key = static_cast<std::uint32_t>(++used.registrations_made + most_regions);
        if (regions[key % most_regions] == nullptr) {
            region->lkey = region->rkey = key;
            used.locked_bytes += region->locked_bytes();
            used.newest_registration = *region;
            used.newest_access = region->access;
            return regions[key % most_regions] = region.release();
        }
    }
    return refuse(ENOMEM);
}

ibv_mr* ibv_reg_mr_iova2(ibv_pd* domain, void* address, std::size_t length, std::uint64_t,
                         unsigned access) {
    return ibv_reg_mr(domain, address, length, static_cast<int>(access));
}

int ibv_dereg_mr(ibv_mr* registration) {
    const std::scoped_lock lock(process().mutex);
    const std::unique_ptr<Region> region(regions[registration->lkey % most_regions].exchange({}));
    process().resources.locked_bytes -= region->locked_bytes();
    return 0;
}

int ibv_fork_init() {
    const std::scoped_lock lock(process().mutex);
    process().resources.fork_inits_in_time += process().resources.locked_bytes == 0 ? 1 : 0;
    return 0;
}

// Address handles.

ibv_ah* ibv_create_ah(ibv_pd* domain, ibv_ah_attr* attributes) {
    lookups_stall.wait(true);
    const Options options = Options::from_environment();
    Route route{.envelope = {.source_lid = static_cast<std::uint16_t>(
                                 base_lid(domain->context, options) | attributes->src_path_bits),
                             .service_level = attributes->sl,
                             .traffic_class = attributes->grh.traffic_class,
                             .global = attributes->is_global != 0},
                .mac = options.mac,
                .lid = attributes->dlid};
    if (attributes->port_num != 1 || (options.roce && !route.envelope.global)) {
        return refuse(EINVAL);
    }
    if (route.envelope.global) {
        const auto source = gid_at(domain->context, options, attributes->grh.sgid_index);
        const ibv_gid& destination = attributes->grh.dgid;
        if (!source || is_hole(*source) ||
            (source->roce_v2 && is_ipv4(source->value) != is_ipv4(destination))) {
            return refuse(EINVAL);
        }
        if (!options.no_route.empty() &&
            std::ranges::equal(parse_gid(options.no_route).raw, destination.raw)) {
            return refuse(ENETUNREACH);
        }
        route.gids = {source->value, destination};
        route.envelope.ipv4 = source->roce_v2 && is_ipv4(destination);
    }
    const std::scoped_lock lock(process().mutex);
    ++process().resources.address_handles;
    ++process().resources.handles_made;
    process().resources.newest_handle = *attributes;
    return new AddressHandle{{domain->context, domain}, std::make_shared<Route>(route)};
}

int ibv_destroy_ah(ibv_ah* handle) {
    const std::scoped_lock lock(process().mutex);
    --process().resources.address_handles;
    delete static_cast<AddressHandle*>(handle);
    return 0;
}

// Completions.

ibv_comp_channel* ibv_create_comp_channel(ibv_context* context) {
    auto channel = std::make_unique<Channel>();
    channel->context = context;
    channel->fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    EventSocket& event_socket = channel->event_socket;
    event_socket.address.sun_family = AF_UNIX;
    event_socket.address_size = sizeof event_socket.address;
    // Given only a family, Linux picks an abstract name.
    auto* address = reinterpret_cast<sockaddr*>(&event_socket.address);
    if (bind(channel->fd, address, sizeof(sa_family_t)) != 0 ||
        getsockname(channel->fd, address, &event_socket.address_size) != 0) {
        return nullptr;
    }
    return channel.release();
}

int ibv_destroy_comp_channel(ibv_comp_channel* channel) {
    if (!static_cast<Channel*>(channel)->queues.empty()) {
        return EBUSY;
    }
    close(channel->fd);
    delete static_cast<Channel*>(channel);
    return 0;
}

ibv_cq* ibv_create_cq(ibv_context* context, int size, void* user, ibv_comp_channel* events, int) {
    auto* queue =
        new CompletionQueue{{context, events, user, 0, size}, CompletionQueue::Entries(size)};
    if (auto* channel = static_cast<Channel*>(events)) {
        channel->queues.push_back(queue);
        queue->event_socket = channel->event_socket;
        queue->event_socket.cookie = reinterpret_cast<std::uintptr_t>(static_cast<ibv_cq*>(queue));
    }
    return queue;
}

int ibv_destroy_cq(ibv_cq* handle) {
    auto* queue = static_cast<CompletionQueue*>(handle);
    if (!queue->senders.empty() || !queue->receivers.empty()) {
        return EBUSY;
    }
    if (queue->comp_events_completed != 0) {
        std::fputs("test device: events are unacknowledged; an HCA would hang here\n", stderr);
        std::abort();
    }
    if (auto* channel = static_cast<Channel*>(queue->channel)) {
        std::erase(channel->queues, handle);
    }
    delete queue;
    return 0;
}

int ibv_get_cq_event(ibv_comp_channel* channel, ibv_cq** queue, void** user) {
    const auto& queues = static_cast<Channel*>(channel)->queues;
    std::uint64_t cookie = 0;
    while (recv(channel->fd, &cookie, sizeof cookie, 0) > 0) {
        *queue = reinterpret_cast<ibv_cq*>(cookie);
        if (std::ranges::find(queues, *queue) != queues.end()) {
            --(*queue)->comp_events_completed;
            *user = (*queue)->cq_context;
            return 0;
        }
    }
    return -1;
}

void ibv_ack_cq_events(ibv_cq* queue, unsigned count) {
    queue->comp_events_completed += count;
}

// Queue pairs.

ibv_qp* ibv_create_qp(ibv_pd* domain, ibv_qp_init_attr* attributes) {
    if (attributes->qp_type != IBV_QPT_UD || attributes->srq != nullptr) {
        return refuse(EOPNOTSUPP);
    }
    const Options options = Options::from_environment();
    ibv_qp_cap& wanted = attributes->cap;
    if (std::max(wanted.max_send_wr, wanted.max_recv_wr) > options.max_wr ||
        wanted.max_send_sge > options.max_sge || wanted.max_recv_sge > 1 ||
        wanted.max_inline_data > options.max_inline) {
        return refuse(EINVAL);
    }
    // HCAs round the inline size up to what the work request has room for anyway.
    wanted.max_inline_data = std::clamp<std::uint32_t>(wanted.max_send_sge * sizeof(ibv_sge),
                                                       wanted.max_inline_data, options.max_inline);
    Mailbox::Ref mailbox = Mailbox::create(wanted.max_recv_wr, options.qpn);
    if (!mailbox) {
        return refuse(ENOMEM);
    }
    auto* pair = new QueuePair(domain, *attributes, options, std::move(mailbox));
    const std::scoped_lock lock(process().mutex);
    return process().queue_pairs[pair->qp_num] = pair;
}

int ibv_modify_qp(ibv_qp* pair, ibv_qp_attr* attributes, int mask) {
    return static_cast<QueuePair*>(pair)->modify(*attributes, mask);
}

int ibv_query_qp(ibv_qp* pair, ibv_qp_attr* attributes, int, ibv_qp_init_attr* initial) {
    const ibv_qp_cap& limits = static_cast<QueuePair*>(pair)->limits;
    // A caller built with older headers has a struct that ends before `rate_limit`.
    const ibv_qp_attr known{.qp_state = pair->state, .cur_qp_state = pair->state, .cap = limits};
    std::memcpy(attributes, &known, offsetof(ibv_qp_attr, rate_limit));
    *initial = {pair->qp_context, pair->send_cq, pair->recv_cq, nullptr, limits, IBV_QPT_UD};
    return 0;
}

int ibv_destroy_qp(ibv_qp* pair) {
    const std::scoped_lock lock(process().mutex);
    process().queue_pairs.erase(pair->qp_num);
    delete static_cast<QueuePair*>(pair);
    return 0;
}

}  // extern "C"
