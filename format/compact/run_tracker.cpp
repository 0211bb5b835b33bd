#include "format/compact/run_tracker.hpp"

#include <algorithm>

namespace caliq::compact {

Run RunTracker::named(Run run, Catalog::Editor& editor) const {
  if (!run.file) run.file = editor.name(source_.name);
  return run;
}

void RunTracker::add(Batch& batch, Catalog::Editor& editor, const BlockHeader& header,
                     StoredBlock& block, const BlockFinder& rest,
                     std::span<const SiftedShape> shapes) {
  const ReadRequest& request = source_.request;
  for (const SiftedNode node : block.nodes()) {
    if (const Attribute* attribute = node.whole->defines)
      inheritance_.note(*attribute, attribute->is(property::global));
  }
  for (const std::uint32_t id : block.head().global_attributes)
    inheritance_.note(attribute_of(block.nodes()[id]), true);
  inheritance_.doubt([&](Name name) {
    return !shapes.empty() && std::ranges::all_of(shapes, [&](const SiftedShape& one) {
      return is_plainly_in(*one.shape, name);
    });
  });
  // The block that ended the run may have been lost, or not have been needed.
  if (open_ && open_->number != header.first_run) end_open_run(batch, editor);
  const bool inherits = request.file || inheritance_.needs_globals();
  const bool shapes_need_runs =
      request.runs_for && (open_ || std::ranges::any_of(shapes, [&](const SiftedShape& one) {
                             return request.runs_for(*one.shape);
                           }));
  if (!inherits && !request.runs && !request.definitions && !request.salvage && !shapes_need_runs) {
    batch.add_span({{}, batch.row_count + block.head().layout.rows});
    return;
  }

  ended_runs = header.first_run;
  for (const Block::Piece& piece : block.runs(editor)) {
    if (!open_) open_ = {ended_runs};
    OpenRun& open = *open_;
    ended_runs += piece.ends ? 1 : 0;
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
    StoredBlock block(source_.label(), *source_.bytes, found.offset, *found.header, arena);
    block.bind(source_, editor);
    const std::vector<Block::Piece> pieces = block.runs(editor);
    if (!pieces.empty()) run = pieces.front().run.value_or(run);
    if (!pieces.empty() && pieces.front().ends) break;
  }

  return run;
}

}  // namespace caliq::compact
