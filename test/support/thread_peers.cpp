#include "test/support/thread_peers.hpp"

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

namespace caliq::test {
namespace {

struct Mailboxes {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::pair<int, int>, std::string> by_sender_and_receiver;
};

class ThreadPeers final : public Peers {
 public:
  ThreadPeers(int own_rank, int count, Mailboxes& mail) : Peers(own_rank, count), mail_(mail) {}

  void send(int to, std::string_view message) override {
    std::unique_lock lock(mail_.mutex);
    mail_.by_sender_and_receiver[{rank, to}] = message;
    mail_.changed.notify_all();
    mail_.changed.wait(lock, [&] { return !mail_.by_sender_and_receiver.contains({rank, to}); });
  }

  std::string receive(int from) override {
    std::unique_lock lock(mail_.mutex);
    mail_.changed.wait(lock, [&] { return mail_.by_sender_and_receiver.contains({from, rank}); });
    mail_.changed.notify_all();
    return mail_.by_sender_and_receiver.extract({from, rank}).mapped();
  }

 private:
  Mailboxes& mail_;
};

}  // namespace

void run_on_ranks(int count, const std::function<void(Peers&)>& work) {
  Mailboxes mail;
  const auto run = [&](int rank) {
    ThreadPeers peers(rank, count, mail);
    work(peers);
  };
  std::vector<std::jthread> others;
  for (int rank = 1; rank < count; ++rank) others.emplace_back(run, rank);
  run(0);
}

}  // namespace caliq::test
