#pragma once

#include <functional>
#include <memory>

#include "query/exec/stage.hpp"

namespace caliq {

/// A worker that changes each batch, then hands it to the next stage's.
class PassingWorker : public Stage::Worker {
 public:
  void consume(Batch& batch, Turn& turn) final {
    change(batch, turn);
    next->consume(batch, turn);
  }

  std::unique_ptr<Worker> next;

 protected:
  virtual void change(Batch& batch, Turn& turn) = 0;
};

/// A stage of such workers.
class PassThrough : public Stage {
 public:
  using MakeWorker = std::function<std::unique_ptr<PassingWorker>()>;

  PassThrough(Stage& next, MakeWorker make_worker)
      : next_(next), make_worker_(std::move(make_worker)) {}

  std::unique_ptr<Worker> worker() override {
    std::unique_ptr<PassingWorker> worker = make_worker_();
    worker->next = next_.worker();
    return worker;
  }

  void finish() override { next_.finish(); }

 private:
  Stage& next_;
  MakeWorker make_worker_;
};

}  // namespace caliq
