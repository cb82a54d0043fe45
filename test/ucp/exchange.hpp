#pragma once

#include "worker.hpp"

namespace ucshim::test {

enum class Role { server, client };

/// Traffic in both directions at once, with every byte checked. Both ends make the same calls.
class Exchange {
public:
    Exchange(Worker& worker, const Connection& connection, Role role)
        : worker_(worker), endpoint_(connection.handle()), role_(role) {}

    /// Tag, stream and active messages of many sizes, then puts and gets.
    void run_all();
    /// Recent UCP emulates no atomics on an endpoint that handles the failure of its peer.
    void run_atomics();
    /// Returns what the peer has given to its own call. With nothing to give, it is a barrier.
    std::string swap(const std::string& ours = {});

private:
    void send_messages(std::size_t size);
    /// Lends the peer `window` while `use` runs, with the address and key of the peer's own.
    void share(std::string& window, const std::function<void(std::uint64_t, ucp_rkey_h)>& use);
    void put_and_get(std::uint64_t address, ucp_rkey_h key, std::size_t size);
    template <class Word>
    void update_word(std::uint64_t address, ucp_rkey_h key);
    void flush();

    std::string our_bytes(std::size_t size) const;
    std::string their_bytes(std::size_t size) const;

    Worker& worker_;
    ucp_ep_h endpoint_;
    Role role_;
};

}  // namespace ucshim::test
