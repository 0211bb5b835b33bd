#include "format/tau/tau_reader.hpp"

#include <caliq/error.hpp>
#include <deque>
#include <map>

#include "format/io/directory.hpp"
#include "format/limits.hpp"
#include "format/support/fill_in.hpp"
#include "format/tau/records.hpp"

namespace caliq::tau {
namespace {

/// The files of one thread, one for each metric.
struct ThreadFiles {
  std::optional<TauFileName> id;
  std::vector<std::string> paths;
  std::shared_ptr<Bytes> bytes = nullptr;  ///< of the only file, if that is open already
};

std::string read_all(const std::string& name, Bytes& bytes) {
  std::string text;
  for (std::size_t step = 64 << 10; bytes.available(text.size(), 1) > 0; step = text.size()) {
    const std::size_t size = text.size();
    if (size >= limits::tau_profile_bytes)
      throw Error(name, fill_in("the profile is larger than the limit of {} MiB", size >> 20));
    text.resize(size + bytes.available(size, step));
    text.resize(size + bytes.read(size, std::span(text).subspan(size)));
    bytes.release(text.size());
  }
  return text;
}

/// What the chunks of one run share. Only `bind` changes it.
struct SharedRun {
  std::string name;
  const ReadRequest& request;
  std::optional<ImportedRun> run =
      {};  ///< with the first thread's metadata, often the only full set
};

class ThreadChunk final : public Chunk {
 public:
  ThreadChunk(SharedRun& shared, ThreadFiles files, bool is_last)
      : shared_(shared), files_(std::move(files)), is_last_(is_last), content_{files_.id} {}

  void scan(Batch& batch, const Chunk* /*previous*/) override {
    std::map<std::string, std::size_t> by_metric;
    for (std::size_t index = 0; index < files_.paths.size(); ++index) {
      const std::string& path = files_.paths[index];
      const auto bytes = files_.bytes ? std::move(files_.bytes) : open_bytes(describe_input(path));
      const std::string& text = texts_.emplace_back(read_all(path, *bytes));
      weight_ += 4 * text.size();
      Profile profile = parse_profile(path, text, bytes->was_cut(), batch.arena);
      if (!profile.warning.empty()) warnings_.push_back(profile.warning);
      if (profile.metric.empty()) continue;
      const auto [first, is_new] = by_metric.try_emplace(profile.metric, index);
      if (is_new) {
        content_.profiles.push_back(std::move(profile));
      } else if (text != texts_[first->second]) {  // a copy, as from `gzip -k`, does no harm
        throw Error(path, fill_in("{} has another {} of this thread; keep runs in folders of "
                                  "their own",
                                  files_.paths[first->second], profile.metric));
      }
    }
    content_.calls = disjoint_calls(content_.profiles, batch.arena);
  }

  void bind(Batch& batch, Catalog::Editor& editor) override {
    batch.warnings.insert(batch.warnings.end(), warnings_.begin(), warnings_.end());
    try {
      std::vector<Record> records = records_of(content_, editor, shared_.request, batch.arena);
      if (!shared_.run)
        shared_.run.emplace(editor, shared_.request, shared_.name, globals_of(content_));
      rows_ = shared_.run->claim(batch, std::move(records), is_last_);
    } catch (const Error& error) {
      throw error.at(files_.paths.front());
    }
  }

  void decode(Batch& batch, Demand& /*demand*/) override { rows_.add_to(batch); }
  [[nodiscard]] std::size_t weight() const override { return weight_; }

 private:
  SharedRun& shared_;
  ThreadFiles files_;
  bool is_last_;
  std::size_t weight_ = 0;
  std::deque<std::string> texts_;
  ThreadContent content_;
  std::vector<std::string> warnings_;
  ImportedRows rows_;
};

class TauReader final : public Reader {
 public:
  TauReader(std::string name, std::vector<ThreadFiles> threads, const ReadRequest& request)
      : shared_{std::move(name), request}, threads_(std::move(threads)) {}

  std::unique_ptr<Chunk> next() override {
    if (taken_ == threads_.size()) return nullptr;
    ThreadFiles& thread = threads_[taken_++];
    return std::make_unique<ThreadChunk>(shared_, std::move(thread), taken_ == threads_.size());
  }

  [[nodiscard]] std::uint64_t progress() const override { return 0; }

 private:
  SharedRun shared_;
  std::vector<ThreadFiles> threads_;
  std::size_t taken_ = 0;
};

}  // namespace
}  // namespace caliq::tau

namespace caliq {

std::unique_ptr<Reader> open_tau_directory(const std::string& path, const ReadRequest& request) {
  std::map<std::optional<TauFileName>, std::vector<std::string>> paths;
  for (std::string& file : tau_files_in(path))
    paths[parse_tau_file_name(file)].push_back(std::move(file));
  if (paths.empty()) throw Error(path, "no TAU profiles are in this directory");
  std::vector<tau::ThreadFiles> threads;
  threads.reserve(paths.size());
  for (auto& [id, files] : paths) threads.push_back({id, std::move(files)});
  return std::make_unique<tau::TauReader>(path, std::move(threads), request);
}

std::unique_ptr<Reader> open_tau_file(const std::string& name, std::shared_ptr<Bytes> bytes,
                                      const ReadRequest& request) {
  std::vector<tau::ThreadFiles> threads;
  threads.push_back({parse_tau_file_name(name), {name}, std::move(bytes)});
  return std::make_unique<tau::TauReader>(name, std::move(threads), request);
}

}  // namespace caliq
