# Crypto++ is linked statically: loading its shared library would add 2 ms to every start.
find_library(NONCEGRID_CRYPTOPP NAMES libcryptopp.a libcrypto++.a cryptopp REQUIRED)
find_path(NONCEGRID_CRYPTOPP_HEADERS cryptopp/keccak.h REQUIRED)

noncegrid_library(verify noncegrid_job OpenSSL::Crypto ${NONCEGRID_CRYPTOPP})
target_include_directories(noncegrid_verify SYSTEM PRIVATE ${NONCEGRID_CRYPTOPP_HEADERS})
