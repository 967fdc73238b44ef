// Stands between redig and `redig serve`, and spoils one field of one call's answers.
//
//     node tamper.mjs CALL PATH CHANGE REDIG
//
// CALL is a call of the protocol, or an operation for a whole engine's `apply`. PATH leads into the answer by keys, with `*` for
// the last item of a list and `all` for each, and is `.` for the whole answer. CHANGE is one of those below.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [call, path, change, redig] = process.argv.slice(2);
const stage = call.includes(".") ? call.split(".")[0] : "whole";

const changes = {
  none: (value) => value,
  more: (value) => value + 1,
  less: (value) => Math.max(0, value - 1),
  far: (value) => value + 5,
  zero: () => 0,
  flip: (value) => !value,
  drop: (list) => list.slice(0, -1),
  empty: () => [],
  reverse: (list) => list.toReversed(),
  null: () => null,
  negate: (vector) => vector.map((axis) => -axis),
  snap: (vector) => {
    const longest = vector.map(Math.abs).indexOf(Math.max(...vector.map(Math.abs)));
    return vector.map((axis, at) => (at === longest ? Math.sign(axis) : 0));
  },
  rename: (name) => ({ top: "side", side: "top", stone: "dirt", air: "stone", grass: "rock" })[name] ?? name,
};

function spoilt(value, keys) {
  if (value === null || value === undefined) return value;
  if (keys.length === 0) return changes[change](value);
  const [key, ...rest] = keys;
  if (key === "all") return value.map((item) => spoilt(item, rest));
  const at = key === "*" ? value.length - 1 : key;
  if (value[at] !== undefined) value[at] = spoilt(value[at], rest);
  return value;
}

const server = spawn(redig, stage === "whole" ? ["serve", "--plain", "--whole"] : ["serve", "--plain"], {
  stdio: ["pipe", "pipe", "inherit"],
});
let request = "";
createInterface({ input: process.stdin })
  .on("line", (line) => {
    request = line;
    server.stdin.write(`${line}\n`);
  })
  .on("close", () => server.stdin.end());
createInterface({ input: server.stdout }).on("line", (line) => {
  const isHello = request.startsWith('{"hello"');
  const isTarget = call.includes(".") ? request.startsWith(`{"${call}"`) : request.includes(`"op":{"${call}"`);
  if (!isHello && !isTarget) return console.log(line);
  // The reference numbers a buffer 2^64 - 1, which an f64 does not hold.
  const reply = JSON.parse(line.replaceAll("18446744073709551615", "9007199254740991"));
  if (isHello) {
    reply.ok.stages = [stage];
    // JSON.parse reads a number as an f64.
    Object.assign(reply.ok.declares, { range: 4096, bad_numbers: false });
  } else if ("ok" in reply) {
    reply.ok = spoilt(reply.ok, path === "." ? [] : path.split("."));
  }
  console.log(JSON.stringify(reply));
});
