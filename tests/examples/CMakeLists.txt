# Builds a program and a plugin against an installed weft:
#
#     cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.13)
project(weft-examples C)
find_package(weft 0.3 REQUIRED)

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE weft::weft)

add_executable(embed-static embed.c)
target_link_libraries(embed-static PRIVATE weft::static)

# For weft-opt --load-pass-plugin=build/libcustom-pass.so
add_library(custom-pass MODULE custom-pass.c)
target_link_libraries(custom-pass PRIVATE weft::headers)
