add_library(caliq_calql STATIC diagnostics.cpp parser.cpp printer.cpp words.cpp)
target_include_directories(caliq_calql PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(caliq_calql PRIVATE Boost::headers fmt::fmt-header-only)
caliq_unite_by_folder(caliq_calql)
