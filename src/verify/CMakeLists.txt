noncegrid_library(verify noncegrid_core OpenSSL::Crypto)
