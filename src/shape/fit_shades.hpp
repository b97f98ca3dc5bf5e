// Least squares on grey values, up to a gain and an offset.
//
// When a part is a variant of the template, its edges disagree about the pose, and whichever are
// sharpest would decide. Grey values weigh the whole part, as correlation does.
#pragma once

#include "shape/least_squares.hpp"
#include "shape/sampling.hpp"

namespace abreast::shape::inline ABREAST_TARGET {

/// Bilinear, and NaN beyond the image, which has at least 2 x 2 pixels.
ABREAST_INLINE Floats gray_at(const Raster& image, const Neighbourhood& around) {
  constexpr int lanes = width_of<Floats>;
  const Ints x = clamp(around.x, 0, static_cast<int>(image.width) - 2);
  const Ints y = clamp(around.y, 0, static_cast<int>(image.height) - 2);
  std::int32_t columns[lanes];
  std::int32_t rows[lanes];
  store(x, columns);
  store(y, rows);
  Bundle<Floats, 4> corners;
  with_sample_type(image, [&]<class T>(T) ABREAST_INLINE_LAMBDA {
    T samples[4][lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      ABREAST_UNROLL
      for (int corner = 0; corner < 4; ++corner) {
        const auto* row = reinterpret_cast<const T*>(image.row(0, rows[lane] + corner / 2));
        samples[corner][lane] = row[columns[lane] + corner % 2];
      }
    }
    ABREAST_UNROLL
    for (int corner = 0; corner < 4; ++corner) corners[corner] = load<Floats>(samples[corner]);
  });
  const auto between = [](Floats a, Floats b, Floats share) { return fma(b - a, share, a); };
  const Floats gray =
      between(between(corners[0], corners[1], around.fraction.x),
              between(corners[2], corners[3], around.fraction.x), around.fraction.y);
  return select(to_floats((x ^ around.x) | (y ^ around.y)) == all(0), gray, all(NAN));
}

ABREAST_INLINE Floats bounded(Floats value) {
  return clamp(select(is_nan(value), all(0), value), -max_shade, max_shade);
}

/// How grey values relate to the model's: value = (gray - offset) * gain.
struct Exposure {
  float offset;
  float gain;
  float correlation;

  ABREAST_INLINE Floats of(Floats gray) const { return bounded((gray - all(offset)) * all(gain)); }
};

/// Corrects `guess`, which keeps the sums in range whatever the scene's units are.
template <class Team>
ABREAST_INLINE Exposure measure_exposure(const TrackPlan& plan, const Pose& pose, int count,
                                         const Exposure& guess, const Team& team) {
  constexpr float unit = 1 << 13;
  const Points& shades = plan.shades;
  const Placing placing(shades, pose.angle, pose.scale);
  const auto totals =
      team.template sum<5>(std::min(count, shades.padded()), [&](int first) ABREAST_INLINE_LAMBDA {
        const Floats gray = gray_at(plan.image, Neighbourhood(pose, placing(first).offset));
        const Floats share = load<Floats>(shades[Points::share] + first) * all(unit);
        const Floats seen = guess.of(gray);
        const Floats weighted = share * seen;
        return Bundle<Ints, 5>{{nearest(share), nearest(weighted), nearest(weighted * seen),
                                nearest(weighted * load<Floats>(shades[Points::value] + first)),
                                nearest(keep_if(is_nan(gray), share))}};
      });
  const auto mean_of = [&](int term) {
    return static_cast<float>(totals[term]) / static_cast<float>(totals[0]);
  };
  const float mean = mean_of(1);
  const float deviation = sqrtf(std::max(mean_of(2) - mean * mean, 1e-4F));
  const float correlation = totals[4] > 0 ? 0 : mean_of(3) / deviation;
  return {guess.offset + mean / guess.gain, guess.gain / (correlation < 0 ? -deviation : deviation),
          fabsf(correlation)};
}

/// From the range of a few samples.
ABREAST_INLINE Exposure guess_exposure(const TrackPlan& plan, const Pose& pose) {
  const Placing placing(plan.shades, pose.angle, pose.scale);
  Limits range{INFINITY, -INFINITY};
  ABREAST_NO_UNROLL
  for (int first = 0; first < Points::multiple; first += width_of<Floats>) {
    float grays[width_of<Floats>];
    store(gray_at(plan.image, Neighbourhood(pose, placing(first).offset)), grays);
    for (const float gray : grays) range = {std::min(range.low, gray), std::max(range.high, gray)};
  }
  return {(range.low + range.high) / 2, 2 / (range.high - range.low), 0};
}

/// Towards where the scene has the model's `value`.
ABREAST_INLINE Pull pull_of_shade(const TrackPlan& plan, const Neighbourhood& around,
                                  const Exposure& exposure, Floats value, Floats share) {
  // The field's slope is smoother than the image's, which steps over small hollows in the error.
  const Vec gradient = gradient_at(plan.stages[plan.count - 1].field, around);
  const Floats gain = all(exposure.gain / (direction_length * unit_slope_strength));
  const Vec slope{bounded(gradient.x * gain), bounded(gradient.y * gain)};
  const Floats square = dot(slope, slope) + all(1e-6F);
  const Floats run = inverse_sqrt<1>(square);
  return {{slope.x * run, slope.y * run},
          clamp((value - exposure.of(gray_at(plan.image, around))) * run, -4.0F, 4.0F),
          min(share * square, all(1)),
          all(0)};
}

/// Its correlation is 0 if there is none to measure, and rough if it is well below `wanted`.
template <class Team>
ABREAST_INLINE Exposure exposure_at(const TrackPlan& plan, const Pose& pose, float wanted,
                                    const Team& team) {
  constexpr int glanced_shades = 128;
  if (std::min(plan.image.width, plan.image.height) < 2) return {};
  const Exposure guess = guess_exposure(plan, pose);
  if (!(guess.gain > 0 && guess.gain < INFINITY)) return {};
  // A glance at a few samples turns most false matches away.
  const Exposure glance = measure_exposure(plan, pose, glanced_shades, guess, team);
  if (!(glance.correlation > wanted - 0.1F)) return glance;
  return measure_exposure(plan, pose, plan.shades.padded(), glance, team);
}

template <class Team>
ABREAST_INLINE Pose fit_shades(const TrackPlan& plan, Pose pose, const Exposure& exposure,
                               const Team& team) {
  constexpr int most_steps = 8;
  constexpr int rough_shades = 512;
  constexpr float rough_move = 0.3F;
  constexpr float settled = 0.1F;
  const Points& shades = plan.shades;
  int count = std::min(shades.padded(), int{rough_shades});
  for (int step = 0; step < most_steps; ++step) {
    const NormalEquations equations =
        linearise(shades, count, plan.shade_radius, pose, team,
                  [&](int first, const Placed& point) ABREAST_INLINE_LAMBDA {
                    return pull_of_shade(plan, Neighbourhood(pose, point.offset), exposure,
                                         load<Floats>(shades[Points::value] + first),
                                         load<Floats>(shades[Points::share] + first));
                  });
    const float square_move = advance(pose, equations, plan.shade_radius, plan);
    if (square_move < settled * settled && count == shades.padded()) break;
    if (square_move < rough_move * rough_move || step >= most_steps / 2) count = shades.padded();
  }
  return pose;
}

}  // namespace abreast::shape::inline ABREAST_TARGET
