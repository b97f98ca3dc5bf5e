abreast_module(image SOURCES
  call.cpp canvas.cpp layout.cpp work.cpp
  bilateral.cpp bilateral.kernel.cpp
  box.cpp box.kernel.cpp
  canny.cpp canny.kernel.cpp hysteresis.cpu.cpp hysteresis.cu
  convolve.cpp convolve.kernel.cpp convolve_by_fft.cpp convolve_by_fft.cpu.cpp convolve_by_fft.cu
  gaussian.cpp gaussian.kernel.cpp
  gray.cpp gray.kernel.cpp
  median.cpp median.kernel.cpp median_by_counts.cpu.cpp median_by_ranks.cpu.cpp median_by_ranks.cu
  sobel.cpp sobel.kernel.cpp)
