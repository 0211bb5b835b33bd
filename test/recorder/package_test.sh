#!/usr/bin/env bash
# Installs a build, and builds the examples against it in each way that applications do.
set -euo pipefail
source=$1 build=$2 fortran=${3:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
examples=$source/examples/recorder
strict=(-Wall -Wextra -pedantic -Werror)

fail() { echo "FAILED: $*" >&2; exit 1; }
reports() { "$1" 'runtime-report(output=stdout,region.count)' | grep -E '^ +relax .* 50 $' >/dev/null || fail "$1 reports"; }

cmake --install "$build" --prefix "$work/first" >/dev/null
mv first prefix
lib=$(dirname "$(find "$work/prefix" -name libcaliper.a)")
export PKG_CONFIG_PATH=$lib/pkgconfig

FC=$fortran cmake -S "$examples" -B cmake -DCMAKE_PREFIX_PATH="$work/prefix" \
  -DCMAKE_C_FLAGS="${strict[*]}" -DCMAKE_CXX_FLAGS="${strict[*]}" >/dev/null
cmake --build cmake >/dev/null
reports cmake/heat_c
reports cmake/heat_cpp

mkdir spellings
cat >spellings/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.10)
project(spellings C)
find_package(Caliper 2.8 REQUIRED)
find_package(CALIPER REQUIRED)
find_file(header caliper/cali.h PATHS \${caliper_INCLUDE_DIR} NO_DEFAULT_PATH REQUIRED)
add_executable(static $examples/heat.c)
target_link_libraries(static caliper-static)
END
cmake -S spellings -B spellings/build -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build spellings/build >/dev/null
reports spellings/build/static
if ldd spellings/build/static | grep libcaliper; then fail "the static program loads the library"; fi

cc -std=c99 "$examples/heat.c" -I prefix/include -L "$lib" -lcaliper -Wl,-rpath,"$lib" -o plain
reports ./plain
message=$(./plain 'spot(' 2>&1 >/dev/null) || true
[[ $message == *"parenthesis is not closed"* ]] || fail "the C manager's message: $message"

read -ra flags <<<"$(pkg-config --cflags --libs --static caliper)"
cc "$examples/heat.c" -Wl,--as-needed "${flags[@]/#-lcaliper/-l:libcaliper.a}" -o by_pkg_config
reports ./by_pkg_config
./by_pkg_config 'runtime-report(output=stdout,include_regions=regex("rel.*"))' | grep relax >/dev/null ||
  fail "the linker has left out RE2"

cat >threads.c <<END
#include <caliper/cali.h>
#include <stdlib.h>
int main(void) {
  void* (*volatile allocate)(size_t) = malloc;
  free(allocate(1));
  cali_init();
  return system("grep -q '^Threads:.1\$' /proc/\$PPID/status") != 0;
}
END
cc -fno-pie -no-pie threads.c -I prefix/include -L "$lib" -lcaliper -Wl,-rpath,"$lib" -o threads
CALI_CONFIG=runtime-report ./threads 2>/dev/null || fail "a program without an allocator gets a thread"

cat >early.c <<END
#include <caliper/cali.h>
__attribute__((constructor)) static void before(void) { CALI_MARK_BEGIN("early"); }
int main(void) { CALI_MARK_END("early"); }
END
cc early.c "${flags[@]/#-lcaliper/-l:libcaliper.a}" -o early
CALI_CONFIG=runtime-report ./early 2>&1 | grep '^early ' >/dev/null || fail "no region before main"

cc -std=c99 "${strict[@]}" -DCALI_DISABLE -O1 "$examples/heat.c" -I prefix/include -o disabled_c
c++ -std=c++11 "${strict[@]}" -DCALI_DISABLE -O1 "$examples/heat.cpp" -I prefix/include -o disabled_cpp
for program in disabled_c disabled_cpp; do
  [[ $("./$program" runtime-report 2>&1) == "middle: "* ]] || fail "$program prints more than its result"
  if grep -q relax "$program"; then fail "$program keeps the name of a region"; fi
done

if ldd plain | grep -E 'fortran|mpi'; then fail "a serial C program loads more than it needs"; fi

if [[ $fortran ]]; then
  reports cmake/heat_fortran
  "$fortran" "$examples/heat.f90" "${flags[@]/#-lcaliper/-l:libcaliper.a}" -o static_fortran
  reports ./static_fortran
  "$fortran" -std=f2008 prefix/include/caliper/fortran/caliper_mod.f90 "$examples/heat.f90" \
    -L "$lib" -lcaliper -Wl,-rpath,"$lib" -o from_source
  reports ./from_source
fi

if [[ -x $build/bin/ranks ]]; then
  CALI_CONFIG='runtime-report(output=stdout,region.count)' "$build/bin/ranks" 2 cmake/heat_mpi |
    grep -E '^ +relax .* 100 $' >/dev/null || fail "heat_mpi reports"
  announces() { cc -E -dM -nostdinc "$@" prefix/include/caliper/caliper-config.h | grep CALIPER_HAVE_MPI >/dev/null; }
  mkdir with_mpi && touch with_mpi/mpi.h
  announces -I with_mpi || fail "MPI is not announced"
  if announces; then fail "MPI is announced to a program without its header"; fi
fi

# A program that leaves it to this package to find Adiak, with each library.
mkdir -p adiak/lib/cmake/adiak metadata
c++ -std=c++23 -c "$source/test/recorder/programs/fake_adiak.cpp" -o fake_adiak.o
ar rc adiak/lib/libadiak.a fake_adiak.o
cat >adiak/lib/cmake/adiak/adiak-config.cmake <<END
add_library(adiak::adiak STATIC IMPORTED)
set_target_properties(adiak::adiak PROPERTIES IMPORTED_LOCATION $work/adiak/lib/libadiak.a)
END
cat >metadata/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.10)
project(metadata CXX)
find_package(caliper REQUIRED)
foreach(library caliper caliper-static)
  add_executable(with_\${library} $source/test/recorder/programs/with_adiak.cpp)
  target_link_libraries(with_\${library} \${library})
endforeach()
END
cmake -S metadata -B metadata/build -DCMAKE_PREFIX_PATH="$work/prefix;$work/adiak" >/dev/null
cmake --build metadata/build --verbose | grep -e -DCALIPER_HAVE_ADIAK >/dev/null || fail "Adiak is not announced"
for program in metadata/build/with_caliper{,-static}; do
  CALI_CONFIG='spot(output=stdout)' $program size start fini | prefix/bin/cali-query -G -e -q 'select size,walltime' |
    grep -x size=10,walltime=2.5 >/dev/null || fail "$program lacks Adiak's values"
done

foreign=$({ nm -D --defined-only "$lib/libcaliper.so"; nm -g --defined-only "$lib/libcaliper.a"; } |
  awk 'NF == 3 && $3 !~ /^caliq?_|caliper_mod/')
[[ -z $foreign ]] || fail "symbols beside the API are exported: $foreign"
