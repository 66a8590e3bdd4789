// A bcoin node on regtest, for real_peers_test.py. It listens on loopback, and looks for no peers.
// Usage: node node.js PORT BLOCKS_FILE STALL_HEIGHT
//
// It keeps its blocks in BLOCKS_FILE, so that it can be killed and started again. The block at STALL_HEIGHT is too
// hard for anyone, until the RPC method `rival` has the node mine it by itself.
'use strict';

process.env.NODE_BACKEND = 'js';
const fs = require('fs');
// A node in memory never opens this database, whose native code is not built.
require.cache[require.resolve('leveldown')] = {exports: {}, loaded: true};
const bcoin = require('bcoin');

const [port, blocksFile, stallHeight] = process.argv.slice(2);
const ACTIVE = bcoin.blockchain.common.thresholdStates.ACTIVE;

async function main() {
  const node = new bcoin.FullNode({
    network: 'regtest', memory: true, workers: false, listen: false, prefix: blocksFile + '.none',
    httpHost: '127.0.0.1', httpPort: Number(port), apiKey: 'bcoin-password', noAuth: false,
  });
  const chain = node.chain;
  node.on('error', () => {});
  // Or else a template would lack the transactions of the last ten seconds.
  node.on('tx', () => node.rpc.refreshBlock());

  // Regtest turns these two rules on only later, and the test wants them from the first block.
  node.network.block.bip34height = 1;
  const getState = chain.getState.bind(chain);
  chain.getState = async (prev, deployment) => deployment.name === 'segwit' ? ACTIVE : getState(prev, deployment);

  let stalled = true;
  const getTarget = chain.getTarget.bind(chain);
  chain.getTarget = async (time, prev) =>
    stalled && prev.height + 1 === Number(stallHeight) ? 0x1700ffff : getTarget(time, prev);
  node.rpc.add('rival', async () => {
    stalled = false;
    const block = await node.miner.mineBlock();
    await chain.add(block);
    return block.rhash();
  });

  // The miner must not see the chain before it is whole again.
  const listen = node.http.open.bind(node.http);
  node.http.open = async () => {};
  await node.open();
  for (const hex of fs.readFileSync(blocksFile, 'ascii').split('\n').filter(Boolean)) {
    await chain.add(bcoin.Block.fromRaw(Buffer.from(hex, 'hex')));
  }
  chain.on('connect', (entry, block) => fs.appendFileSync(blocksFile, block.toRaw().toString('hex') + '\n'));
  await listen();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
