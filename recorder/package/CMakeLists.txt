# What is installed, under the names that build systems know Caliper by.

# The static library is one object in which only the API is global, as in the shared one. A program
# with its own copy of Boost or fmt then has nothing to clash with.
set(whole ${CMAKE_CURRENT_BINARY_DIR}/caliper.o)
set(static_library ${PROJECT_BINARY_DIR}/lib/libcaliper.a)
# With clang, CMAKE_LINKER may be lld, which may lack --force-group-allocation.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-prog-name=ld.bfd
                OUTPUT_VARIABLE gnu_linker OUTPUT_STRIP_TRAILING_WHITESPACE)
# The Fortran modules are objects of their own, which other programs leave out.
set(fortran "$<$<TARGET_EXISTS:caliq_fortran>:$<TARGET_OBJECTS:caliq_fortran>>")
set(mpi "$<$<TARGET_EXISTS:caliq_recorder_mpi>:$<TARGET_OBJECTS:caliq_recorder_mpi>>")
add_custom_command(OUTPUT ${static_library}
  COMMAND ${gnu_linker} -r --force-group-allocation -o ${whole} $<TARGET_OBJECTS:caliq_recorder> ${mpi}
          $<TARGET_FILE:caliq_query> $<TARGET_FILE:caliq_calql> $<TARGET_FILE:caliq_format>
  # A "unique" symbol can be made local only by way of a weak one. An undefined one must stay
  # strong, or the linker would leave out the library that has it.
  COMMAND ${CMAKE_NM} -P --defined-only --extern-only ${whole} | grep -o "^_Z[^ ]*" > ${whole}.symbols
  COMMAND ${CMAKE_OBJCOPY} --weaken-symbols ${whole}.symbols ${whole}
  # Its static objects are made before the program's, which may annotate.
  COMMAND ${CMAKE_OBJCOPY} --wildcard -G "cali_*" -G "caliq_*"
          --rename-section .init_array=.init_array.00101 ${whole}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/lib
  COMMAND ${CMAKE_AR} rcs ${static_library} ${whole} ${fortran}
  DEPENDS $<TARGET_OBJECTS:caliq_recorder> ${mpi} caliq_query caliq_calql caliq_format ${fortran}
  COMMENT "Linking the static library libcaliper.a"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(caliper_static ALL DEPENDS ${static_library})
# Make, unlike Ninja, knows no rule for an object of another target.
foreach(objects caliq_recorder caliq_recorder_mpi caliq_fortran)
  if(TARGET ${objects})
    add_dependencies(caliper_static ${objects})
  endif()
endforeach()

# Paths are relative, so that an installation can be moved.
set(package_directory ${CMAKE_INSTALL_DATADIR}/cmake/caliper)
set(prefix ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH package_to_include ${prefix}/${package_directory} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH package_to_lib ${prefix}/${package_directory} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(static_dependencies ${zstd_LINK_LIBRARIES} ${re2_LINK_LIBRARIES} ${utf8proc_LINK_LIBRARIES}
                         ${zlib_LINK_LIBRARIES})
list(TRANSFORM static_dependencies PREPEND -l REGEX "^[^/-]") # those that only the compiler finds
list(JOIN static_dependencies " " static_flags)
file(STRINGS ../include/caliper/caliper-config.h api_version REGEX "define CALIPER_VERSION")
string(REGEX MATCH "[0-9.]+" api_version ${api_version})

include(CMakePackageConfigHelpers)
configure_file(caliper-config.cmake.in caliper-config.cmake @ONLY)
configure_file(caliper.pc.in caliper.pc @ONLY)
write_basic_package_version_file(caliper-config-version.cmake
  VERSION ${api_version} COMPATIBILITY SameMajorVersion)

install(DIRECTORY ../include/ TYPE INCLUDE)
# As one file, for a compiler that cannot read the compiled modules.
set(joined ${CMAKE_CURRENT_BINARY_DIR}/caliper_mod.f90)
execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${caliq_fortran_sources} OUTPUT_FILE ${joined}
                COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${caliq_fortran_sources})
install(FILES ${joined} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/caliper/fortran)
install(FILES ${static_library} TYPE LIB)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/caliper.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/caliper-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/caliper-config-version.cmake
        DESTINATION ${package_directory})
