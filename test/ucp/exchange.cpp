#include "exchange.hpp"

#include <array>
#include <random>

namespace ucshim::test {
namespace {

/// Short, copied, fragmented, zero-copy and by rendezvous.
constexpr std::array<std::size_t, 6> sizes{1, 100, 3000, 20'000, 70'000, 600'000};
constexpr ucp_tag_t tag = 1;
constexpr ucp_tag_t exact_match = ~ucp_tag_t{0};
constexpr ucp_request_param_t defaults{};

std::string random_bytes(Role sender, std::size_t size) {
    std::minstd_rand generator(2 * size + static_cast<unsigned>(sender));
    std::string bytes(size, '\0');
    for (char& byte : bytes) {
        byte = static_cast<char>(generator() >> 8U);
    }
    return bytes;
}

std::string about(const char* operation, std::size_t size) {
    return operation + (" of " + std::to_string(size)) + " bytes";
}

}  // namespace

std::string Exchange::our_bytes(std::size_t size) const {
    return random_bytes(role_, size);
}

std::string Exchange::their_bytes(std::size_t size) const {
    return random_bytes(role_ == Role::server ? Role::client : Role::server, size);
}

void Exchange::run_all() {
    for (const std::size_t size : sizes) {
        send_messages(size);
    }
    std::string window(sizes.back(), '\0');
    share(window, [&](std::uint64_t address, ucp_rkey_h key) {
        for (const std::size_t size : sizes) {
            put_and_get(address, key, size);
            swap();
            require(window.starts_with(their_bytes(size)), about("a put", size) + " differs");
            swap();
        }
    });
}

void Exchange::run_atomics() {
    std::string window(64, '\0');
    share(window, [&](std::uint64_t address, ucp_rkey_h key) {
        update_word<std::uint32_t>(address, key);
        update_word<std::uint64_t>(address + sizeof(std::uint64_t), key);
    });
}

std::string Exchange::swap(const std::string& ours) {
    void* const sending = ucp_tag_send_nbx(endpoint_, ours.data(), ours.size(), tag, &defaults);
    require(!UCS_PTR_IS_ERR(sending), about("a tag send", ours.size()) + " was refused");
    ucp_tag_recv_info_t found{};
    ucp_tag_message_h message = nullptr;
    worker_.run_until([&] {
        message = message ?: ucp_tag_probe_nb(worker_.handle(), tag, exact_match, 1, &found);
        return message != nullptr;
    });
    std::string theirs(found.length, '\0');
    check(worker_.finish(ucp_tag_msg_recv_nbx(worker_.handle(), theirs.data(), theirs.size(),
                                              message, &defaults)),
          about("a tag receive", theirs.size()));
    check(worker_.finish(sending), about("a tag send", ours.size()));
    return theirs;
}

void Exchange::send_messages(std::size_t size) {
    const std::string ours = our_bytes(size);
    const std::string theirs = their_bytes(size);
    require(swap(ours) == theirs, about("a tag message", size) + " differs");

    void* sending = ucp_stream_send_nbx(endpoint_, ours.data(), size, &defaults);
    std::string streamed(size, '\0');
    std::size_t length = 0;
    const ucp_request_param_t whole{.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                    .flags = UCP_STREAM_RECV_FLAG_WAITALL};
    check(worker_.finish(ucp_stream_recv_nbx(endpoint_, streamed.data(), size, &length, &whole)),
          about("a stream receive", size));
    check(worker_.finish(sending), about("a stream send", size));
    require(streamed == theirs, about("a stream", size) + " differs");

    const std::string header = "header";
    sending = ucp_am_send_nbx(endpoint_, Worker::message_id, header.data(), header.size(),
                              ours.data(), size, &defaults);
    require(worker_.receive_active_message() == header + theirs,
            about("an active message", size) + " differs");
    check(worker_.finish(sending), about("an active message", size));
}

void Exchange::share(std::string& window,
                     const std::function<void(std::uint64_t, ucp_rkey_h)>& use) {
    const ucp_mem_map_params_t params{
        .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
        .address = window.data(),
        .length = window.size()};
    ucp_mem_h memory = nullptr;
    check(ucp_mem_map(worker_.context(), &params, &memory), "ucp_mem_map");
    void* packed = nullptr;
    std::size_t packed_size = 0;
    check(ucp_rkey_pack(worker_.context(), memory, &packed, &packed_size), "ucp_rkey_pack");
    const std::string their_key = swap({static_cast<char*>(packed), packed_size});
    ucp_rkey_buffer_release(packed);
    const std::uint64_t address =
        std::stoull(swap(std::to_string(reinterpret_cast<std::uintptr_t>(window.data()))));
    ucp_rkey_h key = nullptr;
    check(ucp_ep_rkey_unpack(endpoint_, their_key.data(), &key), "ucp_ep_rkey_unpack");

    use(address, key);
    swap();
    ucp_rkey_destroy(key);
    check(ucp_mem_unmap(worker_.context(), memory), "ucp_mem_unmap");
}

void Exchange::put_and_get(std::uint64_t address, ucp_rkey_h key, std::size_t size) {
    const std::string ours = our_bytes(size);
    check(worker_.finish(ucp_put_nbx(endpoint_, ours.data(), size, address, key, &defaults)),
          about("a put", size));
    flush();
    std::string fetched(size, '\0');
    check(worker_.finish(ucp_get_nbx(endpoint_, fetched.data(), size, address, key, &defaults)),
          about("a get", size));
    require(fetched == ours, about("a get", size) + " differs");
}

/// The word starts as 0.
template <class Word>
void Exchange::update_word(std::uint64_t address, ucp_rkey_h key) {
    // The reply's first value is what a compare-and-swap stores.
    const auto apply = [&](ucp_atomic_op_t operation, Word operand, Word* reply) {
        const ucp_request_param_t param{
            .op_attr_mask = static_cast<std::uint32_t>(
                UCP_OP_ATTR_FIELD_DATATYPE | (reply ? UCP_OP_ATTR_FIELD_REPLY_BUFFER : 0)),
            .datatype = ucp_dt_make_contig(sizeof(Word)),
            .reply_buffer = reply};
        check(worker_.finish(
                  ucp_atomic_op_nbx(endpoint_, operation, &operand, 1, address, key, &param)),
              about("an atomic", sizeof(Word)));
    };
    const auto fetch = [&](ucp_atomic_op_t operation, Word operand, Word reply = 0) {
        apply(operation, operand, &reply);
        return reply;
    };
    for (int count = 0; count < 50; ++count) {
        apply(UCP_ATOMIC_OP_ADD, 2, nullptr);
    }
    flush();
    require(fetch(UCP_ATOMIC_OP_ADD, 1) == 100 && fetch(UCP_ATOMIC_OP_CSWAP, 100, 5) == 101 &&
                fetch(UCP_ATOMIC_OP_CSWAP, 101, 6) == 101 && fetch(UCP_ATOMIC_OP_XOR, 3) == 6 &&
                fetch(UCP_ATOMIC_OP_SWAP, 0) == 5,
            about("an atomic", sizeof(Word)) + " fetched a wrong value");
}

void Exchange::flush() {
    check(worker_.finish(ucp_ep_flush_nbx(endpoint_, &defaults)), "ucp_ep_flush_nbx");
}

}  // namespace ucshim::test
