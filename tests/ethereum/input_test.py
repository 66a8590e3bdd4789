"""What `create2` reads, refuses and warns of, and what it tells about deploying."""

import json
import unittest

from ethereum_support import ALICE, BOB, CODE, CREATEX, FACTORY, PLAIN, EthereumTest, by_ethers, options

ZEROS = "0x" + "00" * 32
PLACEHOLDER = "__$" + "5c" * 17 + "$__"
LIBRARY = {"src/Math.sol": {"WideMath": [{"start": 1, "length": 20}]}}


def hardhat(code=CODE, abi=(), references=None):
    return json.dumps({"abi": abi, "bytecode": code, "deployedBytecode": "0x2a", "linkReferences": references or {}})


def foundry(code=CODE, abi=(), references=None):
    bytecode = {"object": code, "linkReferences": references or {}}
    tree = json.loads('{"bytecode":[' * 40 + "]}" * 40)
    return json.dumps({"abi": abi, "deployedBytecode": {"object": "0x2a"}, "bytecode": bytecode, "ast": tree}, indent=1)


class InputTest(EthereumTest):
    def assert_refused(self, words, cause):
        done = self.noncegrid(*words, status=2)
        self.assertRegex(done.stderr, f"^[^\n]*{cause}[^\n]*\n$")
        self.assertEqual(done.stdout, "")

    def log(self, job, *words):
        return self.noncegrid("search", *options(job), "--zero-bits", 2, *words).stderr


class Code(InputTest):
    def saved(self, text, encoding="utf-8"):
        (self.folder / "code").write_bytes(text.encode(encoding))
        return {"init_code_file": "code"}

    def assert_file_refused(self, text, cause):
        self.assert_refused(["verify", *options(self.saved(text)), "--salt", ZEROS], f"--init-code-file.*{cause}")

    def test_the_examples_of_eip_1014(self):
        job = {"deployer": "0xdeadbeef" + "00" * 16, "init_code": "0x00"}
        salt = "00" * 12 + "feed" + "00" * 18
        self.assertEqual(self.verdict(job, salt)["address"], "0xD04116cDd17beBE565EB2422F2497E06cC1C9833")
        job = {"deployer": "00" * 20, "init_code": ""}
        self.assertEqual(self.verdict(job, ZEROS)["address"], "0xE33C0C7F7df4809055C3ebA6c09CFe4BaF1BD9e0")

    def test_hex_and_artifacts_give_the_same_code(self):
        (want,) = by_ethers(PLAIN, [ZEROS])
        abi = [{"type": "constructor", "inputs": []}, {"type": "function", "inputs": [{"type": "bool"}]}]
        for text in (f" {CODE.upper()}\r\n", CODE[2:], hardhat(abi=abi), foundry(abi=abi), foundry(CODE[2:])):
            for encoding in ("utf-8", "utf-8-sig", "utf-16"):
                self.assertEqual(self.verdict(self.saved(text, encoding), ZEROS)["address"], want)

    def test_an_artifact_that_is_not_the_whole_init_code_is_refused(self):
        for artifact in (hardhat, foundry):
            self.assert_file_refused(artifact(abi=[{"type": "constructor", "inputs": [{}]}]), "constructor takes")
            self.assert_file_refused(artifact("0x"), "interface")
            self.assert_file_refused(artifact("0x73" + PLACEHOLDER, references=LIBRARY), "WideMath.*not linked")
            self.assert_file_refused(artifact()[:-9], "Foundry or Hardhat artifact")
        for text in ("{}", '{"bytecode": 7}', '{"bytecode": "00"}', hardhat(abi=[1])):
            self.assert_file_refused(text, "Foundry or Hardhat artifact")
        self.assert_file_refused('{"ast":' + "[" * 10**6, "too many parts")
        self.assert_file_refused(hardhat(abi=[{}] * 10**5), "too many parts")

    def test_a_placeholder_is_named(self):
        self.assert_file_refused(f"73{PLACEHOLDER}00", r"__\$(5c){17}\$__.*not linked")
        old_style = {"init_code": "73" + "__WideMath".ljust(40, "_")}
        self.assert_refused(["verify", *options(old_style), "--salt", ZEROS], "--init-code.*WideMath")

    def test_code_of_a_doubtful_size_draws_a_warning(self):
        for size, warns in ((31, False), (32, True), (33, False)):
            for job in ({"init_code": "60" * size}, self.saved("60" * size)):
                self.assertEqual("look like a hash" in self.log(job), warns)
        for size, warns in ((49152, False), (49153, True)):
            self.assertEqual("EIP-3860" in self.log(self.saved("60" * size)), warns)
        self.assertIn("no code", self.log(self.saved("0x\n")))
        self.assert_file_refused("\n", "is empty")

    def test_each_reads_the_code_once_and_checks_the_claimed_address(self):
        (address,) = by_ethers(PLAIN, [ZEROS])
        claims = ["", f"\t{address}", f"\t{address.lower()}\r", f"\t{BOB}", f"\t{address.swapcase()}", "0"]
        (self.folder / "salts").write_text("".join(f"{ZEROS}{claim}\n" for claim in claims))
        done = self.noncegrid("verify", "create2", "--init-code-file", "-", "--each", "salts", stdin=CODE, status=1)
        self.assertEqual([line.split("\t")[0] for line in done.stdout.splitlines()], ["valid"] * 3 + ["invalid"] * 3)


class Options(InputTest):
    def test_bad_options_are_refused_by_name(self):
        for words, cause in {
            "--scheme create4": "--scheme.*createx3",
            "--scheme create3": "--deployer is required",
            "--scheme createx3 --init-code 00": "--init-code.*takes no code",
            "--scheme createx3 --chain-id 0": "--chain-id",
            "--scheme createx3 --chain-id 2^256": "--chain-id",
            "--init-code 00 --chain-id 1": "--chain-id is only",
            "--init-code 00 --init-code-hash 00": "can't be combined",
            "--init-code-hash " + "60" * 33: "64 hex digits.*use --init-code",
            "--init-code 00 --caller 0x1234": "--caller.*40 hex digits",
            "--init-code 00 --caller " + ALICE.replace("aA", "aa"): "--caller.*checksum",
        }.items():
            self.assert_refused(["search", "create2", "--zero-bits", 1, *words.split()], cause)

    def test_bad_targets_are_refused_by_name(self):
        for words, cause in {
            "": "a target is required",
            "--zero-bits 161": "--zero-bits",
            "--bits 1d00ffff": "--bits",
            "--hook-flags 4000": "--hook-flags.*0x3fff",
            "--hook-flags 80 --ends-with 80": "--hook-flags can't be combined",
            "--hook-flags 80 --best": "--hook-flags can't be combined",
            "--hook-flags 80 --zero-bits 153": "--hook-flags.*other bits",
            "--case-sensitive --zero-bits 8": "--case-sensitive needs",
            "--case-sensitive --ends-with A --starts-with " + "a" * 40: "different cases",
        }.items():
            self.assert_refused(["search", *options(PLAIN), *words.split()], cause)

    def test_verify_refuses_what_it_would_have_to_guess(self):
        self.assert_refused(["verify", *options(PLAIN), "--salt", "0x01"], "--salt.*64 hex digits")
        one_chain = "00" * 20 + "01" + "00" * 11
        self.assert_refused(["verify", "create2", "--scheme", "createx3", "--salt", one_chain], "--chain-id")

    def test_likely_slips_draw_a_warning(self):
        self.assertNotIn("warning", self.log(PLAIN | {"caller": ALICE.upper()}, "--hook-flags", "3fff"))
        self.assertIn("beforeSwap", self.log(PLAIN, "--hook-flags", "48"))
        self.assertIn("--scheme createx2", self.log(PLAIN | {"deployer": CREATEX}))
        self.assertIn("--scheme create2", self.log({"scheme": "create3", "deployer": FACTORY}))
        self.assertIn("zero address", self.log({"scheme": "createx3", "caller": "00" * 20}))
        self.assertIn("other code", self.log({"scheme": "createx3"}))
        for job, doubt in (
            ({}, "give that as --caller"),
            ({"caller": BOB}, "not bound"),
            ({"chain_id": 1}, "no effect"),
        ):
            done = self.noncegrid("verify", *options({"scheme": "createx3"} | job), "--salt", ALICE + "00" * 12)
            self.assertIn(doubt, done.stderr)

    def test_a_long_pattern_is_not_taken_for_a_known_digest(self):
        done = self.noncegrid("search", *options(PLAIN), "--starts-with", "c0ffee" * 2, "--count", 100, status=1)
        self.assertRegex(done.stderr, "holds a solution with probability [^,]*\n")

    def test_a_job_file_serves_search_and_verify(self):
        keys = f'init-code = "{CODE}"\nstarts-with = "Ab"\ncase-sensitive = true\n'
        (self.folder / "job.toml").write_text('puzzle = "create2"\n' + keys)
        salt, address = self.noncegrid("search", "--config", "job.toml").stdout.split()
        self.assertEqual(address[:4], "0xAb")
        self.noncegrid("verify", "--config", "job.toml", "--salt", salt)


class Note(InputTest):
    def test_it_names_the_contract_the_function_and_the_caller_once(self):
        immutable = "0x0000000000FFe8B47B3e2130213B802212439497"
        for job, note in (
            (PLAIN, f"no function selector, to {FACTORY}, from any account"),
            (PLAIN | {"deployer": immutable, "caller": ALICE}, f"safeCreate2.* {immutable}, from {ALICE} only"),
            ({"scheme": "create3", "deployer": BOB, "caller": ALICE}, f"{BOB}.*deployDeterministic.* {ALICE}"),
            (PLAIN | {"scheme": "createx2"}, f"deployCreate2.* {CREATEX}, from any account, on any chain"),
            ({"scheme": "createx3", "caller": ALICE, "chain_id": 10}, f"deployCreate3.* {ALICE} only, on chain 10 "),
        ):
            log = self.log(job, "--solutions", 5)
            self.assertRegex(log, note)
            self.assertEqual(log.count("to deploy"), 1)

    def test_it_needs_a_solution(self):
        done = self.noncegrid("search", *options(PLAIN), "--zero-bits", 100, "--count", 10**5, status=1)
        self.assertNotIn("to deploy", done.stderr)


if __name__ == "__main__":
    unittest.main()
