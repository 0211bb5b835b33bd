#include "query/partial/peers.hpp"

namespace caliq {

std::vector<int> Peers::children() const {
  std::vector<int> found;
  for (int step = 1; (rank & step) == 0 && step < size - rank; step *= 2)
    found.push_back(rank + step);
  return found;
}

std::string Peers::broadcast(std::string message) {
  if (rank != 0) message = receive(parent());
  const std::vector<int> below = children();
  for (auto child = below.rbegin(); child != below.rend(); ++child) send(*child, message);
  return message;
}

std::uint64_t Peers::unite(std::uint64_t bits) {
  for (const int child : children()) bits |= std::stoull(receive(child));
  if (rank != 0) send(parent(), std::to_string(bits));
  return std::stoull(broadcast(std::to_string(bits)));
}

bool Peers::agree(std::uint64_t hash) {
  // Where they differ, some bit is set in one and in the complement of another.
  const std::uint64_t any = unite(hash << 32 | static_cast<std::uint32_t>(~hash));
  return (any & any >> 32) == 0;
}

}  // namespace caliq
