// UCT's put and get, on real sockets. test/rma has the faults, in virtual time.

#include <sys/wait.h>

#include <catch2/catch.hpp>
#include <deque>

#include "node.hpp"

using namespace ucshim::test;

namespace {

/// Memory of one node, with the key that a peer has unpacked.
class Window {
public:
    Window(const Node& owner, std::string contents, unsigned access = UCT_MD_MEM_ACCESS_ALL)
        : memory(std::move(contents)), owner_(owner) {
        check(uct_md_mem_reg(owner.domain, memory.data(), memory.size(), access, &handle_));
        uct_md_attr_t attributes{};
        check(uct_md_query(owner.domain, &attributes));
        std::vector<char> packed(attributes.rkey_packed_size);
        check(uct_md_mkey_pack(owner.domain, handle_, packed.data()));
        check(uct_rkey_unpack(owner.component, packed.data(), &bundle_));
    }
    Window(const Window&) = delete;
    ~Window() {
        deregister();
        uct_rkey_release(owner_.component, &bundle_);
    }

    void deregister() {
        if (handle_ != nullptr) {
            uct_md_mem_dereg(owner_.domain, std::exchange(handle_, nullptr));
        }
    }
    std::uint64_t address() const { return reinterpret_cast<std::uintptr_t>(memory.data()); }
    uct_rkey_t key() const { return bundle_.rkey; }

    std::string memory;

private:
    const Node& owner_;
    uct_mem_h handle_ = nullptr;
    uct_rkey_bundle_t bundle_{};
};

/// The target never makes progress, so its background thread does everything.
struct OneSided {
    OneSided() { flush({&origin}, endpoint); }

    /// `start` is given a completion.
    ucs_status_t await(const std::function<ucs_status_t(uct_completion_t*)>& start) const {
        Completion completion;
        ucs_status_t status = UCS_OK;
        run_until({&origin}, [&] { return (status = start(&completion)) != UCS_ERR_NO_RESOURCE; });
        if (status == UCS_INPROGRESS) {
            run_until({&origin}, [&] { return completion.calls != 0; });
            status = completion.status;
        }
        return status;
    }
    ucs_status_t put(std::string data, const Window& to, uct_completion_t* completion) const {
        const uct_iov_t piece{.buffer = lent.emplace_back(std::move(data)).data(),
                              .length = lent.back().size(),
                              .count = 1};
        return uct_ep_put_zcopy(endpoint, &piece, 1, to.address(), to.key(), completion);
    }
    ucs_status_t get(std::string& into, const Window& from, uct_completion_t* completion) const {
        const uct_iov_t piece{.buffer = into.data(), .length = into.size(), .count = 1};
        return uct_ep_get_zcopy(endpoint, &piece, 1, from.address(), from.key(), completion);
    }
    ucs_status_t flushed() const {
        return await([&](uct_completion_t* done) { return uct_ep_flush(endpoint, 0, done); });
    }

    mutable std::deque<std::string> lent;
    Node origin;
    Node target;
    uct_ep_h endpoint = origin.connect(target);
};

}  // namespace

TEST_CASE("put and get", "[threads]") {
    OneSided nodes;
    uct_ep_h endpoint = nodes.endpoint;
    const auto& capabilities = nodes.origin.attributes.cap;
    if (transport_name() != "udp") {
        CHECK((capabilities.flags & (UCT_IFACE_FLAG_PUT_SHORT | UCT_IFACE_FLAG_GET_ZCOPY)) == 0);
        CHECK(uct_ep_put_short(endpoint, "x", 1, 0, 0) == UCS_ERR_UNSUPPORTED);
        return;
    }

    SECTION("move any size without a copy") {
        for (const std::size_t size : {0, 1, 16'383, 16'384, 100'000, 5'000'000}) {
            const Window window(nodes.target, std::string(size, '.'));
            std::string back(size, '.');
            CHECK(nodes.await([&](auto* done) {
                return nodes.put(numbered(1, size), window, done);
            }) == UCS_OK);
            CHECK(nodes.await([&](auto* done) { return nodes.get(back, window, done); }) == UCS_OK);
            CHECK((back == numbered(1, size)));
        }
    }
    SECTION("copy up to their limits") {
        const Window window(nodes.target, std::string(capabilities.put.max_bcopy, '.'));
        std::string data = numbered(2, window.memory.size());
        const auto pack = [](void* to, void* from) {
            return static_cast<std::string*>(from)->copy(static_cast<char*>(to), std::string::npos);
        };
        const auto unpack = [](void* to, const void* from, std::size_t size) {
            static_cast<std::string*>(to)->assign(static_cast<const char*>(from), size);
        };
        REQUIRE(uct_ep_put_bcopy(endpoint, pack, &data, window.address(), window.key()) ==
                static_cast<ssize_t>(data.size()));
        REQUIRE(uct_ep_put_short(endpoint, "short", 5, window.address() + 3, window.key()) ==
                UCS_OK);
        CHECK(uct_ep_put_short(endpoint, data.data(), capabilities.put.max_short + 1,
                               window.address(), window.key()) == UCS_ERR_INVALID_PARAM);
        run_until({&nodes.origin},
                  [&] { return uct_iface_flush(nodes.origin.interface, 0, nullptr) == UCS_OK; });
        std::string back;
        CHECK(nodes.await([&](auto* done) {
            return uct_ep_get_bcopy(endpoint, unpack, &back, capabilities.get.max_bcopy,
                                    window.address(), window.key(), done);
        }) == UCS_OK);
        CHECK((back == data.replace(3, 5, "short")));
    }
    SECTION("are ordered by a fence, and covered by a flush") {
        constexpr std::size_t size = 3'000'000;
        const Window window(nodes.target, std::string(size, '.'));
        REQUIRE(nodes.put(numbered(3, size), window, nullptr) == UCS_INPROGRESS);
        REQUIRE(uct_ep_fence(endpoint, 0) == UCS_OK);
        CHECK(nodes.await([&](auto*) {
            return uct_ep_put_short(endpoint, "last", 4, window.address() + size - 4, window.key());
        }) == UCS_OK);
        std::string back(size, '.');
        REQUIRE(nodes.get(back, window, nullptr) == UCS_INPROGRESS);
        CHECK(nodes.flushed() == UCS_OK);
        CHECK((back == numbered(3, size).replace(size - 4, 4, "last")));
    }
    SECTION("fail with a key that is stale or lacks the right, and the endpoint goes on") {
        const std::size_t size = GENERATE(8, 100'000);
        Window window(nodes.target, numbered(4, size), UCT_MD_MEM_ACCESS_REMOTE_GET);
        std::string back(size, '.');
        const auto get = [&](auto* done) { return nodes.get(back, window, done); };
        CHECK(nodes.await([&](auto* done) { return nodes.put(back, window, done); }) ==
              UCS_ERR_INVALID_ADDR);
        REQUIRE(uct_ep_put_short(endpoint, "x", 1, window.address(), window.key()) == UCS_OK);
        CHECK(nodes.flushed() == UCS_ERR_INVALID_ADDR);
        CHECK(nodes.await(get) == UCS_OK);
        CHECK((back == numbered(4, size)));
        window.deregister();
        CHECK(nodes.await(get) == UCS_ERR_INVALID_ADDR);
        CHECK(nodes.origin.errors.empty());
    }
    SECTION("leave a forked child free to deregister") {
        Window window(nodes.target, std::string(8'000'000, 'x'));
        std::string back(window.memory.size(), '.');
        Completion completion;
        REQUIRE(nodes.get(back, window, &completion) == UCS_INPROGRESS);
        run_until({&nodes.origin}, [&] {
            const pid_t child = fork();
            if (child == 0) {
                alarm(5);
                window.deregister();
                _exit(0);
            }
            int status = -1;
            waitpid(child, &status, 0);
            REQUIRE(status == 0);
            return completion.calls != 0;
        });
        CHECK((back == window.memory));
    }
    SECTION("end with their endpoint") {
        // NOLINTNEXTLINE(bugprone-string-constructor): it must outlast the call that starts it.
        const Window window(nodes.target, std::string(50'000'000, 'x'));
        auto back = std::make_unique<std::string>(window.memory.size(), '.');
        Completion completion;
        REQUIRE(nodes.get(*back, window, &completion) == UCS_INPROGRESS);
        uct_ep_destroy(endpoint);
        CHECK(completion.calls == 1);
        CHECK(completion.status == UCS_ERR_CANCELED);
        back.reset();  // It is unmapped, so a late write would crash.
        flush({&nodes.origin}, nodes.origin.connect(nodes.target));
    }
}
