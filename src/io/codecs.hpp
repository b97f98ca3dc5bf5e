// The reader and writer of each format. Their errors give the reason only; the caller adds the
// file's name. A writer is given a host image without gaps, which its format is known to hold.
#pragma once

#include <optional>

#include "abreast/io.hpp"
#include "core/file/input_file.hpp"
#include "core/file/output_file.hpp"

namespace abreast::io {

/// Whether a file that starts with `head` is a PBM, PGM or PPM.
bool is_pnm(std::string_view head);

Array read_bmp(const InputFile& file);
Array read_jpeg(const InputFile& file);
Array read_npy(const InputFile& file);
Array read_png(const InputFile& file);
Array read_pnm(const InputFile& file);
/// The page asked for, or all.
std::vector<Array> read_tiff(const InputFile& file, std::optional<int> only_page);

void write_bmp(const OutputFile& file, const View& image);
void write_jpeg(const OutputFile& file, const View& image, int quality);
void write_npy(const OutputFile& file, const View& array);
void write_png(const OutputFile& file, const View& image);
/// The extension chooses among bits (.pbm), grey (.pgm), colour (.ppm) and whichever fits (.pnm).
void write_pnm(const OutputFile& file, const View& image, std::string_view extension);
void write_tiff(const OutputFile& file, std::span<const Array> pages);

}  // namespace abreast::io
