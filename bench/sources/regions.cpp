// Prints the nanoseconds that a region takes, and the peak memory in kilobytes. It compiles
// against caliq and against Caliper, and overhead.py runs it with both.
//
//   regions literal|call|built|shuffled|loop|clock REGIONS THREADS

#include <caliper/cali.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

// Each of these does four regions.

void literal() {
  CALI_MARK_BEGIN("step");
  CALI_MARK_BEGIN("forces");
  CALI_MARK_BEGIN("hourglass control");
  CALI_MARK_END("hourglass control");
  CALI_MARK_END("forces");
  CALI_MARK_BEGIN("positions");
  CALI_MARK_END("positions");
  CALI_MARK_END("step");
}

void call() {
  cali_begin_region("step");
  cali_begin_region("forces");
  cali_begin_region("hourglass control");
  cali_end_region("hourglass control");
  cali_end_region("forces");
  cali_begin_region("positions");
  cali_end_region("positions");
  cali_end_region("step");
}

/// One buffer holds each name in turn, so its address says nothing.
void built() {
  constexpr std::array<std::array<char, 24>, 4> names{
      {{"step"}, {"forces"}, {"hourglass control"}, {"positions"}}};
  std::array<char, 24> buffer{};
  const auto name = [&](std::size_t index) { return (buffer = names[index]).data(); };
  cali_begin_region(name(0));
  cali_begin_region(name(1));
  cali_begin_region(name(2));
  cali_end_region(name(2));
  cali_end_region(name(1));
  cali_begin_region(name(3));
  cali_end_region(name(3));
  cali_end_region(name(0));
}

/// Names of 64 kernels, in an order that cannot be foreseen.
void shuffled() {
  thread_local std::uint64_t random = 1;
  std::array<char, 16> name{"kernel_00"};
  for (int i = 0; i < 4; ++i) {
    random = random * 6364136223846793005U + 1;
    name[7] = static_cast<char>('0' + (random >> 61));
    name[8] = static_cast<char>('0' + (random >> 58) % 8);
    cali_begin_region(name.data());
    cali_end_region(name.data());
  }
}

void loop() {
  CALI_CXX_MARK_LOOP_BEGIN(steps, "steps");
  for (int i = 0; i < 3; ++i) {
    CALI_CXX_MARK_LOOP_ITERATION(steps, i);
  }
}

/// The floor: two reads of the clock for each region.
void clock_only() {
  for (int i = 0; i < 8; ++i) {
#ifdef __x86_64__
    asm volatile("" : : "r"(__builtin_ia32_rdtsc()));
#else
    asm volatile("" : : "r"(std::chrono::steady_clock::now().time_since_epoch().count()));
#endif
  }
}

/// Unlike getrusage, this leaves out the peak of the process that started this one.
long peak_kilobytes() {
  std::ifstream status("/proc/self/status");
  long size = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> size;
  return size;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> kinds{{"literal", literal}, {"call", call},
                                                {"built", built},     {"shuffled", shuffled},
                                                {"loop", loop},       {"clock", clock_only}};
  if (argc != 4 || !kinds.contains(argv[1])) {
    std::fputs("usage: regions literal|call|built|shuffled|loop|clock REGIONS THREADS\n", stderr);
    return 2;
  }
  const long regions = std::strtol(argv[2], nullptr, 10);
  const auto work = [step = kinds.at(argv[1]), regions] {
    for (long done = 0; done < regions; done += 4) step();
  };

  CALI_CXX_MARK_FUNCTION;
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::thread> others;
  for (int i = 1; i < std::strtol(argv[3], nullptr, 10); ++i) others.emplace_back(work);
  work();
  for (std::thread& other : others) other.join();
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  std::printf("%.2f %ld\n", time.count() / static_cast<double>(regions), peak_kilobytes());
}
