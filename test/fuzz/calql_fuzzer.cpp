// Any query either runs or is refused with an Error.

#include <caliq/error.hpp>

#include "test/support/answer.hpp"
#include "test/support/sandbox.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace caliq::test;
  static const std::vector<std::string> files{
      read_file(CALIQ_TEST_SOURCES "/data/profile.cali"),
      read_file(CALIQ_TEST_SOURCES "/data/described.cali"),
      read_file(CALIQ_TEST_SOURCES "/fuzz/seeds/text/types.cali")};
  try {
    answer({data, size}, files);
  } catch (const caliq::Error&) {
    // A refusal is an answer. Any other exception is a fault, and ends the run.
  }
  return 0;
}
