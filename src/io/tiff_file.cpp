#include "io/tiff_file.hpp"

#include <array>
#include <cstdio>
#include <new>

#include "abreast/io.hpp"
#include "core/file/input_file.hpp"

namespace abreast::io {
namespace {

std::string format_message(const char* format, va_list arguments) {
  std::array<char, 256> message = {};
  std::vsnprintf(message.data(), message.size(), format, arguments);
  return message.data();
}

/// Whether libtiff, or a codec inside it, is about to make up what it could not read.
bool warns_of_loss(std::string_view warning) {
  for (const char* phrase :
       {"remature", "Corrupt JPEG data: bad", "Improper JPEG strip", "Line length", "IO error"}) {
    if (warning.find(phrase) != std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

TiffFile::TiffFile(int descriptor, const char* mode) : reading_(mode[0] == 'r') {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), max_image_bytes);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  handle_.reset(TIFFFdOpenExt(descriptor, "TIFF", mode, options.get()));
  if (!handle_) check(false);
}

void TiffFile::forgive_bad_tags() {
  if (warns_of_loss(first_error_)) fail_truncated();
  first_error_.clear();
}

void TiffFile::check(bool succeeded) const {
  if (succeeded && first_error_.empty()) return;
  if (!reading_ && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) fail_with_errno();
  fail(ErrorKind::io, "{}: {}", reading_ ? "damaged or unsupported TIFF" : "cannot write TIFF",
       first_error_.empty() ? "no reason given" : first_error_);
}

// Returning 1 keeps the message from libtiff's global handler, which prints.
int TiffFile::on_error(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                       va_list arguments) {
  std::string& first_error = static_cast<TiffFile*>(self)->first_error_;
  if (first_error.empty()) first_error = format_message(format, arguments);
  return 1;
}

int TiffFile::on_warning(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                         va_list arguments) {
  std::string& first_error = static_cast<TiffFile*>(self)->first_error_;
  const std::string warning = format_message(format, arguments);
  if (first_error.empty() && warns_of_loss(warning)) first_error = warning;
  return 1;
}

}  // namespace abreast::io
