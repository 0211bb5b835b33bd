# Builds against an installed caliq: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 4.4)
project(write_and_read LANGUAGES CXX)

if(NOT TARGET caliq::format)
  find_package(caliq REQUIRED)
endif()

add_executable(write_and_read write_and_read.cpp)
target_link_libraries(write_and_read PRIVATE caliq::format)
