#include "format/batch_reader.hpp"

#include "format/encodings.hpp"

namespace caliq {

bool BatchReader::next(Loaded& loaded) {
  if (!start(loaded)) return false;
  finish(loaded, demand_);
  return true;
}

bool BatchReader::start(Loaded& loaded) {
  loaded.batch.clear();
  loaded.chunk = reader_->next();
  loaded.reader = reader_;
  if (!loaded.chunk) return false;
  loaded.chunk->scan(loaded.batch, nullptr);
  {
    Catalog::Editor editor = catalog_.edit();
    loaded.chunk->bind(loaded.batch, editor);
  }
  if (const Source* rest = loaded.chunk->rest()) reader_ = open_reader(*rest);
  return true;
}

void BatchReader::finish(Loaded& loaded, Demand& demand) {
  loaded.chunk->decode(loaded.batch, demand);
  loaded.batch.load_rows();
}

}  // namespace caliq
