/* Usage: uct_only TRANSPORT DEVICE [NAME=VALUE...]
 * Walks through the UCT API as far as we offer it alone. It is built against our headers and
 * against each stock UCX's, and loads no libucp. Given settings, it only prints those that
 * the transport's configuration knows. */

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <uct/api/uct.h>

#define CHECK(condition) ((condition) ? (void)0 : failed(__LINE__, #condition))
#define OK(call) CHECK((call) == UCS_OK)

enum { message_size = 3000, plain_id = 1, async_id = 2 };

static void failed(int line, const char* condition) {
    fprintf(stderr, "uct_only.c:%d: failed: %s\n", line, condition);
    exit(1);
}

static int lists(uct_md_h md, const char* transport, const char* device) {
    uct_tl_resource_desc_t* resources;
    unsigned count;
    int found = 0;
    OK(uct_md_query_tl_resources(md, &resources, &count));
    for (unsigned i = 0; i < count; ++i) {
        found |= !strcmp(resources[i].tl_name, transport) && !strcmp(resources[i].dev_name, device);
    }
    uct_release_tl_resource_list(resources);
    return found;
}

/* Exactly one memory domain must list the pair. */
static uct_md_h find_domain(const char* transport, const char* device, uct_component_h* owner) {
    uct_component_h* components;
    unsigned count;
    uct_md_h found = NULL;
    OK(uct_query_components(&components, &count));
    for (unsigned i = 0; i < count; ++i) {
        uct_component_attr_t attr = {.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT};
        OK(uct_component_query(components[i], &attr));
        attr.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES;
        attr.md_resources = calloc(attr.md_resource_count + 1, sizeof *attr.md_resources);
        OK(uct_component_query(components[i], &attr));
        /* Backwards, so that our twin is opened before stock's own domain. */
        for (unsigned j = attr.md_resource_count; j-- > 0;) {
            uct_md_config_t* config;
            uct_md_h md;
            OK(uct_md_config_read(components[i], NULL, NULL, &config));
            const char* name = attr.md_resources[j].md_name;
            const ucs_status_t status = uct_md_open(components[i], name, config, &md);
            uct_config_release(config);
            if (status != UCS_OK) { /* some of stock's need a real HCA */
                continue;
            }
            if (lists(md, transport, device)) {
                CHECK(found == NULL);
                found = md;
                *owner = components[i];
            } else {
                uct_md_close(md);
            }
        }
        free(attr.md_resources);
    }
    uct_release_component_list(components);
    CHECK(found != NULL);
    return found;
}

static uct_iface_config_t* configure(uct_md_h md, const char* transport) {
    uct_iface_config_t* config;
    char value[16];
    CHECK(uct_md_iface_config_read(md, "smoke", NULL, NULL, &config) == UCS_ERR_NO_DEVICE);
    setenv("UCX_UD_VERBS_TIMEOUT", "1m", 1);
    setenv("APP_UCX_UD_TIMEOUT", "2m", 1);
    OK(uct_md_iface_config_read(md, transport, "APP", NULL, &config));
    OK(uct_config_get(config, "UD_TIMEOUT", value, sizeof value));
    CHECK(!strcmp(value, "2m"));
    OK(uct_config_modify(config, "TIMEOUT", "3m"));
    CHECK(uct_config_modify(config, "TIMEOUT", "soon") == UCS_ERR_INVALID_PARAM);
    CHECK(uct_config_modify(config, "COLOUR", "red") == UCS_ERR_NO_ELEM);
    OK(uct_config_get(config, "TIMEOUT", value, sizeof value));
    CHECK(!strcmp(value, "3m"));
    OK(uct_config_get(config, "ROCE_REACHABILITY_MODE", value, sizeof value));
    printf("reachability %s\n", value);
    return config;
}

static void try_settings(uct_md_h md, const char* transport, char** assignments) {
    uct_iface_config_t* config;
    OK(uct_md_iface_config_read(md, transport, NULL, NULL, &config));
    for (; *assignments != NULL; ++assignments) {
        char text[256];
        char* value = *assignments;
        const char* name = strsep(&value, "=");
        if (uct_config_get(config, name, text, sizeof text) == UCS_OK) {
            printf("get %s\n", name);
        }
        if (uct_config_modify(config, name, value) == UCS_OK) {
            printf("modify %s\n", name);
        }
    }
    uct_config_release(config);
}

static uct_iface_h open_interface(uct_md_h md, uct_worker_h worker, const char* transport,
                                  const char* device) {
    uct_iface_config_t* config = configure(md, transport);
    uct_iface_params_t params = {
        .field_mask = UCT_IFACE_PARAM_FIELD_OPEN_MODE | UCT_IFACE_PARAM_FIELD_DEVICE,
        .open_mode = UCT_IFACE_OPEN_MODE_DEVICE,
        .mode.device = {transport, "absent"}};
    uct_iface_h iface;
    CHECK(uct_iface_open(md, worker, &params, config, &iface) == UCS_ERR_NO_DEVICE);
    params.mode.device.dev_name = device;
    OK(uct_iface_open(md, worker, &params, config, &iface));
    uct_config_release(config);
    uct_iface_progress_enable(iface, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);
    return iface;
}

static uct_ep_h connect_to_self(uct_iface_h iface) {
    uct_iface_attr_t attr;
    OK(uct_iface_query(iface, &attr));
    void* device = malloc(attr.device_addr_len);
    void* address = malloc(attr.iface_addr_len);
    OK(uct_iface_get_device_address(iface, device));
    OK(uct_iface_get_address(iface, address));
    CHECK(uct_iface_is_reachable(iface, device, address));
    const uct_ep_params_t params = {.field_mask = UCT_EP_PARAM_FIELD_IFACE |
                                                  UCT_EP_PARAM_FIELD_DEV_ADDR |
                                                  UCT_EP_PARAM_FIELD_IFACE_ADDR,
                                    .iface = iface,
                                    .dev_addr = device,
                                    .iface_addr = address};
    uct_ep_h ep;
    OK(uct_ep_create(&params, &ep));
    free(device);
    free(address);
    return ep;
}

static ucs_status_t count_bytes(void* total, void* data, size_t length, unsigned flags) {
    (void)flags;
    CHECK(((const char*)data)[length - 1] == 'x');
    atomic_fetch_add((atomic_size_t*)total, length);
    return UCS_OK;
}

static void exchange_key(uct_component_h component, uct_md_h md, uct_mem_h memh) {
    uct_md_attr_t attr;
    uint64_t packed;
    uct_rkey_bundle_t key;
    OK(uct_md_query(md, &attr));
    CHECK(attr.cap.reg_mem_types == UCS_BIT(UCS_MEMORY_TYPE_HOST));
    CHECK(strcmp(attr.component_name, "ib") != 0 || attr.cap.max_alloc == SIZE_MAX);
    CHECK(attr.rkey_packed_size <= sizeof packed);
    OK(uct_md_mkey_pack(md, memh, &packed));
    OK(uct_rkey_unpack(component, &packed, &key));
    CHECK(key.rkey != UCT_INVALID_RKEY);
    OK(uct_rkey_release(component, &key));
}

static void send_zero_copy(uct_worker_h worker, uct_ep_h ep, const uct_allocated_memory_t* memory) {
    static atomic_size_t received;
    const uct_iov_t iov = {memory->address, message_size, memory->memh, 0, 1};
    ucs_status_t status;
    memset(memory->address, 'x', message_size);
    OK(uct_iface_set_am_handler(ep->iface, plain_id, count_bytes, &received, 0));
    while ((status = uct_ep_am_zcopy(ep, plain_id, NULL, 0, &iov, 1, 0, NULL)) ==
           UCS_ERR_NO_RESOURCE) {
        uct_worker_progress(worker);
    }
    CHECK(!UCS_STATUS_IS_ERR(status));
    while (received != message_size || uct_iface_flush(ep->iface, 0, NULL) != UCS_OK) {
        uct_worker_progress(worker);
    }
}

/* Nothing here makes progress, so only the async context can deliver it. */
static void receive_in_background(uct_ep_h ep) {
    static atomic_size_t received;
    OK(uct_iface_set_am_handler(ep->iface, async_id, count_bytes, &received, UCT_CB_FLAG_ASYNC));
    OK(uct_ep_am_short(ep, async_id, 0, "x", 1));
    while (received == 0) {
        poll(NULL, 0, 1);
    }
}

#ifdef UCT_API /* Only stock UCX takes a program's own progress callbacks. */
static unsigned do_nothing(void* argument) {
    (void)argument;
    return 0;
}

/* Leaves the worker with our callback marked for removal, behind stock's slow-path one. */
static void close_without_progress(uct_md_h md, uct_worker_h worker, char** names) {
    uct_worker_cb_id_t id = UCS_CALLBACKQ_ID_NULL;
    uct_worker_progress_register_safe(worker, do_nothing, NULL, 0, &id);
    uct_iface_h iface = open_interface(md, worker, names[0], names[1]);
    uct_worker_progress(worker);
    uct_iface_close(iface);
    uct_worker_progress_unregister_safe(worker, &id);
}
#endif

int main(int argc, char** argv) {
    CHECK(argc >= 3);
    ucs_async_context_t* async;
    uct_worker_h worker;
    uct_component_h component = NULL;
    uct_allocated_memory_t memory;

    OK(ucs_async_context_create(UCS_ASYNC_MODE_THREAD_SPINLOCK, &async));
    OK(uct_worker_create(async, UCS_THREAD_MODE_SINGLE, &worker));
    uct_md_h md = find_domain(argv[1], argv[2], &component);
    if (argc > 3) {
        try_settings(md, argv[1], argv + 3);
        return 0;
    }
    uct_iface_h iface = open_interface(md, worker, argv[1], argv[2]);
    CHECK(!uct_iface_is_reachable(iface, NULL, NULL));
    uct_ep_h ep = connect_to_self(iface);

    OK(uct_iface_mem_alloc(iface, message_size, UCT_MD_MEM_ACCESS_ALL, "message", &memory));
    CHECK(memory.md == md);
    exchange_key(component, md, memory.memh);
    send_zero_copy(worker, ep, &memory);
    uct_iface_mem_free(&memory);
    receive_in_background(ep);

    uct_ep_destroy(ep);
    uct_iface_close(iface);
    uct_worker_progress(worker);
#ifdef UCT_API
    close_without_progress(md, worker, argv + 1);
#endif
    uct_md_close(md);
    uct_worker_destroy(worker);
    ucs_async_context_destroy(async);
    return 0;
}
