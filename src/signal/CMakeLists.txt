find_package(Eigen3 3.4 REQUIRED NO_MODULE)

abreast_module(signal SOURCES
  coefficients.cpp names.cpp window.cpp
  design/find_roots.cpp design/firwin.cpp design/forms.cpp design/iir.cpp design/to_sections.cpp
  LINKS $<BUILD_INTERFACE:Eigen3::Eigen>)
