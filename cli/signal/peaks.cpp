#include "cli/signal/peaks.hpp"

#include <algorithm>
#include <utility>

namespace abreast::cli {
namespace {

bool is_better(const Peak& a, const Peak& b) {
  return a.height > b.height || (a.height == b.height && a.index < b.index);
}

}  // namespace

void PeakFinder::add(const Peak& sample) {
  if (!(sample.height > threshold_)) return;
  const bool follows = last_ && last_->index + 1 == sample.index;
  const bool rises = !follows || sample.height > last_->height;
  if (summit_ && (!follows || sample.height < last_->height)) {
    add_maximum(*summit_);
    summit_.reset();
  }
  if (rises) summit_ = sample;
  last_ = sample;
}

void PeakFinder::add_maximum(const Peak& peak) {
  if (candidate_ && peak.index - candidate_->index > distance_) {
    keep(*candidate_);
    candidate_.reset();
  }
  if (!candidate_ || is_better(peak, *candidate_)) candidate_ = peak;
}

void PeakFinder::keep(const Peak& peak) {
  best_.push_back(peak);
  std::ranges::push_heap(best_, is_better);
  if (best_.size() <= count_) return;
  std::ranges::pop_heap(best_, is_better);
  threshold_ = std::max(threshold_, best_.back().height);
  best_.pop_back();
}

std::vector<Peak> PeakFinder::finish() {
  if (summit_) add_maximum(*summit_);
  if (candidate_) keep(*candidate_);
  std::ranges::sort(best_, is_better);
  return std::move(best_);
}

}  // namespace abreast::cli
