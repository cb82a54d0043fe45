#include "transport/directory.hpp"

namespace ucshim::transport {

Directory::Directory(Interface& interface, const uct_device_addr_t* device,
                     const uct_iface_addr_t* address, unsigned path_index)
    : interface_(interface),
      engine_(interface),
      key_(value_or_fail(interface.wire().identify(
          interface.addresses().read({.device = device, .interface = address}).address,
          path_index))) {}

void Directory::insert(Endpoint& endpoint, std::optional<std::uint32_t> number) {
    protocol::Endpoint& connection = endpoint.connection();
    if (connection.peer == nullptr || connection.peer->key != key_ || connection.has_failed()) {
        fail(UCS_ERR_INVALID_PARAM, "the endpoint to be filed is not connected to that peer");
    }
    engine_->connections().unfile(connection);
    connection.number = number ? *number : take_number();
    engine_->connections().file(connection, protocol::Filing::expected);
}

Endpoint* Directory::find(std::optional<std::uint32_t> number) {
    const std::uint32_t wanted = number ? *number : take_number();
    protocol::Endpoint* connection = engine_->connections().find(key_, wanted);
    if (connection == nullptr && !number) {
        engine_->connections().give_back_number(key_, wanted);
    }
    return hand_out(connection);
}

Endpoint* Directory::take_passive(std::uint32_t number) {
    Endpoint* endpoint = hand_out(engine_->connections().find_passive(key_, number));
    if (endpoint != nullptr) {
        engine_->connections().unfile(endpoint->connection());
    }
    return endpoint;
}

void Directory::roll_back(Endpoint& endpoint) {
    engine_->connections().unfile(endpoint.connection());
    engine_->connections().give_back_number(key_, endpoint.connection().number);
}

Endpoint* Directory::hand_out(protocol::Endpoint* connection) {
    if (connection == nullptr || connection->role == protocol::Role::closed) {
        return nullptr;
    }
    if (connection->role == protocol::Role::passive) {
        engine_->adopt(*connection);
    }
    return &Endpoint::handle_for(interface_, *connection);
}

}  // namespace ucshim::transport
