noncegrid_library(verify noncegrid_job OpenSSL::Crypto)
