#include "format/reader.hpp"

#include <algorithm>

#include "format/io/bytes.hpp"
#include "format/text/text_reader.hpp"

namespace caliq {

bool ReadRequest::wants(const Attribute& attribute) const {
  // A nested value is part of the path, which no name asks for.
  return all_columns || attribute.is(property::nested) ||
         std::any_of(columns.begin(), columns.end(), [&](Name name) {
           return attribute.answers_to(name) || attribute.carries(name);
         });
}

std::unique_ptr<Reader> open_reader(const Input& input, Catalog& catalog,
                                    const ReadRequest& request) {
  std::unique_ptr<Bytes> bytes = open_bytes(input);
  return open_text_reader(input.name, std::move(bytes), catalog, request);
}

}  // namespace caliq
