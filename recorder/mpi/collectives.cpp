#include <numeric>
#include <tuple>

#include "recorder/mpi/message_marks.hpp"
#include "recorder/mpi/messages.hpp"

namespace caliq::recorder {
namespace {

/// This rank's place in a communicator, which may be between two groups.
struct Place {
  explicit Place(MPI_Comm communicator) : group(communicator), receivers(group.size) {
    pmpi.Comm_rank(communicator, &rank);
    pmpi.Comm_test_inter(communicator, &is_between_groups);
    if (is_between_groups != 0) pmpi.Comm_remote_size(communicator, &receivers);
  }

  [[nodiscard]] bool is_root(int root) const {
    return root == (is_between_groups != 0 ? MPI_ROOT : rank);
  }

  Group group;
  int receivers;
  int rank = 0;
  int is_between_groups = 0;
};

void mark_scatter(const Place& place, int root, const auto& bytes) {
  mark_collective(Message::Kind::one_to_all, place.is_root(root) ? bytes() : 0, root, place.group);
}

void mark_gather(int count, MPI_Datatype type, int root, MPI_Comm comm) {
  const Place place(comm);
  const bool sends = !place.is_root(root) && root != MPI_PROC_NULL;
  mark_collective(Message::Kind::all_to_one, sends ? bytes_of(count, type) : 0, root, place.group);
}

void mark_exchange(std::int64_t bytes, const Place& place) {
  mark_collective(Message::Kind::all_to_all, bytes, 0, place.group);
}

std::int64_t sum_of(const int* counts, int size) {
  return std::accumulate(counts, counts + size, std::int64_t{0});
}

/// Calls take one type, or a type for each rank.
MPI_Datatype type_at(MPI_Datatype type, int /*index*/) {
  return type;
}

MPI_Datatype type_at(const MPI_Datatype* types, int index) {
  return types[index];
}

/// The sum of `bytes(index)` over the neighbours that this rank sends to.
std::int64_t to_neighbours(MPI_Comm comm, const Place& place, const auto& bytes) {
  int topology = MPI_UNDEFINED;
  int count = 0;
  int unused = 0;
  pmpi.Topo_test(comm, &topology);
  if (topology == MPI_CART) pmpi.Cartdim_get(comm, &count);
  if (topology == MPI_GRAPH) pmpi.Graph_neighbors_count(comm, place.rank, &count);
  if (topology == MPI_DIST_GRAPH) pmpi.Dist_graph_neighbors_count(comm, &unused, &count, &unused);
  std::int64_t sum = 0;
  for (int index = 0; index < (topology == MPI_CART ? 2 * count : count); ++index) {
    int to = 0;
    if (topology == MPI_CART)
      pmpi.Cart_shift(comm, index / 2, index % 2 == 0 ? -1 : 1, &unused, &to);
    if (to != MPI_PROC_NULL) sum += bytes(index);
  }
  return sum;
}

// Each of these takes the leading arguments of its calls, which non-blocking ones share. Arguments
// that MPI ignores may be invalid, and are never looked at.

constexpr auto barrier = [](auto comm, auto...) {
  mark_collective(Message::Kind::barrier, 0, 0, Group(comm));
};
constexpr auto broadcast = [](auto, auto count, auto type, auto root, auto comm, auto...) {
  mark_scatter(Place(comm), root, [&] { return bytes_of(count, type); });
};
constexpr auto scatter = [](auto, auto count, auto type, auto, auto, auto, auto root, auto comm,
                            auto...) { broadcast(nullptr, count, type, root, comm); };
constexpr auto scatter_varied = [](auto, auto counts, auto, auto type, auto, auto, auto, auto root,
                                   auto comm, auto...) {
  const Place place(comm);
  mark_scatter(place, root, [&] { return bytes_of(sum_of(counts, place.receivers), type); });
};
constexpr auto gather = [](auto, auto count, auto type, auto, auto, auto, auto root, auto comm,
                           auto...) { mark_gather(count, type, root, comm); };
constexpr auto gather_varied = [](auto, auto count, auto type, auto, auto, auto, auto, auto root,
                                  auto comm, auto...) { mark_gather(count, type, root, comm); };
constexpr auto reduce_to_one = [](auto, auto, auto count, auto type, auto, auto root, auto comm,
                                  auto...) { mark_gather(count, type, root, comm); };
constexpr auto reduce_to_all = [](auto, auto, auto count, auto type, auto, auto comm, auto...) {
  mark_exchange(bytes_of(count, type), Place(comm));
};
constexpr auto reduce_scatter = [](auto, auto, auto counts, auto type, auto, auto comm, auto...) {
  const Place place(comm);
  mark_exchange(bytes_of(counts[place.rank], type), place);
};

template <bool IsToEach>
constexpr auto exchange =
    [](auto out, auto count, auto type, auto, auto in_count, auto in_type, auto comm, auto...) {
      const Place place(comm);
      const auto bytes = out == MPI_IN_PLACE ? bytes_of(in_count, in_type) : bytes_of(count, type);
      mark_exchange(bytes * (IsToEach ? place.receivers : 1), place);
    };
constexpr auto all_gather_varied = [](auto out, auto count, auto type, auto, auto in_counts, auto,
                                      auto in_type, auto comm, auto...) {
  const Place place(comm);
  mark_exchange(
      out == MPI_IN_PLACE ? bytes_of(in_counts[place.rank], in_type) : bytes_of(count, type),
      place);
};
constexpr auto exchange_varied = [](auto out, auto counts, auto, auto types, auto, auto in_counts,
                                    auto, auto in_types, auto comm, auto...) {
  const Place place(comm);
  if (out == MPI_IN_PLACE) std::tie(counts, types) = std::pair(in_counts, in_types);
  std::int64_t bytes = 0;
  for (int i = 0; i < place.receivers; ++i) bytes += bytes_of(counts[i], type_at(types, i));
  mark_exchange(bytes, place);
};

constexpr auto neighbour_gather = [](auto, auto count, auto type, auto, auto, auto, auto comm,
                                     auto...) {
  mark_exchange(bytes_of(count, type), Place(comm));
};
constexpr auto neighbour_gather_varied = [](auto, auto count, auto type, auto, auto, auto, auto,
                                            auto comm, auto...) {
  mark_exchange(bytes_of(count, type), Place(comm));
};
constexpr auto neighbour_exchange = [](auto, auto count, auto type, auto, auto, auto, auto comm,
                                       auto...) {
  const Place place(comm);
  mark_exchange(to_neighbours(comm, place, [&](int) { return bytes_of(count, type); }), place);
};
constexpr auto neighbour_exchange_varied = [](auto, auto counts, auto, auto types, auto, auto, auto,
                                              auto, auto comm, auto...) {
  const Place place(comm);
  const auto bytes = [&](int index) { return bytes_of(counts[index], type_at(types, index)); };
  mark_exchange(to_neighbours(comm, place, bytes), place);
};

}  // namespace

void follow_collectives() {
  using F = MpiFunctions;
  follow<barrier, &F::Barrier, &F::Ibarrier>();
  follow<broadcast, &F::Bcast, &F::Ibcast>();
  follow<scatter, &F::Scatter, &F::Iscatter>();
  follow<scatter_varied, &F::Scatterv, &F::Iscatterv>();
  follow<gather, &F::Gather, &F::Igather>();
  follow<gather_varied, &F::Gatherv, &F::Igatherv>();
  follow<reduce_to_one, &F::Reduce, &F::Ireduce>();
  follow<reduce_to_all, &F::Allreduce, &F::Iallreduce, &F::Scan, &F::Iscan, &F::Exscan, &F::Iexscan,
         &F::Reduce_scatter_block, &F::Ireduce_scatter_block>();
  follow<reduce_scatter, &F::Reduce_scatter, &F::Ireduce_scatter>();
  follow<exchange<false>, &F::Allgather, &F::Iallgather>();
  follow<exchange<true>, &F::Alltoall, &F::Ialltoall>();
  follow<all_gather_varied, &F::Allgatherv, &F::Iallgatherv>();
  follow<exchange_varied, &F::Alltoallv, &F::Ialltoallv, &F::Alltoallw, &F::Ialltoallw>();
  follow<neighbour_gather, &F::Neighbor_allgather, &F::Ineighbor_allgather>();
  follow<neighbour_gather_varied, &F::Neighbor_allgatherv, &F::Ineighbor_allgatherv>();
  follow<neighbour_exchange, &F::Neighbor_alltoall, &F::Ineighbor_alltoall>();
  follow<neighbour_exchange_varied, &F::Neighbor_alltoallv, &F::Ineighbor_alltoallv,
         &F::Neighbor_alltoallw, &F::Ineighbor_alltoallw>();
}

}  // namespace caliq::recorder
