noncegrid_library(batch noncegrid_plan OpenSSL::Crypto)
