cmake_minimum_required(VERSION 3.16)
project(consumer C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(UCSHIM REQUIRED IMPORTED_TARGET ucshim)
pkg_check_modules(MPICH REQUIRED IMPORTED_TARGET mpich)

add_executable(relinked exchange.c)
target_link_libraries(relinked PkgConfig::UCSHIM PkgConfig::MPICH)
