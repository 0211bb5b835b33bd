#pragma once

// The recorder does not link MPI. It calls the profiling interface of the library that the program
// has brought along, through a table.

#include <mpi.h>

/// The calls of MPI 3.1 that can be measured.
// clang-format off
#define CALIQ_MPI_FUNCTIONS(X) \
  X(Abort) X(Accumulate) X(Allgather) X(Allgatherv) X(Alloc_mem) X(Allreduce) X(Alltoall) \
  X(Alltoallv) X(Alltoallw) X(Barrier) X(Bcast) X(Bsend) X(Bsend_init) X(Buffer_attach) \
  X(Buffer_detach) X(Cancel) X(Cart_coords) X(Cart_create) X(Cart_get) X(Cart_map) X(Cart_rank) \
  X(Cart_shift) X(Cart_sub) X(Cartdim_get) X(Close_port) X(Comm_accept) X(Comm_compare) \
  X(Comm_connect) X(Comm_create) X(Comm_create_group) X(Comm_create_keyval) X(Comm_delete_attr) \
  X(Comm_disconnect) X(Comm_dup) X(Comm_dup_with_info) X(Comm_free) X(Comm_free_keyval) \
  X(Comm_get_attr) X(Comm_get_errhandler) X(Comm_get_name) X(Comm_get_parent) X(Comm_group) \
  X(Comm_idup) X(Comm_join) X(Comm_rank) X(Comm_remote_group) X(Comm_remote_size) \
  X(Comm_set_attr) X(Comm_set_errhandler) X(Comm_set_name) X(Comm_size) X(Comm_spawn) \
  X(Comm_spawn_multiple) X(Comm_split) X(Comm_split_type) X(Comm_test_inter) X(Compare_and_swap) \
  X(Dims_create) X(Dist_graph_create) X(Dist_graph_create_adjacent) X(Dist_graph_neighbors) \
  X(Dist_graph_neighbors_count) X(Error_class) X(Error_string) X(Exscan) X(Fetch_and_op) \
  X(File_close) X(File_delete) X(File_get_info) X(File_get_position) X(File_get_size) \
  X(File_get_view) X(File_iread) X(File_iread_all) X(File_iread_at) X(File_iread_at_all) \
  X(File_iread_shared) X(File_iwrite) X(File_iwrite_all) X(File_iwrite_at) X(File_iwrite_at_all) \
  X(File_iwrite_shared) X(File_open) X(File_preallocate) X(File_read) X(File_read_all) \
  X(File_read_all_begin) X(File_read_all_end) X(File_read_at) X(File_read_at_all) \
  X(File_read_at_all_begin) X(File_read_at_all_end) X(File_read_ordered) \
  X(File_read_ordered_begin) X(File_read_ordered_end) X(File_read_shared) X(File_seek) \
  X(File_seek_shared) X(File_set_atomicity) X(File_set_info) X(File_set_size) X(File_set_view) \
  X(File_sync) X(File_write) X(File_write_all) X(File_write_all_begin) X(File_write_all_end) \
  X(File_write_at) X(File_write_at_all) X(File_write_at_all_begin) X(File_write_at_all_end) \
  X(File_write_ordered) X(File_write_ordered_begin) X(File_write_ordered_end) \
  X(File_write_shared) X(Finalize) X(Finalized) X(Free_mem) X(Gather) X(Gatherv) X(Get) \
  X(Get_accumulate) X(Get_address) X(Get_count) X(Get_elements) X(Get_elements_x) \
  X(Get_library_version) X(Get_processor_name) X(Get_version) X(Graph_create) X(Graph_neighbors) \
  X(Graph_neighbors_count) X(Group_compare) X(Group_difference) X(Group_excl) X(Group_free) \
  X(Group_incl) X(Group_intersection) X(Group_range_excl) X(Group_range_incl) X(Group_rank) \
  X(Group_size) X(Group_translate_ranks) X(Group_union) X(Iallgather) X(Iallgatherv) \
  X(Iallreduce) X(Ialltoall) X(Ialltoallv) X(Ialltoallw) X(Ibarrier) X(Ibcast) X(Ibsend) \
  X(Iexscan) X(Igather) X(Igatherv) X(Improbe) X(Imrecv) X(Ineighbor_allgather) \
  X(Ineighbor_allgatherv) X(Ineighbor_alltoall) X(Ineighbor_alltoallv) X(Ineighbor_alltoallw) \
  X(Info_create) X(Info_free) X(Info_set) X(Init) X(Init_thread) X(Initialized) \
  X(Intercomm_create) X(Intercomm_merge) X(Iprobe) X(Irecv) X(Ireduce) X(Ireduce_scatter) \
  X(Ireduce_scatter_block) X(Irsend) X(Is_thread_main) X(Iscan) X(Iscatter) X(Iscatterv) \
  X(Isend) X(Issend) X(Mprobe) X(Mrecv) X(Neighbor_allgather) X(Neighbor_allgatherv) \
  X(Neighbor_alltoall) X(Neighbor_alltoallv) X(Neighbor_alltoallw) X(Op_create) X(Op_free) \
  X(Open_port) X(Pack) X(Pack_size) X(Probe) X(Put) X(Query_thread) X(Raccumulate) X(Recv) \
  X(Recv_init) X(Reduce) X(Reduce_local) X(Reduce_scatter) X(Reduce_scatter_block) \
  X(Request_free) X(Request_get_status) X(Rget) X(Rget_accumulate) X(Rput) X(Rsend) \
  X(Rsend_init) X(Scan) X(Scatter) X(Scatterv) X(Send) X(Send_init) X(Sendrecv) \
  X(Sendrecv_replace) X(Ssend) X(Ssend_init) X(Start) X(Startall) X(Test) X(Test_cancelled) \
  X(Testall) X(Testany) X(Testsome) X(Topo_test) X(Type_commit) X(Type_contiguous) \
  X(Type_create_darray) X(Type_create_hindexed) X(Type_create_hvector) \
  X(Type_create_indexed_block) X(Type_create_resized) X(Type_create_struct) \
  X(Type_create_subarray) X(Type_dup) X(Type_free) X(Type_get_extent) X(Type_get_true_extent) \
  X(Type_indexed) X(Type_size) X(Type_size_x) X(Type_vector) X(Unpack) X(Wait) X(Waitall) \
  X(Waitany) X(Waitsome) X(Win_allocate) X(Win_allocate_shared) X(Win_attach) X(Win_complete) \
  X(Win_create) X(Win_create_dynamic) X(Win_detach) X(Win_fence) X(Win_flush) X(Win_flush_all) \
  X(Win_flush_local) X(Win_flush_local_all) X(Win_free) X(Win_lock) X(Win_lock_all) X(Win_post) \
  X(Win_shared_query) X(Win_start) X(Win_sync) X(Win_test) X(Win_unlock) X(Win_unlock_all) \
  X(Win_wait) X(Wtick) X(Wtime)
// clang-format on

namespace caliq::recorder {

struct MpiFunctions {
// Programs still call what a later MPI deprecates.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CALIQ_MEMBER(name) decltype(&PMPI_##name) name = nullptr;
  CALIQ_MPI_FUNCTIONS(CALIQ_MEMBER)
#undef CALIQ_MEMBER
#pragma GCC diagnostic pop

  // In Open MPI the predefined handles are symbols of the library too.
  MPI_Comm world{};
  MPI_Comm self{};
  MPI_Datatype byte{};
  MPI_Errhandler errors_are_fatal{};
};

/// The library's PMPI_ entry points, once `find_mpi` has succeeded.
inline constinit MpiFunctions pmpi;

enum class MpiPresence { none, usable, foreign };

/// `foreign` is a library whose types are not those of the header that caliq was built with.
MpiPresence find_mpi();

}  // namespace caliq::recorder
