#include "recorder/mpi/message_marks.hpp"

#include <boost/container/static_vector.hpp>

#include "recorder/core/guest.hpp"
#include "recorder/runtime.hpp"

namespace caliq::recorder {
namespace {

struct MessageKeys {
  static const Key* define(const char* name, std::uint32_t properties = 0,
                           Type type = Type::int64) {
    return &registry().define(name, type, property::as_value | property::skip_events | properties);
  }

  const Key* source = define("mpi.msg.src");
  const Key* destination = define("mpi.msg.dst");
  const Key* tag = define("mpi.msg.tag");
  const Key* size = define("mpi.msg.size", property::aggregatable);
  const Key* sends = define("mpi.send.count", property::aggregatable);
  const Key* receives = define("mpi.recv.count", property::aggregatable);
  const Key* collectives = define("mpi.coll.count", property::aggregatable);
  const Key* kind = define("mpi.coll.type");
  const Key* root = define("mpi.coll.root");
  const Key* group_size = define("mpi.comm.size");
  const Key* is_world = define("mpi.comm.is_world", 0, Type::boolean);
};

class Mark {
 public:
  void add(const Key* key, std::int64_t number) {
    values_.emplace_back(key, Value{key->type(), static_cast<Cell>(number)});
  }

  /// `describe(keys, mark)` adds the values.
  template <class Describe>
  static void make(std::optional<Group> group, const Describe& describe) {
    guarded([&] {
      static const MessageKeys keys;
      Mark mark;
      describe(keys, mark);
      if (group) mark.add(keys.group_size, group->size);
      if (group && group->is_world) mark.add(keys.is_world, 1);
      this_thread().mark(message_channels, {mark.values_.data(), mark.values_.size()});
    });
  }

 private:
  boost::container::static_vector<std::pair<const Key*, Value>, 6> values_;
};

}  // namespace

Group::Group(MPI_Comm communicator) : is_world(communicator == pmpi.world) {
  pmpi.Comm_size(communicator, &size);
}

std::int64_t bytes_of(std::int64_t count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) pmpi.Type_size_x(type, &size);
  return count * size;
}

void mark_sent(std::int64_t bytes, int to, int tag, Group group) {
  if (to == MPI_PROC_NULL) return;
  Mark::make(group, [&](const MessageKeys& keys, Mark& mark) {
    mark.add(keys.destination, to);
    mark.add(keys.tag, tag);
    mark.add(keys.size, bytes);
    mark.add(keys.sends, 1);
  });
}

void mark_received(const MPI_Status& status, std::optional<Group> group) {
  int is_cancelled = 0;
  pmpi.Test_cancelled(&status, &is_cancelled);
  // A persistent request that was not started completes with any source.
  if (is_cancelled != 0 || status.MPI_SOURCE == MPI_PROC_NULL ||
      status.MPI_SOURCE == MPI_ANY_SOURCE)
    return;
  MPI_Count bytes = 0;
  pmpi.Get_elements_x(&status, pmpi.byte, &bytes);
  Mark::make(group, [&](const MessageKeys& keys, Mark& mark) {
    mark.add(keys.source, status.MPI_SOURCE);
    mark.add(keys.tag, status.MPI_TAG);
    mark.add(keys.size, bytes);
    mark.add(keys.receives, 1);
  });
}

void mark_collective(Collective kind, std::int64_t bytes, std::optional<int> root, Group group) {
  Mark::make(group, [&](const MessageKeys& keys, Mark& mark) {
    mark.add(keys.kind, static_cast<int>(kind));
    mark.add(keys.collectives, 1);
    if (kind != Collective::barrier) mark.add(keys.size, bytes);
    if (root) mark.add(keys.root, *root);
  });
}

void mark_transfer(std::int64_t bytes) {
  Mark::make({}, [&](const MessageKeys& keys, Mark& mark) { mark.add(keys.size, bytes); });
}

}  // namespace caliq::recorder
