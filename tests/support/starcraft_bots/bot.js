// Steps until the game ends. Like the ladder's Node bots, it offers compression and pings before it joins.
const crypto = require("node:crypto");
const { once } = require("node:events");
const http = require("node:http");

const JOIN_GAME = 2, OBSERVATION = 10, STEP = 12, PING = 19, ERROR = 98, STATUS = 99;
const PLAYER_RESULT = 4, IN_GAME = 3, TERRAN = 1;
const FINAL_BINARY_FRAME = 0x82, MAX_STEPS = 1000;

const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)]);
const number = (field, value) => [...varint(field << 3), ...varint(value)];
const message = (field, ...parts) => [...varint((field << 3) | 2), parts.flat().length, ...parts.flat()];

// The fields that we read sit among varints and length-delimited fields only.
function fieldsOf(bytes) {
  const fields = new Map();
  let at = 0;
  const readVarint = () => (bytes[at] < 128 ? bytes[at++] : (bytes[at++] & 127) + 128 * readVarint());
  while (at < bytes.length) {
    const key = readVarint(), value = readVarint();
    fields.set(key >> 3, (key & 7) === 2 ? bytes.subarray(at, (at += value)) : value);
  }
  return fields;
}

async function connect(host, port) {
  const headers = {
    Connection: "Upgrade",
    Upgrade: "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": crypto.randomBytes(16).toString("base64"),
    "Sec-WebSocket-Extensions": "permessage-deflate; client_max_window_bits",
  };
  const [response, socket] = await once(http.get({ host, port, path: "/sc2api", headers }), "upgrade");
  if (response.headers["sec-websocket-extensions"]) throw new Error("the server took up compression");
  const chunks = socket[Symbol.asyncIterator]();
  let unread = Buffer.alloc(0);

  async function read(count) {
    while (unread.length < count) {
      const { value, done } = await chunks.next();
      if (done) throw new Error("the server hung up");
      unread = Buffer.concat([unread, value]);
    }
    const bytes = unread.subarray(0, count);
    unread = unread.subarray(count);
    return bytes;
  }

  return async function ask(request) {
    const mask = crypto.randomBytes(4);
    const masked = request.map((byte, at) => byte ^ mask[at % 4]);
    socket.write(Buffer.from([FINAL_BINARY_FRAME, 128 | request.length, ...mask, ...masked]));
    let [kind, length] = await read(2);
    if (kind !== FINAL_BINARY_FRAME) throw new Error(`unexpected frame ${kind}`);
    if (length === 126) length = (await read(2)).readUInt16BE();
    else if (length === 127) length = Number((await read(8)).readBigUInt64BE());
    const answer = fieldsOf(await read(length));
    if (answer.has(ERROR)) throw new Error(answer.get(ERROR).toString());
    return answer;
  };
}

async function main(words) {
  console.log(words.join(" "));
  for (const name of ["BOT_NAME", "GAME_HOST", "GAME_PORT", "OPPONENT_ID", "TZ"]) {
    console.log(`${name}=${process.env[name] ?? ""}`);
  }
  const option = (name) => words[words.indexOf(name) + 1];
  const ask = await connect(option("--LadderServer"), option("--GamePort"));
  const startPort = Number(option("--StartPort"));
  const ports = (field, offset) => message(field, number(1, startPort + offset), number(2, startPort + offset + 1));

  if ((await ask(message(PING))).get(STATUS) !== IN_GAME) {
    await ask(message(JOIN_GAME, number(1, TERRAN), message(3, number(1, 1)), ports(4, 2), ports(5, 4)));
  }
  for (let step = 0; step < MAX_STEPS; step++) {
    if (fieldsOf((await ask(message(OBSERVATION))).get(OBSERVATION)).has(PLAYER_RESULT)) {
      return process.stdout.write("game over\n", () => process.exit(0));
    }
    await ask(message(STEP, number(1, 112)));
  }
  throw new Error("the game never ended");
}

main(process.argv.slice(2));
