// Reads every entry of a file through the library, and perhaps writes it again, for run.py.
//
//   read_records [text|compact] FILE

#include <caliq/format.hpp>
#include <cstdio>
#include <optional>

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) {
  std::optional<caliq::FileWriter> writer;
  if (argc == 3) {
    const bool is_text = std::string_view(argv[1]) == "text";
    writer.emplace("-", is_text ? caliq::Encoding::text : caliq::Encoding::compact);
  }
  std::size_t entries = 0;
  caliq::read_file(argv[argc - 1], {[&](std::span<const caliq::Entry> record) {
                     entries += record.size();
                     if (writer) writer->write(record);
                   }});
  writer ? writer->close() : void(std::printf("%zu\n", entries));
}
