find_package(JPEG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(abreast_codecs REQUIRED IMPORTED_TARGET libexif libisal libmd sndfile spng)

abreast_module(io
  SOURCES
    bmp_read.cpp bmp_write.cpp image_formats.cpp image_read.cpp image_write.cpp
    jpeg_errors.cpp jpeg_read.cpp jpeg_write.cpp npy.cpp npy_header.cpp orientation.cpp
    png_filters.cpp png_read.cpp png_write.cpp pnm_read.cpp pnm_write.cpp samples.cpp
    tiff_file.cpp tiff_read.cpp tiff_samples.cpp tiff_write.cpp
    signal/encoding.cpp signal/file_names.cpp signal/fitting.cpp signal/flac.cpp
    signal/npy_signal.cpp signal/raw.cpp signal/reader.cpp signal/resampled.cpp
    signal/sample_format.cpp signal/sigmf.cpp signal/sigmf_metadata.cpp signal/sound_file.cpp
    signal/wav_layout.cpp signal/wav_metadata.cpp signal/wav_read.cpp signal/wav_write.cpp
    signal/writer.cpp
  LINKS JPEG::JPEG TIFF::TIFF ZLIB::ZLIB PkgConfig::abreast_codecs
        $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Lets comparisons of floats become vector code.
set_source_files_properties(signal/encoding.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
set_source_files_properties(signal/sigmf_metadata.cpp PROPERTIES COMPILE_OPTIONS -O1)
