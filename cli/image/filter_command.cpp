#include "cli/image/filter_command.hpp"

#include <algorithm>
#include <memory>

#include "abreast/io.hpp"
#include "cli/batch.hpp"
#include "cli/errors.hpp"
#include "cli/image_files.hpp"
#include "cli/termination.hpp"

namespace abreast::cli {
namespace {

struct FilterRun {
  ImageFilter filter;
  BatchOptions batch = {};
  io::WriteOptions write = {};
  std::optional<int> page = {};
  int channel_axis = -1;
};

bool is_npy(const std::filesystem::path& path) {
  return io::image_format_for(path) == io::ImageFormat::npy;
}

/// `image` with the axis `from` moved to `to`; either may count from the end. Grey has no such
/// axis.
View with_channels_moved(const View& image, int from, int to) {
  const int rank = image.rank();
  if (rank < 3) return image;
  if (std::min(from, to) < -rank || std::max(from, to) >= rank) {
    throw Failure("--channel-axis is {}, but the array has {} axes", from == -1 ? to : from, rank);
  }
  const auto moved = [&](const Extents& extents) {
    std::vector<std::int64_t> values(extents.begin(), extents.end());
    values.erase(values.begin() + (from + rank) % rank);
    values.insert(values.begin() + (to + rank) % rank, extents[(from + rank) % rank]);
    return Extents(values);
  };
  return {image.data(), image.dtype(), moved(image.shape()), moved(image.strides())};
}

Array stacked(std::span<const View> layers) {
  const View& first = layers.front();
  Shape shape = {std::ssize(layers)};
  for (const std::int64_t extent : first.shape()) shape.push_back(extent);
  Array stack = Array::empty(shape, first.dtype());
  auto* target = static_cast<std::byte*>(stack.data());
  for (const View& layer : layers) {
    copy(layer, MutableView(target, layer.dtype(), layer.shape(),
                            contiguous_strides(layer.shape(), layer.dtype())));
    target += layer.bytes();
  }
  return stack;
}

std::vector<Array> read_input(const FilterRun& run, const FilePair& pair) {
  if (run.page) return {io::read_image(pair.input, {.page = *run.page})};
  std::vector<Array> pages = io::read_pages(pair.input);
  if (pages.size() > 1 && io::image_format_for(pair.output) != io::ImageFormat::tiff) {
    throw Failure("it has {} pages; write a .tif to keep them all, or choose one with --page",
                  pages.size());
  }
  return pages;
}

/// The first result of every page, then the second of every page.
std::vector<Array> filter_pages(const FilterRun& run, const FilePair& pair) {
  const std::optional<io::ImageFormat> format = io::image_format_for(pair.output);
  const bool holds_all = format == io::ImageFormat::tiff || format == io::ImageFormat::npy;
  std::vector<Array> pages = read_input(run, pair);
  std::vector<Array> outputs;
  for (std::size_t page = 0; page < pages.size(); ++page) {
    const Array input = std::exchange(pages[page], {});
    const std::vector<Array> results =
        run.filter.apply(with_channels_moved(input, is_npy(pair.input) ? run.channel_axis : -1, -1),
                         {.device = run.batch.device});
    if (results.size() > 1 && !holds_all) return {run.filter.draw(results)};
    outputs.resize(results.size() * pages.size());
    for (std::size_t i = 0; i < results.size(); ++i) outputs[i * pages.size() + page] = results[i];
  }
  return outputs;
}

FileResult filter_file(const FilterRun& run, const FilePair& pair) {
  const std::vector<Array> outputs = filter_pages(run, pair);
  std::vector<View> pages(outputs.begin(), outputs.end());
  Array stack;
  if (is_npy(pair.output)) {
    for (View& page : pages) page = with_channels_moved(page, -1, run.channel_axis);
    if (pages.size() > 1) pages = {stack = stacked(pages)};
  }
  {
    const WritingOutput writing;
    io::write_pages(pair.output, pages, run.write);
  }

  // The input, the filter's scratch and the encoded file each take about as much as the output.
  std::int64_t bytes = 0;
  for (const View& page : pages) bytes += 4 * page.bytes();
  const Shape& shape = pages[0].shape();
  return {bytes,
          {{"shape", std::vector(shape.begin(), shape.end())},
           {"dtype", std::string(name(pages[0].dtype()))},
           {"pages", std::ssize(pages)}}};
}

/// Lets the library judge the options and the device once, on one pixel, not once for each file.
void check_options(const FilterRun& run) {
  if (run.write.quality < 1 || run.write.quality > 100) {
    throw UsageError("--quality is {}; allowed are 1 to 100", run.write.quality);
  }
  if (run.page.value_or(0) < 0) throw UsageError("--page is {}; pages count from 0", *run.page);
  constexpr std::array<std::uint8_t, 3> pixel = {};
  blaming_usage(
      [&] { run.filter.apply(View(pixel.data(), {1, 1, 3}), {.device = run.batch.device}); });
}

int run_filter(const FilterRun& run, const Arguments& paths) {
  PlanOptions options = run.batch.plan;
  options.reads_part = run.page.has_value();
  const FilePlan plan = plan_files(paths, image_files, options);
  check_options(run);
  return run_batch(plan, run.batch, [&](const FilePair& pair) { return filter_file(run, pair); });
}

}  // namespace

Command filter_command(ImageFilter filter) {
  const auto run = std::make_shared<FilterRun>(FilterRun{std::move(filter)});
  std::vector<Option> options = run->filter.options;
  options.insert(
      options.end(),
      {option("--channel-axis", "N", "The axis of the channels in .npy files [-1]",
              run->channel_axis),
       option("--page", "N", "Filter one page of a TIFF, from 0 [all]", run->page),
       option("--quality", "N", fmt::format("Of JPEG outputs, 1 to 100 [{}]", run->write.quality),
              run->write.quality)});
  std::ranges::move(batch_options(run->batch), std::back_inserter(options));
  return {.name = run->filter.name,
          .summary = run->filter.summary,
          .arguments = "IN... OUT",
          .arguments_help = "An image and its output, or images and folders and an output folder",
          .options = std::move(options),
          .run = [run](const Arguments& paths) { return run_filter(*run, paths); }};
}

}  // namespace abreast::cli
