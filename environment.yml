# What scripts/install-packages provides, without root:
#   conda env create -f environment.yml && conda activate caliq
name: caliq
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - fortran-compiler
  - cmake >=3.21
  - make
  - ninja
  - pkg-config
  - libboost-devel >=1.81
  - cli11
  - fmt >=9
  - libutf8proc
  - papi
  - re2
  - xxhash
  - zlib
  - zstd
  # For the Python package.
  - python >=3.10
  - pip
  # For the tests and benchmarks.
  - gtest
  - rapidcheck
  - benchmark
