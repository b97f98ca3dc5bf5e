find_package(JPEG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(abreast_codecs REQUIRED IMPORTED_TARGET libexif libisal spng)

abreast_module(io
  SOURCES
    bmp_read.cpp bmp_write.cpp image_formats.cpp image_read.cpp image_write.cpp
    jpeg_errors.cpp jpeg_read.cpp jpeg_write.cpp npy.cpp orientation.cpp
    png_filters.cpp png_read.cpp png_write.cpp pnm_read.cpp pnm_write.cpp samples.cpp
    tiff_file.cpp tiff_read.cpp tiff_samples.cpp tiff_write.cpp
  LINKS JPEG::JPEG TIFF::TIFF ZLIB::ZLIB PkgConfig::abreast_codecs)
