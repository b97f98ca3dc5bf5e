#pragma once

#include "core/file/bytes.hpp"

namespace abreast::io {

/// The orientation in an EXIF block, which starts at its TIFF header; 1, upright, if it has none.
int exif_orientation(Bytes exif);

/// Turns an image stored with an EXIF or TIFF orientation upright. Values outside 2..8 do nothing.
Array upright(const Array& stored, int orientation);

}  // namespace abreast::io
