// Runs the trials' wasm module: node run-wasm.mjs MODULE.wasm

import { readFileSync, writeSync } from "node:fs";

/** @type {(start: number, length: number) => Buffer} */
const bytesAt = (start, length) => Buffer.from(instance.exports.memory.buffer, start, length);

const host = {
  /** @type {(path: number, pathLength: number, into: number, length: number) => void} */
  read_file(path, pathLength, into, length) {
    bytesAt(into, length).set(readFileSync(bytesAt(path, pathLength)));
  },
  /** @type {(text: number, length: number) => void} */
  write_text(text, length) {
    writeSync(process.stdout.fd, bytesAt(text, length));
  },
};

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host });
instance.exports.start();
