// Writes a small profile in the compact encoding, then reads it back and prints it.

#include <array>
#include <caliq/format.hpp>
#include <iostream>

namespace {

void write_profile(const std::string& path) {
  caliq::FileWriter writer(path, caliq::Encoding::compact);
  for (std::int64_t step = 0; step < 2; ++step) {
    writer.write(std::array{
        caliq::Entry{"region", "main", caliq::property::nested},
        caliq::Entry{"region", "solve", caliq::property::nested},
        caliq::Entry{"step", step},
        caliq::Entry{.name = "seconds", .value = step == 0 ? 0.25 : 0.5, .unit = "sec"},
    });
  }
  writer.end_run(std::array{caliq::Entry{"ranks", std::int64_t{8}}});
  writer.close();
}

void print(std::span<const caliq::Entry> entries) {
  for (const caliq::Entry& entry : entries) {
    std::cout << ' ' << entry.name << '=';
    std::visit(
        []<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, std::monostate>) std::cout << value;
        },
        entry.value);
  }
  std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::string path = argc > 1 ? argv[1] : "example.cali";
    write_profile(path);
    caliq::read_file(path,
                     {.record = print, .run_end = [](auto, auto globals) { print(globals); }});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
