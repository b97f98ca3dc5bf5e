// A field between its pixels.
#pragma once

#include "lanes/gather.hpp"
#include "shape/placing.hpp"

namespace abreast::shape::inline ABREAST_TARGET {

/// The pixels around `at`, which is relative to the pixel (column, row).
struct Neighbourhood {
  ABREAST_INLINE Neighbourhood(int column, int row, const Vec& at) {
    const Ints whole_x = nearest(at.x - all(0.5F));
    const Ints whole_y = nearest(at.y - all(0.5F));
    fraction = {at.x - to_floats(whole_x), at.y - to_floats(whole_y)};
    x = whole_x + splat<Ints>(column);
    y = whole_y + splat<Ints>(row);
  }

  ABREAST_INLINE Neighbourhood(const Pose& pose, const Vec& offset)
      : Neighbourhood(pose.column, pose.row, {offset.x + all(pose.x), offset.y + all(pose.y)}) {}

  Ints x;  ///< Of the pixel up and left.
  Ints y;
  Vec fraction;
};

/// The bilinear gradient, 127 times its strength long.
ABREAST_INLINE Vec gradient_at(const Field& field, const Neighbourhood& around) {
  const Places places(window_offset(field, around.x, around.y));
  Vec sum{all(0), all(0)};
  ABREAST_UNROLL
  for (int dy = 0; dy < 2; ++dy) {
    const Bundle<Ints, 4> words = places.four_from(field.words + dy * field.pitch);
    const Floats row_weight = dy == 0 ? all(1) - around.fraction.y : around.fraction.y;
    ABREAST_UNROLL
    for (int dx = 0; dx < 2; ++dx) {
      const Floats weight = (dx == 0 ? all(1) - around.fraction.x : around.fraction.x) *
                            row_weight * strength_of(words[dx]);
      const Vec direction = direction_of(words[dx]);
      sum = {fma(weight, direction.x, sum.x), fma(weight, direction.y, sum.y)};
    }
  }
  return sum;
}

/// The mean cosine between the points' directions and the field's. Weak gradients count as 0.
template <class Team>
ABREAST_INLINE float score_at(const Field& field, const Points& points, const Pose& pose,
                              float min_strength, const Team& team) {
  constexpr float unit = 1 << 18;
  const Placing placing(points, pose.angle, pose.scale);
  const auto total = team.template sum<1>(points.padded(), [&](int first) ABREAST_INLINE_LAMBDA {
    const Placed point = placing(first);
    const Vec gradient = gradient_at(field, Neighbourhood(pose, point.offset));
    const Floats square = min(dot(gradient, gradient), all(3e38F));
    const Floats inverse = inverse_sqrt<2>(square);
    const Floats cosine = dot(gradient, facing(point.normal, field.is_axial)) * inverse;
    const auto is_strong = all(min_strength * direction_length) < square * inverse;
    return Bundle<Ints, 1>{{nearest(keep_if(is_strong, clamp(cosine, -1.0F, 1.0F)) * all(unit))}};
  });
  // Rounding must not keep an exact copy from a score of 1.
  constexpr float exact = 1.00001F;
  return exact * static_cast<float>(total[0]) / (unit * static_cast<float>(points.count));
}

/// The weights of four pixels for a cubic B-spline and its derivatives.
struct Spline {
  ABREAST_INLINE explicit Spline(Floats t) {
    const Floats u = all(1) - t;
    const Floats tt = t * t;
    const Floats uu = u * u;
    const auto inner = [](Floats a, Floats aa) ABREAST_INLINE_LAMBDA {
      return fma(fma(a, all(0.5F), all(-1)), aa, all(2.0F / 3));
    };
    value = {{uu * u * all(1.0F / 6), inner(t, tt), inner(u, uu), tt * t * all(1.0F / 6)}};
    slope = {{uu * all(-0.5F), fma(t, all(1.5F), all(-2)) * t, fma(u, all(-1.5F), all(2)) * u,
              tt * all(0.5F)}};
    bend = {{u, fma(t, all(3), all(-2)), fma(u, all(3), all(-2)), t}};
  }

  Bundle<Floats, 4> value;
  Bundle<Floats, 4> slope;
  Bundle<Floats, 4> bend;
};

struct Crest {
  /// How far along the normal the gradient is strongest, at most `reach`.
  Floats distance;
  /// Of the gradient here: its part along the normal, and the cosine of its angle to it.
  Floats strength;
  Floats cosine;
  /// How sharply that part peaks, as minus its second derivative.
  Floats sharpness;

  static constexpr float reach = 2;
};

/// One step of Newton's method towards the nearest edge. The template's points are where this gives
/// 0, so what it does to corners and thin lines is the same in both images. `sign` is -1 for an
/// inverted part.
ABREAST_INLINE Crest crest_near(const Field& field, const Neighbourhood& around, const Vec& normal,
                                float sign) {
  const Places places(window_offset(field, around.x - splat<Ints>(1), around.y - splat<Ints>(1)));
  const Ints factors = factors_of(facing(normal, field.is_axial), sign * direction_length);
  const Spline across(around.fraction.x);
  const Spline down(around.fraction.y);
  Floats height = all(0), near_along = all(0), near_total = all(0);
  Floats dx = all(0), dy = all(0), dxx = all(0), dxy = all(0), dyy = all(0);
  ABREAST_UNROLL
  for (int row = 0; row < 4; ++row) {
    const Bundle<Ints, 4> words = places.four_from(field.words + row * field.pitch);
    Floats value = all(0), slope = all(0), bend = all(0);
    ABREAST_UNROLL
    for (int column = 0; column < 4; ++column) {
      const Floats strength = strength_of(words[column]);
      const Floats along = strength * to_floats(dot_direction(words[column], factors));
      value = fma(across.value[column], along, value);
      slope = fma(across.slope[column], along, slope);
      bend = fma(across.bend[column], along, bend);
      if (row % 3 != 0 && column % 3 != 0) {
        near_along = near_along + along;
        near_total = near_total + strength;
      }
    }
    height = fma(down.value[row], value, height);
    dx = fma(down.value[row], slope, dx);
    dy = fma(down.slope[row], value, dy);
    dxx = fma(down.value[row], bend, dxx);
    dxy = fma(down.slope[row], slope, dxy);
    dyy = fma(down.bend[row], value, dyy);
  }
  constexpr float unit = 1 / (256 * direction_length * direction_length);
  const Floats rise = dot(normal, {dx, dy});
  const Floats sharpness = all(0) - dot(normal, {dot(normal, {dxx, dxy}), dot(normal, {dxy, dyy})});
  // On the flanks of an edge the parabola has no top, and a step uphill has to do.
  const Floats tiny = all(1e-30F);
  const Floats curvature =
      max(max(sharpness, abs(rise) * all(0.5F)), fma(abs(height), all(1.0F / 24), tiny));
  return {rise / curvature, height * all(unit), near_along * all(unit) / (near_total + tiny),
          sharpness * all(unit)};
}

}  // namespace abreast::shape::inline ABREAST_TARGET
