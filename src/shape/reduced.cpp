#include "shape/reduced.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace abreast::shape {
namespace {

int cell_for(const Plane<float>& gray, int most_cells) {
  int cell = 1;
  while (ceil_div(gray.width, cell) * ceil_div(gray.height, cell) > most_cells) ++cell;
  return cell;
}

/// From at most 2 x 2 pixels of each cell.
Plane<float> cell_means(const Plane<float>& gray, int cell) {
  if (cell == 1) return gray;
  const int step = ceil_div(cell, 2);
  Plane<float> means(ceil_div(gray.width, cell), ceil_div(gray.height, cell));
  for (int row = 0; row < means.height; ++row) {
    for (int column = 0; column < means.width; ++column) {
      float sum = 0;
      float count = 0;
      for (int y = row * cell; y < std::min((row + 1) * cell, gray.height); y += step) {
        for (int x = column * cell; x < std::min((column + 1) * cell, gray.width); x += step) {
          sum += gray(x, y);
          ++count;
        }
      }
      means(column, row) = sum / count;
    }
  }
  return means;
}

}  // namespace

float background_of(const Plane<float>& gray) {
  std::vector<float> border;
  for (int x = 0; x < gray.width; ++x) {
    border.insert(border.end(), {gray(x, 0), gray(x, gray.height - 1)});
  }
  for (int y = 0; y < gray.height; ++y) {
    border.insert(border.end(), {gray(0, y), gray(gray.width - 1, y)});
  }
  std::erase_if(border, [](float value) { return std::isnan(value); });
  if (border.empty()) return 0;
  const auto middle = border.begin() + std::ssize(border) / 2;
  std::nth_element(border.begin(), middle, border.end());
  return *middle;
}

double brightest_of(const Pattern& pattern) {
  const Plane<float> means = cell_means(pattern.gray, cell_for(pattern.gray, max_footprint_cells));
  float brightest = std::numeric_limits<float>::min();
  for (const float mean : means.values) {
    if (std::isfinite(mean)) brightest = std::max(brightest, std::abs(mean));
  }
  return brightest;
}

Reduced reduced_picture(const Pattern& pattern) {
  const int cell = cell_for(pattern.gray, max_picture_cells);
  const Plane<float> means = cell_means(pattern.gray, cell);
  float low = 0;
  float high = 255;
  if (pattern.dtype != DType::uint8) {
    low = INFINITY;
    high = -INFINITY;
    for (const float mean : means.values) {
      if (!std::isfinite(mean)) continue;
      low = std::min(low, mean);
      high = std::max(high, mean);
    }
  }
  Reduced picture{cell, {means.width, means.height}};
  const float gain = 255 / (high - low);
  std::ranges::transform(means.values, picture.cells.values.begin(), [&](float mean) {
    const float level = (mean - low) * gain + 0.5F;
    return static_cast<std::uint8_t>(level > 0 ? std::min(level, 255.0F) : 0);
  });
  return picture;
}

Array enlarged(const Reduced& picture, int width, int height) {
  struct Between {
    int low;
    int high;
    double share;
  };
  const auto between = [&](int pixel, int cells) {
    const double at = std::clamp((pixel + 0.5) / picture.cell - 0.5, 0.0, cells - 1.0);
    const auto low = static_cast<int>(at);
    return Between{low, std::min(low + 1, cells - 1), at - low};
  };
  const Plane<std::uint8_t>& cells = picture.cells;
  Array result = Array::empty({height, width}, DType::uint8);
  auto* next = static_cast<std::uint8_t*>(result.data());
  for (int y = 0; y < height; ++y) {
    const Between rows = between(y, cells.height);
    for (int x = 0; x < width; ++x) {
      const Between columns = between(x, cells.width);
      const auto along = [&](int row) {
        return std::lerp(cells(columns.low, row), cells(columns.high, row), columns.share);
      };
      *next++ = static_cast<std::uint8_t>(
          std::lround(std::lerp(along(rows.low), along(rows.high), rows.share)));
    }
  }
  return result;
}

Reduced footprint_of(const Pattern& pattern, const std::vector<Edge>& edges, double contrast) {
  const int cell = cell_for(pattern.gray, max_footprint_cells);
  const Plane<float> means = cell_means(pattern.gray, cell);
  const float background = background_of(means);
  Reduced footprint{cell, {means.width, means.height}};
  Plane<std::uint8_t>& cells = footprint.cells;
  for (int y = 0; y < means.height; ++y) {
    for (int x = 0; x < means.width; ++x) {
      cells(x, y) =
          std::abs(means(x, y) - background) >= contrast && pattern.allows(x * cell, y * cell);
    }
  }
  for (const Edge& edge : edges) {
    for (int beside = 0; beside < 9; ++beside) {
      const int x = static_cast<int>(std::lrint(edge.x)) / cell + beside % 3 - 1;
      const int y = static_cast<int>(std::lrint(edge.y)) / cell + beside / 3 - 1;
      if (cells.contains(x, y)) cells(x, y) = 1;
    }
  }
  return footprint;
}

}  // namespace abreast::shape
