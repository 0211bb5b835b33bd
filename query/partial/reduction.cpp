#include "query/partial/reduction.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

namespace caliq {
namespace {

// What a parent sends.
constexpr std::string_view more = "?";
constexpr std::string_view enough = ".";
// The first byte of what a child answers.
constexpr char piece_mark = 'p';
constexpr char error_mark = 'e';

struct Dismissed {};

class Uplink final : public Output {
 public:
  Uplink(Peers& peers, int parent, std::size_t patience)
      : peers_(peers), parent_(parent), patience_(patience) {}

  void write(std::string_view piece) override {
    hold(piece_mark, piece);
    while (bytes_ > patience_) answer();
  }

  void hold(char mark, std::string_view content) {
    bytes_ += held_.emplace_back(1, mark).append(content).size();
  }

  /// Throws Dismissed once the parent has had enough.
  void answer() {
    is_dismissed_ = is_dismissed_ || peers_.receive(parent_) == enough;
    if (is_dismissed_) throw Dismissed();
    if (held_.empty()) hold(piece_mark, {});
    peers_.send(parent_, held_.front());
    bytes_ -= held_.front().size();
    held_.pop_front();
  }

 private:
  Peers& peers_;
  int parent_;
  std::size_t patience_;
  std::deque<std::string> held_;
  std::size_t bytes_ = 0;
  bool is_dismissed_ = false;
};

/// One rank's part. A parent asks for each piece, so none is flooded, and it can give up at any
/// point with no rank left waiting.
class Reduction {
 public:
  Reduction(Peers& peers, bool uses_tree);
  Reduction(const Reduction&) = delete;
  Reduction& operator=(const Reduction&) = delete;
  ~Reduction() { dismiss_children(); }

  /// The partial results of the ranks below this one. They throw the Error that one of those met.
  std::vector<PartialSource> sources();

  /// Sends up what `write` writes, or the error that it throws. It holds up to `patience` bytes
  /// until the parent is ready for them.
  void contribute(std::size_t patience, const std::function<void(Output&)>& write);

  void dismiss_children();

 private:
  Peers& peers_;
  int parent_;
  std::vector<int> children_;
};

Reduction::Reduction(Peers& peers, bool uses_tree)
    : peers_(peers), parent_(uses_tree ? peers.parent() : 0) {
  if (uses_tree) {
    children_ = peers.children();
  } else if (peers.rank == 0) {
    children_.resize(peers.size - 1);
    std::ranges::iota(children_, 1);
  }
}

std::vector<PartialSource> Reduction::sources() {
  std::vector<PartialSource> sources;
  for (const int child : children_) {
    sources.emplace_back([this, child, answer = std::string()]() mutable {
      peers_.send(child, more);
      answer = peers_.receive(child);
      if (answer.front() == error_mark) throw Error(answer.substr(1));
      return std::string_view(answer).substr(1);
    });
  }
  return sources;
}

void Reduction::contribute(std::size_t patience, const std::function<void(Output&)>& write) try {
  Uplink uplink(peers_, parent_, patience);
  try {
    write(uplink);
  } catch (const std::bad_alloc&) {
    uplink.hold(error_mark, "out of memory on rank " + std::to_string(peers_.rank));
  } catch (const std::exception& error) {
    uplink.hold(error_mark, error.what());
  }
  dismiss_children();
  for (;;) uplink.answer();
} catch (const Dismissed&) {
  // The only way out.
}

void Reduction::dismiss_children() {
  for (const int child : std::exchange(children_, {})) peers_.send(child, enough);
}

}  // namespace

void reduce(const Job& job, BoundQuery bound, const Supply::Records& records, Stage& last,
            Peers& peers, const std::function<void()>& before_finish) {
  Reduction reduction(peers, bound.shrinks_to_states());
  const Supply supply{records, reduction.sources()};
  if (peers.rank == 0) {
    return finish_partials(job, bound, supply, last, [&] {
      reduction.dismiss_children();
      before_finish();
    });
  }
  reduction.contribute(job.memory_budget,
                       [&](Output& output) { write_partial(job, bound, supply, output); });
}

}  // namespace caliq
