# Debian's CMake package for libnats names a static library that it does not ship.
find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(NATS IMPORTED_TARGET GLOBAL libnats>=3.4)
endif()
if(NOT NATS_FOUND)
    message(NOTICE "libnats 3.4 or later was not found, so this build has no cluster")
    set(NONCEGRID_CLUSTER OFF PARENT_SCOPE)
    return()
endif()

noncegrid_library(cluster noncegrid_engine PkgConfig::NATS OpenSSL::SSL)
