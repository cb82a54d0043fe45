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
    protocol::Connection& connection = endpoint.connection();
    if (connection.peer() == nullptr || connection.peer()->key() != key_ ||
        connection.has_failed()) {
        fail(UCS_ERR_INVALID_PARAM, "the endpoint to be inserted is not connected to that peer");
    }
    engine_->connections().match(connection, number ? *number : take_number());
}

Endpoint* Directory::find(std::optional<std::uint32_t> number) {
    const std::uint32_t wanted = number ? *number : take_number();
    protocol::Connection* connection = engine_->connections().find(key_, wanted);
    if (connection == nullptr && !number) {
        engine_->connections().give_back_number(key_, wanted);
    }
    return hand_out(connection);
}

Endpoint* Directory::take_passive(std::uint32_t number) {
    Endpoint* endpoint = hand_out(engine_->connections().find_passive(key_, number));
    if (endpoint != nullptr) {
        engine_->connections().unmatch(endpoint->connection());
    }
    return endpoint;
}

void Directory::roll_back(Endpoint& endpoint) {
    engine_->connections().unmatch(endpoint.connection());
    engine_->connections().give_back_number(key_, endpoint.connection().number());
}

void Directory::remove(Endpoint& endpoint) {
    Interface::Access(endpoint.interface())->connections().unmatch(endpoint.connection());
}

void Directory::clear(Interface& interface) {
    Interface::Access(interface)->connections().unmatch_all();
}

void Directory::assign_new_id(Endpoint& endpoint) {
    const Interface::Access engine(endpoint.interface());
    engine->connections().ids().remove(endpoint.connection());
    engine->connections().ids().add(endpoint.connection());
}

void Directory::release_id(Endpoint& endpoint) {
    Interface::Access(endpoint.interface())->connections().ids().remove(endpoint.connection());
}

void Directory::pass_on_id(Endpoint& former, Endpoint& successor) {
    const Interface::Access engine(former.interface());
    engine->connections().ids().replace(former.connection(), successor.connection());
}

Endpoint* Directory::hand_out(protocol::Connection* connection) {
    if (connection == nullptr || connection->role() == protocol::Connection::Role::closed) {
        return nullptr;
    }
    if (connection->role() == protocol::Connection::Role::passive) {
        engine_->connections().adopt(*connection);
    }
    return &Endpoint::handle_for(interface_, *connection);
}

}  // namespace ucshim::transport
