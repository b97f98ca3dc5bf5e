abreast_module(shape SOURCES
  input.cpp pyramid.cpp pyramid.kernel.cpp
  contours.cpp edges.cpp levels.cpp pattern.cpp pivot.cpp reduced.cpp self_match.cpp shades.cpp
  survey.cpp survey.cpu.cpp train.cpp
  model.cpp model_bytes.cpp
  find.cpp job.cpp octave.cpp overlap.cpp scan.cpu.cpp scan.cu track.cpu.cpp track.cu
  draw.cpp model_file.cpp
  evaluate/disturbances.cpp evaluate/evaluate.cpp evaluate/part.cpp evaluate/gray.cpp
  evaluate/spline.cpp evaluate/symmetry.cpp evaluate/tally.cpp
  LINKS abreast::image)
