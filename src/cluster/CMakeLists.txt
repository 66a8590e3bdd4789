# Debian's CMake package for libnats names a static library that it does not ship.
find_package(PkgConfig REQUIRED)
pkg_check_modules(NATS REQUIRED IMPORTED_TARGET GLOBAL libnats>=3.4)

noncegrid_library(cluster noncegrid_engine PkgConfig::NATS OpenSSL::SSL)
