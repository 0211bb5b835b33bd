#include "recorder/output/destination.hpp"

#include <sys/random.h>
#include <unistd.h>

#include <climits>
#include <cstdio>

#include "recorder/core/guest.hpp"
#include "recorder/core/thread.hpp"
#include "recorder/core/world.hpp"
#include "recorder/output/claimed_file.hpp"

namespace caliq::recorder {
namespace {

struct Expanded {
  std::string path;
  std::string missing;                    ///< the first attribute without a value
  std::size_t fixed = std::string::npos;  ///< where the first one stands that may change
};

Value value_of(const std::string& name) {
  if (name == mpi_rank_name && world.rank >= 0) return Value::of(std::int64_t{world.rank});
  const Key* key = registry().find(name);
  const Value own =
      key != nullptr && current_thread != nullptr ? current_thread->get(*key) : Value();
  return own ? own : registry().global(name);
}

/// The process id stands in for a missing value, which keeps processes apart.
Expanded expand(const std::string& pattern) {
  Expanded result;
  std::size_t at = 0;
  while (true) {
    const std::size_t open = pattern.find('%', at);
    const std::size_t close = open != std::string::npos ? pattern.find('%', open + 1) : open;
    result.path += pattern.substr(at, close != std::string::npos ? open - at : close);
    if (close == std::string::npos) return result;
    const std::string name = pattern.substr(open + 1, close - open - 1);
    const bool is_built_in = name.empty() || name == "pid";
    const Value value = is_built_in ? Value() : value_of(name);
    if (!is_built_in && name != "hostname")
      result.fixed = std::min(result.fixed, result.path.size());
    if (!is_built_in && !value && result.missing.empty()) result.missing = name;
    result.path += name.empty() ? "%" : value ? to_string(value) : std::to_string(getpid());
    at = close + 1;
  }
}

/// The program may change its directory later.
std::string absolute(const std::string& pattern) {
  std::array<char, PATH_MAX> directory{};
  if (pattern.starts_with('/') || is_standard_stream(pattern)) return pattern;
  if (getcwd(directory.data(), directory.size()) == nullptr) throw system_error(pattern, "open");
  std::string path;
  for (const char c : std::string_view(directory.data())) path.append(c == '%' ? 2 : 1, c);
  return path + '/' + pattern;
}

bool is_stdout(const std::string& name) {
  return name == "stdout" || name == "/dev/stdout";
}

/// Locks do not keep the ranks of different nodes apart on every file system.
std::string apart_by_rank(const std::string& pattern) {
  const auto has = [&](const char* part) { return pattern.contains(part); };
  if (world.size == 1 || is_device(pattern) || has("%mpi.rank%") || has("%pid%")) return pattern;
  std::string apart = before_suffix(pattern, ".%mpi.rank%");
  say_for_all_ranks("each rank writes a file of its own: " + apart);
  return apart;
}

}  // namespace

bool is_standard_stream(const std::string& name) {
  return is_stdout(name) || name == "stderr" || name == "/dev/stderr";
}

bool is_device(const std::string& name) {
  return is_standard_stream(name) || (name.starts_with("/dev/") && !name.starts_with("/dev/shm/"));
}

std::string in_directory(const std::string& directory, const std::string& name) {
  return directory.empty() || is_standard_stream(name) || name.starts_with('/')
             ? name
             : directory + '/' + name;
}

std::string before_suffix(std::string name, const std::string& text) {
  const std::size_t last = name.find_last_of("./%");
  return name.insert(last != std::string::npos && name[last] == '.' ? last : name.size(), text);
}

std::string unique_name() {
  const time_t start = start_time().tv_sec;
  tm calendar{};
  std::array<char, 16> date{};
  strftime(date.data(), date.size(), "%y%m%d-%H%M%S", localtime_r(&start, &calendar));
  std::array<unsigned char, 12> random{};
  [[maybe_unused]] const ssize_t filled = getrandom(random.data(), random.size(), GRND_NONBLOCK);
  constexpr std::string_view letters =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  std::string name = std::string(date.data()) + "_%pid%_";
  for (const unsigned char byte : random) name += letters[byte % letters.size()];
  return name;
}

Destination::Destination(const std::string& pattern, Options options)
    : pattern_(absolute(options.is_merged ? pattern : apart_by_rank(pattern))), options_(options) {
  if (is_standard_stream(pattern_)) return;
  const Expanded name = expand(pattern_);
  if ((name.fixed == std::string::npos && !options_.is_merged) || options_.is_stream) {
    file_ = ClaimedFile::claim(name.path, options_.is_stream);
    is_name_complete_ = name.missing.empty();
    return;
  }
  const auto check_directory = [&] {
    const std::string directory = name.path.substr(0, name.path.rfind('/', name.fixed) + 1);
    make_directories_for(directory);
    if (access(directory.c_str(), W_OK) != 0) throw system_error(directory, "create files there");
  };
  // Ranks may see different folders, and one that gave up its channel would leave the rest waiting.
  if (!options_.is_merged || world.size == 1) {
    check_directory();
  } else if (world.rank == 0) {
    attempt(check_directory);
  }
}

Destination::Destination() : options_{{}, true} {}

// NOLINTNEXTLINE(bugprone-exception-escape): only for lack of memory
Destination::~Destination() {
  if (file_ && !is_name_complete_)
    say_once("%" + expand(pattern_).missing +
             "% had no value, so the process id stands for it in " + file_->file().name());
  release();
}

void Destination::release() {
  if (file_) file_->release();
  forget_file();
}

void Destination::forget_file() {
  file_.reset();
  provisional_from_.reset();
}

void Destination::start_piece() {
  if (is_standard_stream(pattern_)) return;
  if (pattern_.empty()) {
    if (!file_) file_ = std::make_shared<ClaimedFile>(File::temporary());
  } else if (!file_ || !options_.is_stream || !is_name_complete_) {
    const Expanded name = expand(pattern_);
    is_name_complete_ = name.missing.empty();
    if (!file_ || !options_.is_stream || is_name_complete_) {
      const std::shared_ptr<ClaimedFile> file = ClaimedFile::claim(name.path, options_.is_stream);
      if (file_ && options_.is_stream) {
        file_->move_to(*file);
      } else if (file != file_) {
        release();
      }
      file_ = file;
    }
  }
  if (options_.appends == true) file_->keep();
  if (options_.appends == false) file_->cut_to(0);
  // Unless another channel has written since.
  if (provisional_from_ && file_->size() == written_to_) file_->cut_to(*provisional_from_);
  provisional_from_.reset();
}

void Destination::write(std::string_view bytes) {
  const QuietWrites quiet;
  if (file_) {
    file_->write(bytes);
    if (provisional_from_) written_to_ = file_->size();
    return;
  }
  // What the program has printed comes first.
  std::fflush(is_stdout(pattern_) ? stdout : stderr);
  File::duplicate(is_stdout(pattern_) ? STDOUT_FILENO : STDERR_FILENO, pattern_).write(bytes);
}

const std::string& Destination::name() const {
  return file_->file().name();
}

bool Destination::can_take_back() const {
  return file_ && file_->is_regular();
}

void Destination::start_provisional() {
  if (can_take_back()) provisional_from_ = written_to_ = file_->size();
}

void Destination::restart() {
  if (file_) file_->cut_to(0);
  provisional_from_.reset();
}

Input Destination::as_input() const {
  return {.name = "the trace", .size = file_->size(), .file = {file_, &file_->file()}};
}

}  // namespace caliq::recorder
