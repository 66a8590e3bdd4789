"""Servers that give work, and then waste what is found or fill the log."""

import json
import socket
import threading
import unittest
from contextlib import suppress

from mock_node import Node, NodeTest
from mock_pool import TOO_HARD, PoolTest, url_of
from support import PASSWORD

LOGIN = ("-u", "worker", "-p", PASSWORD)
ALWAYS = 1000


def catch_up(miner):
    """Returns once the miner has dealt with all that this pool has sent."""
    miner.send({"id": "ping", "method": "mining.ping", "params": []})
    while json.loads(miner.lines.readline())["id"] != "ping":
        pass


def reject_ten(miner):
    for request, _ in [miner.share("a") for _ in range(10)]:
        miner.answer(request, False, [23, "Above target", None])


def forget_login(miner):
    miner.answer(miner.share("a")[0], None, [24, "Unauthorized worker", None])


def answer_nothing(miner):
    # An answer to this shows that the hang-up is not about an optional request.
    miner.answer(miner.expect("mining.extranonce.subscribe"), True)
    miner.share("a")
    catch_up(miner)
    miner.close()


class BrokenServers(PoolTest, NodeTest):
    def serving(self, listener, job, *difficulty):
        """Passes over connections that the miner has given up while they waited to be accepted."""
        while True:
            with suppress(json.JSONDecodeError, ConnectionError):
                miner = self.connection(listener).welcome()
                miner.give_job(job, *difficulty)
                return miner

    def node_url(self, node):
        return f"http://me:{PASSWORD}@127.0.0.1:{node.server_port}"

    def spare_node(self):
        node = self.enterContext(Node())
        threading.Thread(target=node.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(node.shutdown)
        return node

    def test_a_pool_that_wasted_shares_displaces_no_working_spare_until_it_accepts_one(self):
        for waste in (reject_ten, forget_login, answer_nothing):
            with self.subTest(waste.__name__):
                first, spare = self.listen(), self.listen()
                run = self.mine("-o", url_of(first), "-o", url_of(spare), *LOGIN)
                moves_to_first = "mining for the pool at " + url_of(first).removeprefix("stratum+tcp://")
                waste(self.serving(first, "a"))
                run.reaches("a hold-off", lambda run=run: "for 14 s, any server that works comes" in run.err)
                working = self.serving(spare, "b", TOO_HARD)
                catch_up(working)
                broken = self.serving(first, "c")
                catch_up(broken)
                self.assertEqual(run.err.count(moves_to_first), 1)

                # It is better than nothing, and an accepted share gives it back its place.
                working.close()
                broken = self.serving(first, "d")
                broken.accept("d")
                catch_up(broken)
                broken.close()
                catch_up(self.serving(spare, "e", TOO_HARD))
                self.serving(first, "f").accept("f")
                run.kill()

    def test_a_node_that_rejects_blocks_takes_no_turn_from_a_paced_spare(self):
        self.node.faults = {"submitblock": [lambda handler: handler.result("bad-cb-amount")] * ALWAYS}
        spare = self.spare_node()
        urls = ["-o", self.node_url(self.node), "-o", self.node_url(spare)]
        run = self.mine(*urls, "--coinbase-script=51", "--block-time=1h")
        run.reaches("a block for the spare", lambda: spare.blocks.qsize() == 1)
        run.reaches("the first node's return", lambda: run.err.count(f"{self.node.server_port} is ready") == 2)
        self.assertEqual((self.node.count("submitblock"), spare.count("submitblock")), (1, 1))
        self.assertEqual(run.err.count(f"mining for the node at 127.0.0.1:{self.node.server_port}"), 1)

    def test_a_block_that_cannot_be_delivered_is_shown_and_mining_goes_on(self):
        self.node.faults = {
            "submitblock": [
                lambda handler: handler.answer(413, b"<html>"),
                lambda handler: None,
                lambda handler: handler.answer(403, b""),
                lambda handler: handler.answer(413, b"<html>"),
            ]
        }
        lost, mined = self.mine_for_node("--blocks", 1).ends().records("block")
        self.assertEqual((lost["accepted"], mined["accepted"], self.node.count("submitblock")), (False, True, 5))
        self.assertRegex(lost["reason"], "can't be delivered: .*HTTP 413")

    def test_a_node_that_calls_every_block_stale_is_left(self):
        self.node.faults = {"submitblock": [lambda handler: handler.result("inconclusive")] * ALWAYS}
        spare = self.spare_node()
        urls = ["-o", self.node_url(self.node), "-o", self.node_url(spare)]
        run = self.mine(*urls, "--coinbase-script=51", "--blocks=1").ends()
        self.assertIn("calls every block stale: inconclusive", run.err)
        self.assertEqual(spare.blocks.qsize(), 1)

    def test_a_block_in_flight_reaches_its_node_though_a_better_server_comes_and_goes(self):
        self.node.faults = {"submitblock": [lambda handler: handler.rfile.read()]}
        urls = ["-o", url_of(self.listener), "-o", self.node_url(self.node)]
        run = self.mine(*urls, *LOGIN, "--coinbase-script=51", "--blocks=1")
        self.connection().refuse_login()
        run.reaches("a block", lambda: self.node.count("submitblock"))
        pool = self.serving(self.listener, "a", TOO_HARD)
        catch_up(pool)
        # A pool that hangs up on an optional request is dialled again at once.
        pool.close()
        self.serving(self.listener, "b", TOO_HARD)
        run.ends()
        first, second = (params for method, params in self.node.calls if method == "submitblock")
        self.assertEqual(first, second)

    def test_work_that_is_used_up_and_repeated_gets_one_warning(self):
        run = self.mine_for_pool()
        miner = self.connection().welcome(extranonce2_size=0)
        miner.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

        def repeat_job():
            miner.give_job("a", TOO_HARD)
            catch_up(miner)
            return run.err.count("every header") >= 20

        run.reaches("the end of the work", repeat_job)
        self.assertEqual(run.err.count("warning: every header"), 1)


if __name__ == "__main__":
    unittest.main()
