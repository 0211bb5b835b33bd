#include "query/partial/shared_query.hpp"

#include <algorithm>

#include "query/partial/query_state.hpp"
#include "query/partial/reduction.hpp"
#include "query/partial/shares.hpp"

namespace caliq {
namespace {

/// What goes down the tree: the same for all, and the shares of a subtree, its root's first.
struct Task {
  bool is_given = false;
  calql::Query query;
  Destination destination;
  ReadOptions read;
  std::vector<Share> shares;

  /// Writes or reads all but the query and the shares.
  template <class Stream>
  void transfer(Stream& stream) {
    stream(is_given, destination.path, destination.is_terminal, read.threads, read.skips_bad_files,
           read.salvages, read.memory_budget);
  }
};

template <class Stream>
void transfer(Stream& stream, Share& share) {
  std::uint64_t count = share.size();
  stream(count);
  share.resize(count);
  for (Input& input : share)
    stream(input.name, input.size, input.is_directory, input.part.begin, input.part.end);
}

void hand_down(Peers& peers, Task& task) {
  const std::vector<int> children = peers.children();
  // The largest subtree first, and each takes the end of what is left.
  for (auto child = children.rbegin(); child != children.rend(); ++child) {
    const std::size_t first = std::min<std::size_t>(*child - peers.rank, task.shares.size());
    StringOutput message;
    StateWriter out(message);
    task.transfer(out);
    save_query(out, task.query);
    out(task.shares.size() - first);
    for (Share& share : std::span(task.shares).subspan(first)) transfer(out, share);
    out.flush();
    peers.send(*child, message.text);
    task.shares.resize(first);
  }
}

Task receive_task(Peers& peers, Catalog& catalog) {
  const std::string message = peers.receive(peers.parent());
  StateReader in(source_of(message), catalog);
  Task task;
  task.transfer(in);
  task.query = load_query(in);
  task.shares.resize(in.number());
  for (Share& share : task.shares) transfer(in, share);
  return task;
}

/// Reads this rank's share, unless another rank fails meanwhile.
Supply::Records own_records(Task& task, BoundQuery bound, Peers& peers) {
  task.read.is_share = true;
  task.read.observer.progress = [&peers, show = task.read.observer.progress](auto done, auto all) {
    peers.check_alarm();
    if (show) show(done, all);
  };
  return [&task, bound, &peers](const Job& job, Stage& first) {
    try {
      return read_inputs(job, std::move(task.shares.front()), bound.plan.request, first, task.read);
    } catch (const Error& error) {
      // A fault past the limit is never reached.
      if (!bound.may_stop_early()) peers.raise_alarm(error.what());
      throw;
    }
  };
}

}  // namespace

QueryLeader::~QueryLeader() {
  Task none;
  if (!has_called_) hand_down(peers_, none);
}

void QueryLeader::run(const calql::Query& query, std::vector<Input> inputs, Output& output,
                      const QueryOptions& options) {
  if (options.subject != Subject::records)
    return run_query(query, std::move(inputs), output, options);
  Catalog catalog;
  const Job job = options.read.job(catalog);
  const Destination destination{options.output_path, output.is_terminal()};
  const Plan plan = bind(query, catalog, destination);
  const BoundQuery bound{query, plan};
  const auto presentation = make_presentation(job, *plan.presentation, output);

  // Other ranks have no observer, so it hears of every input here.
  ReadOptions read = options.read;
  if (const auto opened = std::exchange(read.observer.opened, {}))
    std::ranges::for_each(inputs, opened);

  // A bad file is left out whole, which only a rank that has all of it can do.
  const std::uint64_t smallest_cut = options.read.skips_bad_files ? InputPart().end : smallest_cut_;
  Task task{true, query, destination, std::move(read),
            deal(std::move(inputs), peers_.size, smallest_cut)};
  has_called_ = true;
  hand_down(peers_, task);
  reduce(job, bound, own_records(task, bound, peers_), *presentation, peers_,
         options.after_reading);
}

void serve_query(Peers& peers) {
  Catalog catalog;
  Task task = receive_task(peers, catalog);
  hand_down(peers, task);
  if (!task.is_given) return;
  // Rank 0 has bound the same without an error.
  const Plan plan = bind(task.query, catalog, task.destination);
  const BoundQuery bound{task.query, plan};
  Visit unused([](Batch&) {});
  reduce(task.read.job(catalog), bound, own_records(task, bound, peers), unused, peers);
}

}  // namespace caliq
