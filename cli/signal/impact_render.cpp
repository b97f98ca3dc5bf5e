#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/errors.hpp"
#include "cli/signal/impact.hpp"
#include "cli/signal/options.hpp"
#include "cli/signal/plan.hpp"
#include "cli/terminal.hpp"
#include "cli/termination.hpp"

namespace abreast::cli {
namespace {

namespace fs = std::filesystem;

struct RenderRun {
  signal::Collision collision;
  double fs = signal::MixerOptions().fs;
  io::SignalWriteOptions write;
  bool json = false;
};

int render(const RenderRun& run, const Arguments& paths) {
  if (paths.size() != 2) throw UsageError("one material and one output are required: MATERIAL OUT");
  const fs::path output = paths[1];
  if (!signal_files.has_known_extension(output)) {
    throw UsageError("'{}' must end in {}", output.native(), signal_files.extensions);
  }
  protect_inputs(std::vector<fs::path>{paths[0]}, {&output, 1});
  const signal::Material material = material_named(paths[0]);
  const Array sound = blaming_usage([&] { return material.render(run.collision, run.fs); });
  if (sound.size() == 0) {
    throw Failure("the collision is silent: it misses, or the material has nothing below {:g} Hz",
                  run.fs / 2);
  }
  double peak = 0;
  for (const float sample : std::span(static_cast<const float*>(sound.data()), sound.size())) {
    peak = std::max<double>(peak, std::abs(sample));
  }

  const WritingOutput writing;
  io::SignalWritten written =
      io::write_signal(output, sound, io::info_of(sound, run.fs), run.write);
  if (peak > 1 || written.clipped > 0) {
    written.notes.push_back(
        fmt::format("its peak is {:.3g} times full scale, and {} samples were "
                    "clipped; lower --speed",
                    peak, written.clipped));
  }
  for (const std::string& note : written.notes) print_warning(output.native(), note);
  if (run.json) {
    print_json({{"material", paths[0]},
                {"output", paths[1]},
                {"frames", sound.size()},
                {"fs", run.fs},
                {"peak", peak},
                {"clipped", written.clipped},
                {"warnings", written.notes}});
  }
  return 0;
}

}  // namespace

Command impact_render() {
  const auto run = std::make_shared<RenderRun>();
  signal::Collision& collision = run->collision;
  const auto number = [](std::string name, std::string unit, std::string_view help, double& value) {
    return option(std::move(name), std::move(unit), fmt::format("{} [{}]", help, value), value);
  };
  return {.name = "render",
          .summary = "Write the sound of one collision",
          .arguments = "MATERIAL OUT",
          .arguments_help = fmt::format("{}, and the sound to write", material_help),
          .options = {number("--speed", "M/S", "Of the collision", collision.speed),
                      number("--angle", "DEGREES", "0 is head-on, and 90 misses", collision.angle),
                      number("--size", "FACTOR", "Twice is an octave lower", collision.size),
                      number("--variation", "SHARE", "How much the place struck matters, 0 to 1",
                             collision.variation),
                      count_option("--seed", "Chooses that place, and the noise [0]", 0,
                                   collision.seed),
                      number("--fs", "HZ", "The sample rate", run->fs),
                      sample_format_option("float32", run->write),
                      flag("--json", "Print a report as JSON", run->json)},
          .run = [run](const Arguments& paths) { return render(*run, paths); }};
}

}  // namespace abreast::cli
