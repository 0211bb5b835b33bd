#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <mutex>
#include <optional>
#include <span>

#include "recorder/core/guest.hpp"
#include "recorder/mpi/message_marks.hpp"
#include "recorder/mpi/messages.hpp"

namespace caliq::recorder {
namespace {

/// A receive that has yet to complete, or a persistent request.
struct Pending {
  Group group;
  bool is_receive = true;
  std::int64_t bytes = 0;  ///< these three are of a send
  int to = 0;
  int tag = 0;
};

/// Any thread may complete a request.
class Requests {
 public:
  static Requests& all() {
    static Requests& instance = *new Requests;
    return instance;
  }

  void add(MPI_Request request, const Pending& pending) {
    guarded([&] {
      const auto lock = locked();
      pending_.insert_or_assign(request, pending);
    });
  }

  std::optional<Pending> find(MPI_Request request) {
    const auto lock = locked();
    const auto found = pending_.find(request);
    return found != pending_.end() ? std::optional(found->second) : std::nullopt;
  }

  void remove(MPI_Request request) {
    const auto lock = locked();
    pending_.erase(request);
  }

  /// Calls `receive(index, pending)` for the receives among `requests`, and removes them.
  template <class Receive>
  void take_receives(std::span<const MPI_Request> requests, const Receive& receive) {
    const auto lock = locked();
    for (std::size_t index = 0; index < requests.size(); ++index) {
      const auto found = pending_.find(requests[index]);
      if (found == pending_.end() || !found->second.is_receive) continue;
      receive(static_cast<int>(index), found->second);
      pending_.erase(found);
    }
  }

 private:
  std::unique_lock<std::mutex> locked() {
    return calls_may_overlap.load(std::memory_order_relaxed) ? std::unique_lock(mutex_)
                                                             : std::unique_lock<std::mutex>();
  }

  std::mutex mutex_;
  boost::unordered_flat_map<MPI_Request, Pending> pending_;
};

/// Statuses to look at, even where the program ignores them.
class Statuses {
 public:
  Statuses(MPI_Status* given, int count) : given_(given) {
    if (given == MPI_STATUS_IGNORE || given == MPI_STATUSES_IGNORE)
      own_.resize(std::max(count, 1), boost::container::default_init);
  }

  MPI_Status* data() { return own_.empty() ? given_ : own_.data(); }

 private:
  MPI_Status* given_;
  boost::container::small_vector<MPI_Status, 32> own_;
};

/// MPI may give the handle of a completed request to another thread before the call returns. So
/// receives leave the table beforehand, and those that still have their handles go back.
class Completion : public Statuses {
 public:
  Completion(const MPI_Request* requests, int count, MPI_Status* statuses, int status_count)
      : Statuses(statuses, status_count), requests_(requests) {
    Requests::all().take_receives({requests, requests + std::max(count, 0)},
                                  [&](int index, const Pending& pending) {
                                    receives_.push_back({index, requests[index], pending});
                                  });
  }

  /// The first `done` statuses are of the requests at `indexes`; of all in order, without those.
  int note(int result, int done, const int* indexes = nullptr) {
    for (int i = 0; result == MPI_SUCCESS && i < done; ++i) {
      const int index = indexes != nullptr ? indexes[i] : i;
      const auto found = std::ranges::lower_bound(receives_, index, {}, &Receive::index);
      if (found != receives_.end() && found->index == index)
        mark_received(data()[i], found->pending.group);
    }
    for (const Receive& receive : receives_) {
      if (requests_[receive.index] == receive.request)
        Requests::all().add(receive.request, receive.pending);
    }
    return result;
  }

 private:
  struct Receive {
    int index;
    MPI_Request request;
    Pending pending;
  };

  const MPI_Request* requests_;
  boost::container::small_vector<Receive, 32> receives_;
};

template <auto Member, class... Rest>
int sending(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
            Rest... rest) {
  const int result = (pmpi.*Member)(buffer, count, type, to, tag, comm, rest...);
  if (result == MPI_SUCCESS) mark_sent(bytes_of(count, type), to, tag, Group(comm));
  return result;
}

template <auto Member>
int preparing_send(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                   MPI_Request* request) {
  const int result = (pmpi.*Member)(buffer, count, type, to, tag, comm, request);
  if (result == MPI_SUCCESS)
    Requests::all().add(*request, {Group(comm), false, bytes_of(count, type), to, tag});
  return result;
}

template <auto Member>
int expecting(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request) {
  const int result = (pmpi.*Member)(buffer, count, type, from, tag, comm, request);
  // MPI may give one handle to all requests that have nothing to wait for.
  if (result == MPI_SUCCESS && from != MPI_PROC_NULL) Requests::all().add(*request, {Group(comm)});
  return result;
}

int started(int result, int count, const MPI_Request* requests) {
  for (int i = 0; result == MPI_SUCCESS && i < count; ++i) {
    const std::optional<Pending> send = Requests::all().find(requests[i]);
    if (send && !send->is_receive) mark_sent(send->bytes, send->to, send->tag, send->group);
  }
  return result;
}

/// `call` takes the status to fill.
template <class Call>
int receiving(MPI_Status* status, std::optional<MPI_Comm> comm, const Call& call) {
  Statuses own(status, 1);
  const int result = call(own.data());
  if (result == MPI_SUCCESS) mark_received(*own.data(), comm ? Group(*comm) : Group());
  return result;
}

template <auto Member>
int completing_some(int count, MPI_Request* requests, int* done, int* indexes,
                    MPI_Status* statuses) {
  Completion completion(requests, count, statuses, count);
  const int result = (pmpi.*Member)(count, requests, done, indexes, completion.data());
  return completion.note(result, *done != MPI_UNDEFINED ? *done : 0, indexes);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CALIQ_FOLLOW(follower, name) wrapped.name = follower<&MpiFunctions::name>

void follow_receives() {
  CALIQ_FOLLOW(expecting, Irecv);
  CALIQ_FOLLOW(expecting, Recv_init);
  wrapped.Recv = [](auto buffer, auto count, auto type, auto from, auto tag, auto comm,
                    auto status) {
    return receiving(status, comm, [&](MPI_Status* own) {
      return pmpi.Recv(buffer, count, type, from, tag, comm, own);
    });
  };
  wrapped.Mrecv = [](auto buffer, auto count, auto type, auto message, auto status) {
    return receiving(
        status, {}, [&](MPI_Status* own) { return pmpi.Mrecv(buffer, count, type, message, own); });
  };
  wrapped.Imrecv = [](auto buffer, auto count, auto type, auto message, auto request) {
    const int result = pmpi.Imrecv(buffer, count, type, message, request);
    if (result == MPI_SUCCESS) Requests::all().add(*request, {});
    return result;
  };
  wrapped.Sendrecv = [](auto out, auto count, auto type, auto to, auto tag, auto in, auto room,
                        auto in_type, auto from, auto in_tag, auto comm, auto status) {
    const int result = receiving(status, comm, [&](MPI_Status* own) {
      return pmpi.Sendrecv(out, count, type, to, tag, in, room, in_type, from, in_tag, comm, own);
    });
    if (result == MPI_SUCCESS) mark_sent(bytes_of(count, type), to, tag, Group(comm));
    return result;
  };
  wrapped.Sendrecv_replace = [](auto buffer, auto count, auto type, auto to, auto tag, auto from,
                                auto in_tag, auto comm, auto status) {
    const int result = receiving(status, comm, [&](MPI_Status* own) {
      return pmpi.Sendrecv_replace(buffer, count, type, to, tag, from, in_tag, comm, own);
    });
    if (result == MPI_SUCCESS) mark_sent(bytes_of(count, type), to, tag, Group(comm));
    return result;
  };
}

void follow_completions() {
  CALIQ_FOLLOW(completing_some, Waitsome);
  CALIQ_FOLLOW(completing_some, Testsome);
  wrapped.Wait = [](auto request, auto status) {
    Completion completion(request, 1, status, 1);
    return completion.note(pmpi.Wait(request, completion.data()), 1);
  };
  wrapped.Test = [](auto request, auto is_done, auto status) {
    Completion completion(request, 1, status, 1);
    const int result = pmpi.Test(request, is_done, completion.data());
    return completion.note(result, *is_done != 0 ? 1 : 0);
  };
  wrapped.Waitall = [](auto count, auto requests, auto statuses) {
    Completion completion(requests, count, statuses, count);
    return completion.note(pmpi.Waitall(count, requests, completion.data()), count);
  };
  wrapped.Testall = [](auto count, auto requests, auto is_done, auto statuses) {
    Completion completion(requests, count, statuses, count);
    const int result = pmpi.Testall(count, requests, is_done, completion.data());
    return completion.note(result, *is_done != 0 ? count : 0);
  };
  wrapped.Waitany = [](auto count, auto requests, auto index, auto status) {
    Completion completion(requests, count, status, 1);
    return completion.note(pmpi.Waitany(count, requests, index, completion.data()), 1, index);
  };
  wrapped.Testany = [](auto count, auto requests, auto index, auto is_done, auto status) {
    Completion completion(requests, count, status, 1);
    return completion.note(pmpi.Testany(count, requests, index, is_done, completion.data()), 1,
                           index);
  };
  wrapped.Request_free = [](auto request) {
    Requests::all().remove(*request);
    return pmpi.Request_free(request);
  };
}

}  // namespace

void follow_point_to_point() {
  CALIQ_FOLLOW(sending, Send);
  CALIQ_FOLLOW(sending, Bsend);
  CALIQ_FOLLOW(sending, Rsend);
  CALIQ_FOLLOW(sending, Ssend);
  CALIQ_FOLLOW(sending, Isend);
  CALIQ_FOLLOW(sending, Ibsend);
  CALIQ_FOLLOW(sending, Irsend);
  CALIQ_FOLLOW(sending, Issend);
  CALIQ_FOLLOW(preparing_send, Send_init);
  CALIQ_FOLLOW(preparing_send, Bsend_init);
  CALIQ_FOLLOW(preparing_send, Rsend_init);
  CALIQ_FOLLOW(preparing_send, Ssend_init);
  wrapped.Start = [](auto request) { return started(pmpi.Start(request), 1, request); };
  wrapped.Startall = [](auto count, auto requests) {
    return started(pmpi.Startall(count, requests), count, requests);
  };
  follow_receives();
  follow_completions();
  // Measured or not, these may end a request that is in the table.
  for (const char* name :
       {"MPI_Request_free", "MPI_Test", "MPI_Testall", "MPI_Testany", "MPI_Testsome", "MPI_Wait",
        "MPI_Waitall", "MPI_Waitany", "MPI_Waitsome"})
    intercept(name);
}

}  // namespace caliq::recorder
