find_package(Eigen3 3.4 REQUIRED NO_MODULE)

abreast_module(signal SOURCES
  coefficients.cpp names.cpp window.cpp
  LINKS $<BUILD_INTERFACE:Eigen3::Eigen>)
