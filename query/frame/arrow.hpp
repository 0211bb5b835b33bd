#pragma once

// Frames through Apache Arrow's C interfaces. The structures are those of its specification:
// https://arrow.apache.org/docs/format/CStreamInterface.html

#include <cstdint>
#include <memory>

#include "query/frame/frame.hpp"

namespace caliq {

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema* out);
  int (*get_next)(ArrowArrayStream*, ArrowArray* out);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

/// A Parquet writer makes a row group of each batch, and this is the usual size of one.
inline constexpr std::size_t arrow_batch_rows = 1 << 20;

ArrowSchema export_schema(const Frame& frame);

/// Its batches point into the frame, and keep it alive. Any thread may release them.
ArrowArrayStream export_stream(std::shared_ptr<const Frame> frame);

}  // namespace caliq
