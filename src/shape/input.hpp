// Templates and scenes, from what the caller gives to grey pixels.
#pragma once

#include <string_view>

#include "abreast/core/array.hpp"
#include "core/launch.hpp"
#include "core/staging.hpp"

namespace abreast::shape {

/// Checks an image, and views it as (H, W, C). `argument` is its name in messages.
View with_channels_last(std::string_view argument, const View& image, int channel_axis);

/// One channel of (H, W, C), as (H, W).
View channel_of(const View& image, int channel);

/// The largest value that a scene's units allow for. Floats come as 0 to 1, as 0 to 255 and as
/// anything, so a few of their pixels are read.
double full_scale_of(const View& scene, Stream stream);

/// (H, W, C) as (H, W) on the launch's device. It may refer to `image`, which is ready on
/// `home_stream`. With `staging`, a small upload is part of its current piece.
Array gray_on_device(const View& image, Stream home_stream, const Launch& launch,
                     Staging* staging = nullptr);

}  // namespace abreast::shape
