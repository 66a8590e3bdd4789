#include "verify/verifier.hpp"

namespace noncegrid {

Verifier::Verifier(std::shared_ptr<const Job> job)
    : job_(std::move(job)), hasher_(job_->messages.hash, job_->messages.chain) {}

Verifier::Finding Verifier::examine(const Hit& hit) {
    const Messages& messages = job_->messages;
    if (absorbed_ != hit.message) {
        hasher_.set_prefix(messages.prefixes[hit.message]);
        absorbed_ = hit.message;
    }
    Finding finding{{hit, messages.space(hit.message).nonce(hit.index), {}}, std::nullopt};
    Attempt& attempt = finding.attempt;
    attempt.hash = job_->view.of(hasher_.hash_after_prefix(attempt.nonce, messages.suffix));
    if (job_->target.accepts(attempt.hash)) {
        finding.solution = Solution(attempt);
    }
    return finding;
}

Verdict judge(HashKind hash, DigestView view, const Target& target, ByteView message) {
    const Digest digest = view.of(openssl_hash(hash, message));
    return {digest, target.why_not(digest)};
}

}  // namespace noncegrid
