"""What `create2` reads, refuses and warns of, and what it tells about deploying."""

import json
import unittest

from ethereum_support import (
    ALICE,
    BOB,
    CODE,
    CREATE3_FACTORY,
    CREATEX,
    FACTORY,
    PLAIN,
    SAFE_FACTORY,
    EthereumTest,
    by_ethers,
    call_data,
    node,
    options,
)

ZEROS = "0x" + "00" * 32
OLDER_SAFE_FACTORY = "0x4e1dcf7ad4e460cfd30791ccc4f9c8a4f820ec67"
SAFE_CODE_HASH = "9dd695a8d96e2c0f6ede304e13cc2efe754fa353b7389a23340c9317113bc975"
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
        self.assertEqual(self.search(job | {"caller": "00" * 20}, "--starts-with", "e33c0c7f")[0][0], ZEROS)

    def test_hex_and_artifacts_give_the_same_code(self):
        (want,) = by_ethers(PLAIN, [ZEROS])
        abi = [{"type": "constructor", "inputs": []}, {"type": "function", "inputs": [{"type": "bool"}]}]
        for text in (f" {CODE.upper()}\r\n", CODE[2:], hardhat(abi=abi), foundry(abi=abi), foundry(CODE[2:])):
            for encoding in ("utf-8", "utf-8-sig", "utf-16"):
                self.assertEqual(self.verdict(self.saved(text, encoding), ZEROS)["address"], want)

    def test_an_artifact_that_is_not_the_whole_init_code_is_refused(self):
        for artifact in (hardhat, foundry):
            self.assert_file_refused(artifact("0x"), "interface")
            self.assert_file_refused(artifact("0x73" + PLACEHOLDER, references=LIBRARY), "WideMath.*not linked")
            self.assert_file_refused(artifact()[:-9], "Foundry or Hardhat artifact")
        for text in ("{}", '{"bytecode": 7}', '{"bytecode": "00"}', hardhat(abi=[1])):
            self.assert_file_refused(text, "Foundry or Hardhat artifact")
        self.assert_file_refused('{"ast":' + "[" * 10**6, "nested deeper")
        self.assert_file_refused(hardhat(abi=[{}] * 10**5), "more than 20000 objects")

    def test_a_placeholder_is_named(self):
        self.assert_file_refused(f"73{PLACEHOLDER}00", r"__\$(5c){17}\$__.*not linked")
        old_style = {"init_code": "73" + "__WideMath".ljust(40, "_")}
        self.assert_refused(["verify", *options(old_style), "--salt", ZEROS], "--init-code.*WideMath")

    def test_what_is_not_creation_code_is_refused(self):
        for code, cause in {
            "60" * 32: "look like a hash.*--init-code-hash",
            ALICE: "look like an address",
            "6080604052600436106100" + "00" * 30: "deployed code",
            "0000008003000039" + "00" * 88: "ZKsync Era",
            "50564d00" + "11" * 50: "PolkaVM",
            CODE + "a26474726f6e5822" + "11" * 40: "TRON",
        }.items():
            self.assert_refused(["search", *options({"init_code": code}), "--zero-bits", 1], f"--init-code: .*{cause}")
            self.assert_file_refused(hardhat(code), cause)
        for text in ("0x\n", "\n"):
            self.assert_file_refused(text, "no code.*--init-code 0x")
        for code in ("60" * 31, "60" * 33, "00" * 64, "6080604052606f9081600f8239f3fe6004361015" + "00" * 30):
            self.assertNotIn("warning", self.log({"init_code": code}))

    def test_a_refusal_says_how_to_insist(self):
        job = PLAIN | {"init_code": "0x" + "60" * 32}
        hash_of_it = self.noncegrid("verify", *options(job), "--salt", ZEROS, status=2).stderr.split()[-1]
        self.assertEqual([self.verdict({"init_code_hash": hash_of_it}, ZEROS)["address"]], by_ethers(job, [ZEROS]))

    def test_code_too_long_for_ethereum_draws_a_warning(self):
        for size, warns in ((49152, False), (49153, True)):
            self.assertEqual("EIP-3860" in self.log(self.saved("60" * size)), warns)

    def test_constructor_arguments_must_have_the_size_that_the_abi_gives(self):
        pair, note = [ALICE, 7], ["", 7]
        for types, least, is_fixed in (
            ("", [], True),
            ("address,uint8[2][3]", [ALICE, [[1, 2]] * 3], True),
            ("(address,uint256)[2],bytes4", [[pair, pair], "0x12345678"], True),
            ("string,bool", ["", True], False),
            ("(string,uint256)[2],uint256[][2],bytes[3][]", [[note, note], [[], []], []], False),
        ):
            script = "require('ethers').ConstructorFragment.from(process.argv[1]).format('json')"
            job = self.saved(foundry(abi=[json.loads(node("-p", script, f"constructor({types})"))]))
            good = call_data(f"f({types})", *least)[10:]
            (want,) = by_ethers(PLAIN | {"init_code": CODE + good}, [ZEROS])
            self.assertEqual(self.verdict(job | {"constructor_args": good}, ZEROS)["address"], want)
            wrong = [good + "00" * 4, *([good[64:], ""] if good else []), *([good + "00" * 32] * is_fixed)]
            for arguments in wrong:
                words = ["verify", *options(job | {"constructor_args": arguments}), "--salt", ZEROS]
                self.assert_refused(words, f"--constructor-args: .*(takes.* {len(good) // 2} bytes|whole words)")
            self.noncegrid("verify", *options(job), "--salt", ZEROS, status=2 if good else 0)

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
            "--scheme createx3 --caller anyone --chain-id 0": "--chain-id",
            "--scheme createx3 --caller anyone --chain-id 2^256": "--chain-id",
            "--init-code 00 --chain-id 1": "--chain-id.*only createx2",
            "--scheme createx3": "--caller is required.*--caller anyone",
            f"--deployer {CREATEX} --chain-id 1": "--caller is required",
            "--scheme createx3 --caller " + "00" * 20: "zero address.*--caller anyone",
            "--scheme create3-factory --caller anyone": "--caller must be the address",
            f"--scheme create2 --deployer {CREATEX} --init-code 00": "CreateX.*--scheme createx2",
            f"--scheme create3 --deployer {CREATEX}": "CreateX.*--scheme createx3",
            f"--scheme create3 --deployer {FACTORY}": "--scheme create2",
            f"--scheme create3 --deployer {CREATE3_FACTORY}": "--scheme create3-factory",
            f"--scheme create2 --deployer {SAFE_FACTORY} --init-code 00": "--scheme safe",
            "--deployer c329d02fd8cb2fc13aa919005af46320794a8629": "ZKsync Era",
            f"--init-code 00 --deployer {ALICE} --caller {CREATEX}": "--caller: this is CreateX.*--deployer",
            f"--init-code 00 --deployer {ALICE} --caller {ALICE}": "are the same",
            "--init-code-hash c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470": "no bytes",
            "--init-code-hash 21c35dbe1b344a2488cf3321d6ce542f8e9f305544ff09e4993a62319a497c1f": "proxy",
            "--init-code-hash 0100004b" + "77" * 28: "ZKsync Era",
            f"--init-code-hash {ZEROS} --constructor-args {ZEROS}": "can't be appended",
            f"--init-code 0064736f6c634300081c0033 --constructor-args {ALICE}": "whole words",
            "--scheme safe": "needs --owners",
            f"--owners {ALICE},{BOB}": "--threshold is required",
            f"--owners {ALICE},{BOB} --threshold 3": "--threshold",
            f"--owners {ALICE},{ALICE.lower()} --threshold 1": "named twice",
            "--owners " + "1".zfill(40): "Safe refuses",
            f"--owners {ALICE} --caller {BOB}": "--caller.*any caller",
            f"--owners {ALICE} --initializer 00": "can't be combined",
            f"--owners {ALICE} --scheme create2": "--owners.*--scheme safe",
            f"--owners {ALICE} --deployer {OLDER_SAFE_FACTORY}": "Safe 1.4.1.*Safe 1.5.0",
            f"--owners {ALICE} --init-code 0064736f6c634300081c0033": "singleton's address",
            f"--owners {ALICE} --init-code {CODE}": "--init-code: .*Safe 1.5.0 deploys",
            f"--owners {ALICE} --init-code-hash {'5a' * 32}": "--init-code-hash: .*Safe 1.5.0 deploys",
            f"--initializer {ZEROS}00000000 -d {OLDER_SAFE_FACTORY} --init-code-hash {SAFE_CODE_HASH}": "1.4.1 deploys",
            f"--initializer {ZEROS}": "not its hash",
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
            "--hook-flags 0x4000": "--hook-flags.*0x3fff",
            "--hook-flags=": "not the name of a hook's flag",
            "--hook-flags 192": "--hook-flags.*decimal or hex.*0xc0.*0x192",
            "--hook-flags before-swop": "did you mean before-swap",
            "--hook-flags after-swap,beforeSwapReturnDelta": "Uniswap refuses.*without before-swap",
            "--hook-flags 0x80 --ends-with 81": "--ends-with and --hook-flags",
            "--hook-flags 0x80 --zero-bits 153": "--zero-bits and --hook-flags",
            "--zero-bits 8 --ends-with 7 --starts-with c0,01": "error: --zero-bits and --starts-with ask",
            "--zero-bytes 19 --contains 11111": "--contains and --zero-bytes",
            "--below 2^100 --starts-with 1,2": "--starts-with and --below",
            "--zero-bytes 21": "--zero-bytes",
            "--contains ab,,cd": "--contains: pattern 2: no hex digits",
            "--ends-with " + ",".join(map(str, range(1001))): "1001 patterns.*1000",
            "--matching c0de": "--matching.*40 digits.*--contains",
            "--rank zero-bytes": "--rank needs --best",
            "--case-sensitive --zero-bits 8": "--case-sensitive needs",
            "--case-sensitive --ends-with A --starts-with " + "a" * 40: "--starts-with and --ends-with",
        }.items():
            self.assert_refused(["search", *options(PLAIN), *words.split()], cause)

    def test_verify_refuses_what_it_would_have_to_guess(self):
        self.assert_refused(["verify", *options(PLAIN), "--salt", "0x01"], "--salt.*64 hex digits")
        one_chain = "00" * 20 + "01" + "00" * 11
        self.assert_refused(["verify", "create2", "--scheme", "createx3", "--salt", one_chain], "--chain-id")

    def test_likely_slips_draw_a_warning(self):
        self.assertNotIn("warning", self.log(PLAIN | {"caller": ALICE.upper()}, "--hook-flags", "3fff"))
        self.assertIn("without before-swap", self.log(PLAIN, "--hook-flags", "0x48"))
        done = self.noncegrid("verify", *options(PLAIN | {"deployer": CREATEX}), "--salt", ZEROS)
        self.assertIn("--scheme createx2", done.stderr)
        for job, doubt in (
            ({}, "give that as --caller"),
            ({"caller": BOB}, "not bound"),
            ({"chain_id": 1}, "no effect"),
        ):
            done = self.noncegrid("verify", *options({"scheme": "createx3"} | job), "--salt", ALICE + "00" * 12)
            self.assertIn(doubt, done.stderr)

    def test_a_known_factory_brings_its_scheme(self):
        for job in (
            {"scheme": "createx2", "deployer": CREATEX, "init_code": CODE},
            {"scheme": "createx3", "deployer": CREATEX, "caller": ALICE},
            {"scheme": "create3-factory", "deployer": CREATE3_FACTORY, "caller": ALICE},
            {"scheme": "safe", "deployer": OLDER_SAFE_FACTORY, "initializer": "0x" + "11" * 99, "init_code": CODE},
        ):
            ((salt, address),) = self.search({key: job[key] for key in job if key != "scheme"}, "--zero-bits", 4)
            self.assertEqual([address], by_ethers(job, [salt]))

    def test_hook_flags_by_name_have_uniswaps_bits(self):
        for names, flags in {
            "beforeInitialize, after-donate": 0x2010,
            "AFTER_INITIALIZE_FLAG,beforeDonate": 0x1020,
            "before-add-liquidity,before-remove-liquidity,after-swap": 0xA40,
            "before-add-liquidity,afterAddLiquidity,afterAddLiquidityReturnDelta": 0xC02,
            "after-remove-liquidity,AFTER_REMOVE_LIQUIDITY_RETURNS_DELTA_FLAG": 0x101,
            "before-swap,before-swap-returns-delta": 0x88,
            "after-swap,after-swap-returns-delta": 0x44,
        }.items():
            ((_, address),) = self.search(PLAIN, "--hook-flags", names)
            self.assertEqual(int(address, 16) % 2**14, flags, names)

    def test_abi_prints_what_a_script_decodes_and_verify_reads(self):
        line = self.noncegrid("search", *options(PLAIN), "--zero-bits", 8, "--abi").stdout
        script = "require('ethers').AbiCoder.defaultAbiCoder().decode(['bytes32', 'address'], process.argv[1]).join()"
        self.assertEqual([tuple(node("-p", script, line.strip()).split(","))], self.search(PLAIN, "--zero-bits", 8))
        lines = line + line[:100] + line[101] + line[100] + line[102:] + line[:66]
        done = self.noncegrid("verify", *options(PLAIN), "--abi", "--each", "-", stdin=lines, status=1)
        self.assertEqual([each.split("\t")[0] for each in done.stdout.splitlines()], ["valid", "invalid", "invalid"])

    def test_a_safe_gets_the_initializer_and_the_call_that_ethers_encodes(self):
        nobody, handler = "0x" + "00" * 20, "0x3EfCBb83A4A7AfcB4F68D501E2c2203a38be77f4"
        setup = "setup(address[],uint256,address,bytes,address,address,uint256,address)"
        initializer = call_data(setup, [BOB, ALICE], 2, nobody, "0x", handler, nobody, 0, nobody)
        job = {"owners": f"{BOB}, {ALICE}", "threshold": 2}
        done = self.noncegrid("search", *options(job), "--zero-bits", 4, "--json")
        found = json.loads(done.stdout.splitlines()[0])
        call = ["0xFf51A5898e281Db6DfC7855790607438dF2ca44b", initializer, found["salt"]]
        want = call_data("createProxyWithNonce(address,bytes,uint256)", *call)
        self.assertEqual((found["factory"], found["calldata"]), (SAFE_FACTORY, want))
        self.assertRegex(done.stderr, f"Safe 1.5.0.*cast send {SAFE_FACTORY} .* {' '.join(call)}\n")
        self.assertIn(f"{initializer} SALT\n", self.log(job, "--solutions", 2))

    def test_a_flag_may_share_a_word_with_the_next_letter(self):
        apart = self.search(PLAIN, "-e", "Ab", "-c", "-s", "0")
        self.assertRegex(apart[0][1], "^0x0.*Ab$")
        for words in (["-cs", "0"], ["-cs0"]):
            self.assertEqual(self.search(PLAIN, "-e", "Ab", *words), apart)

    def test_verify_takes_the_options_of_a_search_for_records(self):
        words = [*options(PLAIN), "--best", "--rank", "zero-bytes", "--zero-bytes", 1]
        found = self.noncegrid("search", *words, "--count", 1000).stdout
        self.noncegrid("verify", *words, "--each", "-", stdin=found)
        self.noncegrid("verify", *words, "--salt", ZEROS, status=1)

    def test_an_initializer_replaces_a_job_files_owners(self):
        (self.folder / "job.toml").write_text(f'puzzle = "create2"\nowners = "{ALICE},{BOB}"\nthreshold = 2\n')
        words = ["--initializer", "11" * 99, "--zero-bits", 4]
        done = self.noncegrid("search", "--config", "job.toml", *words)
        self.assertEqual(done.stdout, self.noncegrid("search", "create2", *words).stdout)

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
            ({"scheme": "create3-factory", "caller": ALICE}, f"deploy.* {CREATE3_FACTORY}, from {ALICE} only"),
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
