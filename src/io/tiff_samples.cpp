#include "io/tiff_samples.hpp"

#include <cmath>
#include <cstring>

#include "core/file/input_file.hpp"
#include "io/samples.hpp"

namespace abreast::io {
namespace {

/// How a page is cut up. A strip is a block as wide as the page.
struct Blocks {
  explicit Blocks(const TiffFile& tiff)
      : tiled(TIFFIsTiled(tiff.get()) != 0),
        width(tiff.field<std::uint32_t>(tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH)),
        height(tiled ? tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH)
                     : std::min(tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP),
                                tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH))),
        bits(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        channels(tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE
                     ? 1
                     : tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)) {}

  std::int64_t row_bytes() const { return (width * channels * bits + 7) / 8; }

  bool tiled;
  std::int64_t width;
  std::int64_t height;
  int bits;
  int channels;
};

double greatest_expansion(int compression) {
  switch (compression) {
    case COMPRESSION_NONE: return 1;
    case COMPRESSION_PACKBITS: return 64;
    case COMPRESSION_LZW: return 4096;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: return deflate_expansion;
    default: return INFINITY;
  }
}

bool is_fax(int compression) {
  return compression == COMPRESSION_CCITTRLE || compression == COMPRESSION_CCITTRLEW ||
         compression == COMPRESSION_CCITTFAX3 || compression == COMPRESSION_CCITTFAX4;
}

/// float16 is read as its bits.
DType stored_dtype(int format, int bits) {
  if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) {
    if (bits <= 8) return DType::uint8;
    if (bits <= 16) return DType::uint16;
    if (bits <= 32) return DType::uint32;
    if (bits == 64) return DType::uint64;
  } else if (format == SAMPLEFORMAT_INT) {
    for (const DType dtype : {DType::int8, DType::int16, DType::int32, DType::int64}) {
      if (bits == 8 * size_of(dtype)) return dtype;
    }
  } else if (format == SAMPLEFORMAT_IEEEFP) {
    for (const DType dtype : {DType::uint16, DType::float32, DType::float64}) {
      if (bits == 8 * size_of(dtype)) return dtype;
    }
  }
  fail(ErrorKind::io, "unsupported TIFF: {}-bit samples of sample format {}", bits, format);
}

/// Puts `pixels` pixels of a block's row at their place in the image.
void place_row(const Blocks& blocks, const std::uint8_t* source, std::int64_t pixels,
               const TargetRows& rows, std::uint8_t* target) {
  const int size = rows.sample_bytes;
  const int step = blocks.channels == 1 ? rows.pixel_bytes : size;
  const std::int64_t count = pixels * blocks.channels;
  if (blocks.bits == 8 * size && step == size) {
    std::memcpy(target, source, count * size);
  } else if (blocks.bits % 8 == 0) {
    // libtiff has put whole-byte samples in this machine's order.
    const int stored_size = blocks.bits / 8;
    for (std::int64_t i = 0; i < count; ++i, source += stored_size, target += step) {
      for (int byte = 0; byte < size; ++byte) target[byte] = byte < stored_size ? source[byte] : 0;
    }
  } else {
    for (std::int64_t i = 0; i < count; ++i, target += step) {
      const std::uint32_t value = packed_sample(source, i, blocks.bits);
      for (int byte = 0; byte < size; ++byte) target[byte] = value >> (8 * byte);
    }
  }
}

void decode_block(const TiffFile& tiff, std::uint32_t index, void* target, std::int64_t size) {
  const auto decode = TIFFIsTiled(tiff.get()) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  tiff.check(decode(tiff.get(), index, target, size) == size);
}

void decode_blocks(const TiffFile& tiff, const Blocks& blocks, const TargetRows& rows) {
  const bool in_place =
      !blocks.tiled && blocks.channels == rows.channels && blocks.bits == 8 * rows.sample_bytes;
  const Array buffer =
      allocate_within_limit({in_place ? 0 : blocks.height, blocks.row_bytes()}, DType::uint8);
  std::uint32_t index = 0;
  for (std::int64_t channel = 0; channel < rows.channels; channel += blocks.channels) {
    for (std::int64_t top = 0; top < rows.height; top += blocks.height) {
      const std::int64_t height = std::min(blocks.height, rows.height - top);
      for (std::int64_t left = 0; left < rows.width; left += blocks.width) {
        decode_block(tiff, index++, in_place ? rows[top].data() : buffer.data(),
                     (blocks.tiled ? blocks.height : height) * blocks.row_bytes());
        for (std::int64_t y = 0; y < height && !in_place; ++y) {
          place_row(blocks, &bytes_of(buffer)[y * blocks.row_bytes()],
                    std::min(blocks.width, rows.width - left), rows,
                    &rows[top + y][left * rows.pixel_bytes + channel * rows.sample_bytes]);
        }
      }
    }
  }
}

}  // namespace

void require_tiff_page_stored(const TiffFile& tiff, std::int64_t file_bytes) {
  const bool tiled = TIFFIsTiled(tiff.get()) != 0;
  const std::uint32_t count = (tiled ? TIFFNumberOfTiles : TIFFNumberOfStrips)(tiff.get());
  const auto block_bytes =
      static_cast<double>((tiled ? TIFFTileSize64 : TIFFStripSize64)(tiff.get()));
  // Blocks may share their data, as blank tiles do, so only one is sure to be stored.
  const double expansion = greatest_expansion(tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION));
  require_stored(block_bytes / expansion, file_bytes);
  const auto end = static_cast<std::uint64_t>(file_bytes);
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff.get(), i);
    const std::uint64_t size = TIFFGetStrileByteCount(tiff.get(), i);
    if (offset > end || size > end - offset) fail_truncated();
    if (offset == 0 || size == 0) fail(ErrorKind::io, "damaged TIFF: a strip or tile is missing");
  }
}

Array read_tiff_samples(const TiffFile& tiff) {
  const Blocks blocks(tiff);
  // libtiff would leave the further channels of a fax unwritten.
  if (blocks.channels > 1 && is_fax(tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION))) {
    fail(ErrorKind::io, "damaged TIFF: a fax with {} channels", blocks.channels);
  }
  const int format = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const Array samples = allocate_image(
      tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH), tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
      tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL), stored_dtype(format, blocks.bits));
  decode_blocks(tiff, blocks, TargetRows(samples));
  return format == SAMPLEFORMAT_IEEEFP && blocks.bits == 16 ? widen_float16(samples) : samples;
}

}  // namespace abreast::io
