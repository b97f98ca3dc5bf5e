find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.11 REQUIRED)

abreast_module(signal SOURCES
  bank.cpp call.cpp coefficients.cpp lines.cpp names.cpp shapes.cpp window.cpp
  transfer.cpp transfer.cpu.cpp transfer.cu
  filter.cpp linear_filter.cpp zero_phase.cpp
  background.cpp decimate.cpp rate_change.cpp resample.cpp resampler.cpp
  convolve.cpp convolve_grid.cpp convolve_lines.cpp spectrum.cpp
  iir/factors.cpp iir/recursion.cpp iir/response.cpp iir/scan.cpp iir/scan.cpu.cpp iir/scan.cu
  iir/serial.cpp iir/serial.kernel.cpp iir/state_map.kernel.cpp
  fir/band.cpp fir/band.cpu.cpp fir/band.cu fir/dot.cpp fir/dot.cpu.cpp fir/dot.cu fir/fir.cpp
  fir/gpu_tiling.cpp fir/lags.kernel.cpp fir/sliding.cpu.cpp fir/sliding.cu fir/taps.cpp
  fft/convolution.cpp fft/convolution.cpu.cpp fft/convolution.cu fft/damage.kernel.cpp
  fft/power.cpu.cpp
  stats/coefficients.kernel.cpp stats/moments.cpp stats/moments.kernel.cpp stats/normalize.kernel.cpp
  stats/normalized_correlate.cpp stats/pearson.cpp stats/products.cpu.cpp stats/products.cu
  design/find_roots.cpp design/firwin.cpp design/forms.cpp design/iir.cpp design/to_sections.cpp
  impact/bands.cpp impact/fit_modes.cpp impact/fit_noise.cpp impact/fourier.cpp impact/learn.cpp
  impact/material.cpp impact/material_file.cpp impact/mix.cpu.cpp impact/mixer.cpp impact/plate.cpp
  impact/recording.cpp impact/voice.cpp
  lpc.cpp lpc.cpu.cpp
  LINKS $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
