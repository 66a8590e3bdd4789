// Times a job on back ends that are already open.
#pragma once

#include "bench/results.hpp"
#include "bench/suite.hpp"
#include "search/hardware.hpp"

namespace noncegrid {

/// One back end alone, without the engine or an audit, for about `time` of hashing. Time spent waiting for
/// a kernel to compile doesn't count, so this also serves as a warm-up.
double bare_rate(Backend& backend, const Request& request, Seconds time);

ProvedRate proved_rate(const Proof& proof, Seconds time);

/// This machine today, with that GPU.
BenchMachine describe_machine(const gpu::DeviceInfo& device);

/// A result without a rate: its names, this machine, and on a GPU the ALU bound.
BenchResult describe_bench(Experiment experiment, const BenchJob& job, const BackendInfo& backend,
                           const Hardware& hardware);

/// Whole searches, with the engine and the audit, after a warm-up. `time` is that of all samples
/// together.
BenchResult time_search(const BenchJob& job, const Hardware& hardware, Seconds time, const Notify& notify);

/// The same on the first back end alone, by `bare_rate`.
BenchResult time_bare(const BenchJob& job, const Hardware& hardware, Seconds time, const Notify& notify);

}  // namespace noncegrid
