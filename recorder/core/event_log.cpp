#include "recorder/core/event_log.hpp"

#include <algorithm>
#include <utility>

#include "recorder/core/guest.hpp"

namespace caliq::recorder {

void EventLog::append(std::span<const Event> events) {
  const std::uint32_t size = size_.load(std::memory_order_relaxed);
  std::ranges::copy(events, &events_[size]);
  size_.store(size + static_cast<std::uint32_t>(events.size()), std::memory_order_release);
}

EventLog::Attachment* EventLog::find(const Collector& collector) {
  for (Attachment& attachment : attachments_) {
    if (attachment.collector == &collector) return &attachment;
  }
  return nullptr;
}

EventLog::Attachment& EventLog::attach(Collector& collector, const TrackOwner& owner) {
  if (Attachment* known = find(collector)) return *known;
  if (!events_) events_ = std::make_unique_for_overwrite<Event[]>(capacity + slack);
  collector.has_had_tracks = true;
  return attachments_.emplace_back(Attachment{&collector, collector.make_track(owner)});
}

void EventLog::replay() {
  const std::uint32_t size = size_.load(std::memory_order_acquire);
  const std::uint32_t first = std::exchange(replayed_, size);
  if (first == size) return;
  const TimeScale scale;
  for (Attachment& attachment : attachments_) {
    try {
      if (attachment.is_live) attachment.track->replay({&events_[first], size - first}, scale);
    } catch (const std::exception& error) {
      // The track has lost its place, and the others must not.
      attachment.is_live = false;
      say_once(std::string("a thread stops recording: ") + error.what());
    }
  }
}

void EventLog::replay_and_empty() {
  replay();
  replayed_ = 0;
  size_.store(0, std::memory_order_relaxed);
}

void EventLog::catch_up(Attachment& attachment) {
  replay();
  if (!attachment.is_live) return;
  const TimeScale scale;
  const Event now = Event::numbered(Op::mark, no_channel, scale.tick());
  attachment.track->replay({&now, 1}, scale);
}

std::size_t EventLog::detach(Attachment& attachment) {
  catch_up(attachment);
  const auto place = attachments_.begin() + (&attachment - attachments_.data());
  const Attachment ending = std::move(*place);
  attachments_.erase(place);
  const std::size_t open = ending.is_live ? ending.track->close(TimeScale()) : 0;
  ending.track->contribute(true);
  return open;
}

void EventLog::discard() {
  attachments_.clear();
  replay_and_empty();
}

}  // namespace caliq::recorder
