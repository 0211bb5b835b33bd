#include "format/compact/run_tracker.hpp"

#include <algorithm>

namespace caliq::compact {

Run RunTracker::named(Run run, Catalog::Editor& editor) const {
  if (!run.file) run.file = editor.name(name_);
  return run;
}

void RunTracker::add(Batch& batch, Catalog::Editor& editor, const BlockHeader& header,
                     StoredBlock& block, const BlockFinder& rest,
                     std::span<const Shape* const> shapes) {
  for (const Node* node : block.nodes()) {
    if (node->defines != nullptr)
      inheritance_.note(*node->defines, node->defines->is(property::global));
  }
  for (const std::uint32_t id : block.head().global_attributes)
    inheritance_.note(*block.nodes()[id]->defines, true);
  // The block that ended the run may have been lost, or not have been needed.
  if (open_ && open_->number != header.first_run) end_open_run(batch, editor);
  const bool inherits = request_.file || inheritance_.needs_globals();
  const bool shapes_need_runs =
      request_.runs_for &&
      (open_ || std::any_of(shapes.begin(), shapes.end(),
                            [&](const Shape* shape) { return request_.runs_for(*shape); }));
  if (!inherits && !request_.runs && !request_.definitions && !shapes_need_runs) {
    batch.add_span({{}, batch.row_count + block.head().layout.rows});
    return;
  }

  std::uint32_t number = header.first_run;
  for (const Block::Piece& piece : block.runs(editor)) {
    if (!open_) open_ = {number};
    OpenRun& open = *open_;
    ++number;
    open.run = piece.run.value_or(open.run);
    if (!open.inherited && inherits) {
      open.inherited = inheritance_.chain(
          editor, named(piece.ends ? open.run : look_ahead(editor, open, rest), editor));
    }
    batch.add_span({named(open.run, editor), batch.row_count + piece.end_row, piece.ends,
                    open.inherited.value_or(nullptr)});
    if (piece.ends) open_.reset();
  }
}

void RunTracker::end_open_run(Batch& batch, Catalog::Editor& editor) {
  if (open_)
    batch.add_span(
        {named(open_->run, editor), batch.row_count, true, open_->inherited.value_or(nullptr)});
  open_.reset();
}

/// The last description of the run. Only headers are read on the way.
Run RunTracker::look_ahead(Catalog::Editor& editor, const OpenRun& open, BlockFinder rest) const {
  Run run = open.run;
  for (;;) {
    const BlockFinder::Found found = rest.next();
    if (!found.header || found.starts_file || found.header->first_run != open.number) break;
    if ((found.header->flags & BlockHeader::describes_first_run) == 0) continue;
    Arena arena;
    StoredBlock block(name_, bytes_, found.offset, *found.header, arena);
    block.bind(catalog_, editor);
    const std::vector<Block::Piece> pieces = block.runs(editor);
    if (!pieces.empty()) run = pieces.front().run.value_or(run);
    if (!pieces.empty() && pieces.front().ends) break;
  }

  return run;
}

}  // namespace caliq::compact
