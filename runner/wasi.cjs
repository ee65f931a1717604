// Runs a WASI program under Node.js, with standard streams and no files: wasi.cjs PROGRAM [ARGS]
'use strict';
const fs = require('fs');
const v8 = require('v8');

// Fast API calls crash some versions' WASI when the program's memory grows.
v8.setFlagsFromString('--no-turbo-fast-api-calls');
const { WASI } = require('wasi');

const args = process.argv.slice(2);
const wasi = new WASI({ version: 'preview1', args, returnOnExit: true });
const program = new WebAssembly.Module(fs.readFileSync(args[0]));
const instance = new WebAssembly.Instance(program, { wasi_snapshot_preview1: wasi.wasiImport });
try {
  process.exitCode = wasi.start(instance);
} catch (trap) {
  fs.writeSync(2, trap instanceof Error ? `${trap}\n` : 'an exception was not caught\n');
  process.exitCode = 134;
}
