#include "cli/signal/zero_phase.hpp"

#include "cli/errors.hpp"
#include "cli/signal/blocks.hpp"
#include "core/file/errors.hpp"
#include "core/file/input_file.hpp"
#include "core/file/output_file.hpp"
#include "core/real_types.hpp"
#include "core/views.hpp"

namespace abreast::cli {
namespace {

using signal::EdgePadding;

/// Frames on disk, in a file that is never given a name of its own.
class Scratch {
 public:
  Scratch(const std::filesystem::path& beside, const io::SignalInfo& info)
      : beside_(beside), file_(beside), channels_(info.channels), dtype_(info.dtype()) {}

  void write(std::int64_t first, const View& block) const {
    naming_file("a temporary file", beside_,
                [&] { file_.write_at(offset_of(first), bytes_of(block)); });
  }
  Array read(std::int64_t first, std::int64_t end) const {
    Array block = Array::empty({end - first, channels_}, dtype_);
    read_exactly(file_.descriptor(), offset_of(first), bytes_of(block));
    return block;
  }

 private:
  std::int64_t offset_of(std::int64_t frame) const { return frame * channels_ * size_of(dtype_); }

  std::filesystem::path beside_;
  OutputFile file_;
  std::int64_t channels_;
  DType dtype_;
};

/// Three times the filter's length, to which a first-order section adds only one.
std::int64_t default_padlen(const View& sos) {
  const std::int64_t sections = sos.size() / 6;
  std::array<std::int64_t, 2> first_order = {};
  with_real_type(sos.dtype(), [&]<class T>(T) {
    for (std::int64_t i = 0; i < 2 * sections; ++i) {
      first_order[i % 2] += static_cast<const T*>(sos.data())[3 * i + 2] == 0 ? 1 : 0;
    }
  });
  return 3 * (2 * sections + 1 - std::ranges::min(first_order));
}

std::int64_t default_padlen(const Coefficients& coefficients) {
  if (!coefficients.sos) {
    return 3 * std::max(coefficients.b.size(), coefficients.a ? coefficients.a->size() : 1);
  }
  std::int64_t longest = 0;
  for (std::int64_t channel = 0; channel < coefficients.channels(); ++channel) {
    longest = std::max(longest, default_padlen(coefficients.sections_of(channel)));
  }
  return longest;
}

/// What follows `edge`, whose last frame ends the signal, for one frame less than it has.
Array extension_of(const MutableView& edge, EdgePadding padtype) {
  const Array mirror = copy_to(reversed(edge), Device::cpu());
  Array extension = copy_to(slice(mirror, 0, 1, frames_in(mirror)), Device::cpu());
  if (padtype == EdgePadding::even) return extension;
  with_precision(edge.dtype(), [&]<class Real>(Real) {
    const auto* end = static_cast<const Real*>(mirror.data());
    auto* numbers = static_cast<Real*>(extension.data());
    const std::size_t width = mirror.bytes() / frames_in(mirror) / sizeof(Real);
    for (std::size_t i = 0; i < extension.bytes() / sizeof(Real); ++i) {
      numbers[i] = padtype == EdgePadding::odd ? 2 * end[i % width] - numbers[i] : end[i % width];
    }
  });
  return extension;
}

/// Fills `scratch`, and returns the filter that is ready to go back through it.
BlockFilter filter_forwards(SignalJob& job, const Coefficients& coefficients, EdgePadding padtype,
                            std::int64_t padlen, const Scratch& scratch) {
  BlockFilter filter;
  Array last_inputs = silence(0, job.info());
  Array outputs;
  std::int64_t done = 0;
  job.for_each_block(std::max(block_frames(job.info()), padlen + 1), [&](const Array& block) {
    if (!filter) {
      const Array lead = extension_of(reversed(slice(block, 0, 0, padlen + 1)), padtype);
      filter = coefficients.settled_on(padlen > 0 ? reversed(lead) : MutableView(block));
      filter(reversed(lead), job.execution());
    }
    last_inputs = last_frames(last_inputs, block, padlen + 1);
    outputs = filter(block, job.execution());
    scratch.write(done, outputs);
    done += frames_in(block);
  });

  const Array tail = filter(extension_of(last_inputs, padtype), job.execution());
  BlockFilter backwards = coefficients.settled_on(reversed(padlen > 0 ? tail : outputs));
  backwards(reversed(tail), job.execution());
  return backwards;
}

}  // namespace

void filter_both_ways(SignalJob& job, const Coefficients& coefficients, const EdgeOptions& edges) {
  const EdgePadding padtype = edges.padtype.value_or(EdgePadding::odd);
  std::int64_t padlen = edges.padlen ? *edges.padlen : default_padlen(coefficients);
  if (padtype == EdgePadding::none) padlen = 0;
  const std::int64_t frames = job.info().frames;
  if (frames == 0) return;
  if (frames <= padlen) {
    throw Failure("it has {} frames, but --zero-phase needs more than --padlen, which is {}",
                  frames, padlen);
  }

  job.expect_passes(3);
  const Scratch scratch(job.pair().output, job.info());
  const BlockFilter backwards = filter_forwards(job, coefficients, padtype, padlen, scratch);
  const std::int64_t step = block_frames(job.info());
  for (std::int64_t end = frames; end > 0; end -= step) {
    const std::int64_t first = std::max<std::int64_t>(end - step, 0);
    const Array block = scratch.read(first, end);
    Execution in_place = job.execution();
    in_place.out = reversed(block);
    backwards(reversed(block), in_place);
    scratch.write(first, block);
    job.advance(end - first);
  }
  for (std::int64_t first = 0; first < frames; first += step) {
    const Array block = scratch.read(first, std::min(first + step, frames));
    job.write(block);
    job.advance(frames_in(block));
  }
}

}  // namespace abreast::cli
