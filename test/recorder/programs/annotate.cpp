// Annotates as its arguments say, so that a test shows the program beside its output.
//
//   +a  -a  a              begin, end, or both
//   3[ ... ]               repeat                 4{ ... }     in threads, and join them
//   loop=name:3[ ... ]     a marked loop          phase=a[ ... ]
//   fork[ ... ]            in a child, and wait   detach[ ... ]   in a thread that is left running
//   word=argument          see `commands`
//
// As annotate_mpi it also has commands for MPI calls, and rank=1[ ... ] for one rank alone.

#include <caliper/cali-manager.h>
#include <caliper/cali.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <span>
#include <sstream>
#include <thread>

#ifdef WITH_MPI
#include <caliper/MpiChannelManager.h>
#endif

namespace {

using Words = std::span<char* const>;
using Text = const std::string&;

std::string before(Text text, char mark) {
  return text.substr(0, text.find(mark));
}

std::string after(Text text, char mark) {
  return text.contains(mark) ? text.substr(text.find(mark) + 1) : "";
}

cali::ConfigManager& manager() {
  static cali::ConfigManager instance;
  return instance;
}

void spin(long milliseconds) {
  const auto used = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000 + time.tv_nsec / 1000;
  };
  for (const long end = used() + 1000 * milliseconds; used() < end;) {
  }
}

void touch(std::size_t megabytes) {
  const std::size_t size = megabytes << 20;
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, size, MADV_NOHUGEPAGE);
  memset(pages, 1, size);
  munmap(pages, size);
}

void churn() {
  std::vector<std::string> texts(64);
  for (std::size_t i = 0;; ++i) std::string(2000 + i % 3000, 'x').swap(texts[i * 7 % 64]);
}

/// Prints a half, to show that it has.
void adopt_locale() {
  std::locale::global(std::locale(""));
  std::printf("%.1f\n", 0.5);
}

void configure(Text text) {
  if (!manager().add(text.c_str())) std::cerr << "error: " << manager().error_msg() << '\n';
}

void set(Text pair, int properties) {
  cali::Annotation(before(pair, ':').c_str(), properties).set(std::stol(after(pair, ':')));
}

/// Each under a name of its own.
void for_names(Text count, void (*use)(const char* name, int value)) {
  for (int i = 0; i < std::stoi(count); ++i) use(('n' + std::to_string(i)).c_str(), i);
}

void visit(const char* name, int value) {
  cali_begin_int_byname(name, value);
  cali_end_byname(name);
}

const std::map<std::string, std::function<void(Text)>> commands{
    {"sleep", [](Text milliseconds) { usleep(1000 * std::stoi(milliseconds)); }},
    {"spin", [](Text milliseconds) { spin(std::stol(milliseconds)); }},
    {"touch", [](Text megabytes) { touch(std::stoul(megabytes)); }},
    {"churn", [](Text) { churn(); }},
    {"set", [](Text pair) { set(pair, 0); }},
    {"share", [](Text pair) { set(pair, CALI_ATTR_SCOPE_PROCESS); }},
    {"metric",
     [](Text pair) {
       set(pair, CALI_ATTR_ASVALUE | CALI_ATTR_AGGREGATABLE | CALI_ATTR_SKIP_EVENTS);
     }},
    {"unset", [](Text name) { cali_end_byname(name.c_str()); }},
    {"global",
     [](Text pair) {
       cali_set_global_string_byname(before(pair, ':').c_str(), after(pair, ':').c_str());
     }},
    {"visit-many", [](Text count) { for_names(count, visit); }},
    {"set-many", [](Text count) { for_names(count, cali_set_int_byname); }},
    {"global-many", [](Text count) { for_names(count, cali_set_global_int_byname); }},
    {"config", configure},
    {"start", [](Text) { manager().start(); }},
    {"stop", [](Text) { manager().stop(); }},
    {"flush", [](Text) { manager().flush(); }},
    {"run", [](Text command) { std::ignore = std::system(command.c_str()); }},
    {"chdir", [](Text path) { std::ignore = chdir(path.c_str()); }},
    {"locale", [](Text) { adopt_locale(); }},
    {"close-files", [](Text) { closefrom(3); }},
    {"raise", [](Text number) { std::raise(std::stoi(number)); }},
    {"handle", [](Text number) { std::signal(std::stoi(number), [](int) {}); }},
    {"exit", [](Text) { std::exit(0); }},
    {"quit", [](Text) { _exit(0); }},
    {"cali-flush", [](Text) { cali_flush(0); }},
    {"delete", [](Text) { manager() = cali::ConfigManager(); }},
#ifdef WITH_MPI
    {"init", [](Text) { MPI_Init(nullptr, nullptr); }},
    {"finalize", [](Text) { MPI_Finalize(); }},
    {"barrier",
     [](Text) {
       const volatile auto by_address = &MPI_Barrier;
       by_address(MPI_COMM_WORLD);
     }},
    {"abort", [](Text) { MPI_Abort(MPI_COMM_WORLD, 3); }},
    {"is-finalized",
     [](Text) {
       int answer = 0;
       MPI_Finalized(&answer);
     }},
#endif
};

void run(Words words);

#ifdef WITH_MPI
/// All ranks run the block, and all but the first record it by this configuration.
void run_but_on_first_rank(Text configuration, Words block) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm others = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, rank, &others);
  cali::MpiChannelManager channels(others);
  channels.add(cali::ConfigManager(configuration.c_str()));
  channels.start();
  run(block);
  channels.collective_flush();
}

/// Prints the report of all ranks in brackets, or why there is none.
void run_collectively(Text configuration, Words block) {
  const auto [channel, error] = cali::make_collective_output_channel(configuration.c_str());
  if (!channel) return void(std::cout << error << '\n');
  channel->start();
  run(block);
  std::ostringstream report;
  channel->collective_flush(report, MPI_COMM_WORLD);
  if (!report.str().empty()) std::cout << '[' << report.str() << "]\n";
}
#endif

void run_block(Text head, Words block) {
  const std::string argument = after(head.substr(0, head.size() - 1), '=');
  if (head.starts_with("loop=")) {
    CALI_CXX_MARK_LOOP_BEGIN(marked, before(argument, ':').c_str());
    for (int i = 0, count = std::stoi(after(argument, ':')); i < count; ++i) {
      CALI_CXX_MARK_LOOP_ITERATION(marked, i);
      run(block);
    }
    CALI_CXX_MARK_LOOP_END(marked);
  } else if (head.starts_with("phase=")) {
    CALI_MARK_PHASE_BEGIN(argument.c_str());
    run(block);
    CALI_MARK_PHASE_END(argument.c_str());
  } else if (head == "fork[") {
    if (fork() != 0) return void(wait(nullptr));
    run(block);
    std::exit(0);
#ifdef WITH_MPI
  } else if (head.starts_with("rank=")) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == std::stoi(argument)) run(block);
  } else if (head.starts_with("but-first=")) {
    run_but_on_first_rank(argument, block);
  } else if (head.starts_with("collective=")) {
    run_collectively(argument, block);
#endif
  } else if (head == "detach[") {
    std::thread(run, block).detach();
  } else if (head.ends_with('{')) {
    std::vector<std::jthread> threads(std::stoul(head));
    for (std::jthread& thread : threads) thread = std::jthread(run, block);
  } else {
    for (long count = std::stol(head); count > 0; --count) run(block);
  }
}

int nesting(std::string_view word) {
  return word.ends_with('[') || word.ends_with('{') ? 1 : word == "]" || word == "}" ? -1 : 0;
}

void run(Words words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const char* word = words[at];
    if (nesting(word) > 0) {
      const std::size_t first = at + 1;
      for (int depth = 1; depth > 0;) depth += nesting(words[++at]);
      run_block(word, words.subspan(first, at - first));
    } else if (word[0] == '+') {
      CALI_MARK_BEGIN(word + 1);
    } else if (word[0] == '-') {
      CALI_MARK_END(word + 1);
    } else if (const auto command = commands.find(before(word, '=')); command != commands.end()) {
      command->second(after(word, '='));
    } else {
      CALI_CXX_MARK_SCOPE(word);
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  run({argv + 1, argv + argc});
}
