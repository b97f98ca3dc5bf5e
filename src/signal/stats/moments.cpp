#include "signal/stats/moments.hpp"

#include "core/target.hpp"

namespace abreast::signal {

OwnPyramid::OwnPyramid(const Lines& source, Index top_length, const Launch& launch) {
  pyramid_.length = source.length;
  for (Index piece = 0; piece < std::min(top_length, source.length); ++pyramid_.levels) {
    piece = Index{1} << MomentPyramid::bits_at(pyramid_.levels);
    pyramid_.level_starts[pyramid_.levels] = pyramid_.channel_nodes;
    pyramid_.channel_nodes += pyramid_.count_at(pyramid_.levels);
  }
  memory_ = Array::empty({source.channels(), pyramid_.channel_nodes, sizeof(Moments)}, DType::uint8,
                         launch.device, launch.stream);
  pyramid_.nodes = static_cast<Moments*>(memory_.data());
  for (int level = 0; level < pyramid_.levels; ++level)
    dispatch(MomentPlan{source, pyramid_, level}, launch);
}

}  // namespace abreast::signal
