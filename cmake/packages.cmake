# `cpack` in a build directory makes a .deb and a .tar.gz of all that is installed.

install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY doc DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME caliq-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The caliq contributors")
set(CPACK_PACKAGE_DESCRIPTION "Reads, queries and records files in Caliper's formats, and stands in for
its tools and its annotation library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "") # `git archive` does that

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also runs ldconfig after installing
# PAPI is loaded on demand, and only libcaliper.a needs the others.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libpapi-dev, libre2-dev, libutf8proc-dev, libzstd-dev, zlib1g-dev")

include(CPack)
