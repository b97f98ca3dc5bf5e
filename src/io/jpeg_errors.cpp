#include "io/jpeg_errors.hpp"

#include <jerror.h>

#include <array>
#include <new>

#include "core/file/input_file.hpp"

namespace abreast::io {
namespace {

/// Oddities that phones, webcams and scanners write into pictures that are whole.
bool is_harmless(int warning) {
  return warning == JWRN_EXTRANEOUS_DATA || warning == JWRN_NOT_SEQUENTIAL ||
         warning == JWRN_JFIF_MAJOR || warning == JWRN_ADOBE_XFORM;
}

}  // namespace

JpegErrors::JpegErrors() : jpeg_error_mgr() {
  jpeg_std_error(this);
  error_exit = [](j_common_ptr codec) {
    std::longjmp(static_cast<JpegErrors*>(codec->err)->on_error_, 1);
  };
  emit_message = [](j_common_ptr codec, int level) {
    if (level < 0 && !is_harmless(codec->err->msg_code)) codec->err->error_exit(codec);
  };
}

void JpegErrors::throw_last_error() {
  if (msg_code == JWRN_JPEG_EOF) fail_truncated();
  if (msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
  jpeg_common_struct codec = {};
  codec.err = this;
  std::array<char, JMSG_LENGTH_MAX> message = {};
  format_message(&codec, message.data());
  fail(ErrorKind::io, "damaged or unsupported JPEG: {}", message.data());
}

}  // namespace abreast::io
