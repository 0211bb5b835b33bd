# What scripts/install-packages provides, without root:
#   conda env create -f environment.yml && conda activate caliq
name: caliq
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc >=16
  - gxx >=16
  - gfortran >=16
  - cmake >=4.4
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
